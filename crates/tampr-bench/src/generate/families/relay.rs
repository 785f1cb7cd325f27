//! Arms stand in a row, too far apart to share a table, so whatever crosses has to be handed on in the air.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, turned};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "relay",
    summary: "Pass two bars along a row of arms, in opposite directions, with nowhere to put them down.",
    counts: "arms",
    sizes: 2..=8,
    suite: [2, 3, 5],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, reach) = (Draft::default(), build.reach);
    for arm in 0..size {
        // The arms at the ends face along the row, and the others have a neighbour to each side.
        let heading = if arm == 0 {
            0.0
        } else if arm + 1 == size {
            PI
        } else {
            FRAC_PI_2
        };
        draft.arms.push(at(1.25 * reach * arm as f64, 0.0) * turned(heading));
        draft.fixed(format!("stand{}", arm + 1), [0.3 * reach, 0.3 * reach, 0.04], draft.arms[arm], -0.04);
    }
    let (length, width) = (2.0 * build.hand(), build.handful() / 2.0);
    for (index, (arm, own, other)) in [(0, "west", "east"), (size - 1, "east", "west")].into_iter().enumerate() {
        let (place, bar) = (draft.arms[arm] * at(-0.1 * reach, 0.55 * reach), format!("bar{}", index + 1));
        draft.fixed(format!("{own}-table"), [1.8 * length, 1.8 * length, 0.04], place, -0.04);
        draft.region(own, [1.7 * length; 2], place, 0.0);
        draft.goal.push(format!("(in {bar} {other})"));
        draft.movable(bar, Shape::Box([length, width, 1.3 * width]), place * any_heading(rng), 0.0).color =
            Some(nth_color(index));
    }
    draft
}
