//! What several families put in their scenes.

use std::f64::consts::PI;

use rand::RngExt;
use rand::seq::SliceRandom;
use tampr_search::Rng;

use super::build::Build;
use super::draft::{Draft, Place, RED, Shape, at, polar, turned};

/// The radius of the robot that floor plans are drawn for. They are scaled for any other.
const TUG_RADIUS: f64 = 0.29;
const WALL: f64 = 0.1;
const WALL_HEIGHT: f64 = 1.0;
/// The thickness of a cabinet's panels.
pub(super) const PANEL: f64 = 0.02;
/// The play between a door or a drawer and its cabinet.
pub(super) const PLAY: f64 = 0.005;

impl Build {
    /// The unit of length of a floor plan.
    pub(super) fn pace(&self) -> f64 {
        self.radius / TUG_RADIUS
    }

    /// A height of table that a mobile arm works at with ease.
    pub(super) fn table_height(&self) -> f64 {
        0.4 * self.top
    }

    /// A box or a drum, this wide, that the gripper of a tug meets well below its top.
    pub(super) fn load(&self, width: f64, rng: &mut Rng) -> Shape {
        let height = self.top * rng.random_range(2.0..3.0);
        match rng.random_bool(0.3) {
            true => Shape::Cylinder { diameter: width, height },
            false => Shape::Box([width * rng.random_range(0.85..1.0), width, height]),
        }
    }

    /// A can or a carton for the gripper.
    pub(super) fn grocery(&self, height: f64, rng: &mut Rng) -> Shape {
        let width = self.handful() * rng.random_range(0.8..1.0);
        match rng.random_bool(0.6) {
            true => Shape::Cylinder { diameter: width, height },
            false => Shape::Box([0.8 * width, 0.8 * width, height]),
        }
    }
}

impl Draft {
    /// A bench, with an arm at its centre.
    pub(super) fn bench(build: &Build) -> Self {
        let mut draft = Self::default();
        draft.fixed("bench", [2.1 * build.reach, 2.1 * build.reach, 0.04], at(0.0, 0.0), -0.04);
        draft
    }

    /// A region on the bench, at a bearing, and `count` places on it that are `pitch` apart, in random order.
    pub(super) fn mat(
        &mut self,
        name: &str,
        (build, bearing): (&Build, f64),
        (count, pitch): (usize, f64),
        rng: &mut Rng,
    ) -> Vec<Place> {
        let (centre, columns) = (polar(bearing, 0.55 * build.reach), count.div_ceil(2).max(2));
        self.region(name, [2.0 * pitch + 0.1, (columns as f64 + 0.5) * pitch + 0.1], centre, 0.0);
        staggered([2, columns], [pitch; 2], 0.005, rng).into_iter().take(count).map(|spot| centre * spot).collect()
    }

    /// A walled floor from the origin to `corner`, with a mobile base at `start`.
    pub(super) fn hall(corner: [f64; 2], start: Place) -> Self {
        let (mut draft, [x, y]) = (Self::default(), corner);
        draft.drive = Some((start, corner));
        draft.rim("wall", [x, y, WALL_HEIGHT], WALL, at(x / 2.0, y / 2.0), 0.0);
        draft
    }

    /// Four walls around a space of this size.
    pub(super) fn rim(&mut self, name: &str, [x, y, z]: [f64; 3], thickness: f64, place: Place, level: f64) {
        for (side, [across, along]) in [(-1.0, ["south", "west"]), (1.0, ["north", "east"])] {
            let [out_x, out_y] = [x, y].map(|length| side * (length + thickness) / 2.0);
            self.fixed(format!("{name}-{across}"), [x + 2.0 * thickness, thickness, z], place * at(0.0, out_y), level);
            self.fixed(format!("{name}-{along}"), [thickness, y, z], place * at(out_x, 0.0), level);
        }
    }

    /// A wall along y, between these two values of it.
    pub(super) fn partition(&mut self, name: String, x: f64, [from, to]: [f64; 2], thickness: f64) {
        self.fixed(name, [thickness, to - from, WALL_HEIGHT], at(x, (from + to) / 2.0), 0.0);
    }

    /// A drawer that is to end up shut, with a region for its floor. It returns the height of that.
    pub(super) fn drawer(
        &mut self,
        [name, floor]: [String; 2],
        (front, level): (Place, f64),
        [depth, width, height]: [f64; 3],
        travel: f64,
    ) -> f64 {
        let board = PANEL / 2.0;
        let side = |sign: f64| ([depth, board, 0.07], [depth / 2.0, sign * (width - board) / 2.0, board + 0.035]);
        let parts = [
            ([depth, width, board], [depth / 2.0, 0.0, board / 2.0]),
            ([PANEL, width, height], [-PANEL / 2.0, 0.0, height / 2.0]),
            side(1.0),
            side(-1.0),
            ([0.08, 0.02, 0.06], [-PANEL - 0.04, 0.0, height / 2.0 + PLAY]),
        ];
        let joint = format!("{{ kind = \"slide\", axis = [-1.0, 0.0, 0.0], range = [0.0, {travel}] }}");
        self.jointed(name.clone(), &parts, (front, level), &joint);
        self.goal.push(format!("(closed {name})"));
        self.region(floor, [depth, width - 2.0 * board], at(depth / 2.0, 0.0), board).frame = Some(name);
        level + board
    }

    /// A table whose top is the region `name`.
    pub(super) fn table(&mut self, name: &str, [x, y, height]: [f64; 3], place: Place) {
        self.fixed(format!("{name}-stand"), [x, y, height], place, 0.0).color = Some([0.76, 0.64, 0.5]);
        self.region(name, [x, y], place, height);
    }
}

/// A compartment that is open at the front, too low to reach over what stands in it, and three rows deep.
pub(super) struct Compartment {
    columns: usize,
    /// From one row to the next, and from one column to the next.
    pitch: [f64; 2],
    pub(super) size: [f64; 3],
}

impl Compartment {
    const ROWS: usize = 3;

    /// One with room for `count` items, each of which the hand can take once those before it are gone.
    pub(super) fn holding(count: usize, build: &Build) -> Self {
        let (columns, hand) = ((count + 1).div_ceil(Self::ROWS), build.hand());
        let size = [2.4 * hand, (columns as f64 + 1.4) * hand, 0.3];
        Self { columns, pitch: [0.77 * hand, hand], size }
    }

    /// Adds the panels around `levels` compartments. `front` is the middle of their front edge, and faces inward.
    pub(super) fn enclose(&self, draft: &mut Draft, name: &str, front: Place, lowest: f64, levels: usize) {
        let [depth, width, height] = self.size;
        let (centre, top) = (front * at(depth / 2.0, 0.0), lowest + levels as f64 * (height + PANEL));
        let mut panel = |part: &str, size, place, level| {
            draft.fixed(format!("{name}-{part}"), size, place, level).color = Some([0.82, 0.71, 0.56]);
        };
        for board in 0..=levels {
            let level = lowest + board as f64 * (height + PANEL) - PANEL;
            panel(&format!("board{board}"), [depth, width, PANEL], centre, level);
        }
        for (side, part) in [(1.0, "left"), (-1.0, "right")] {
            panel(part, [depth, PANEL, top], centre * at(0.0, side * (width + PANEL) / 2.0), 0.0);
        }
        panel("back", [PANEL, width + 2.0 * PANEL, top], front * at(depth + PANEL / 2.0, 0.0), 0.0);
    }

    /// Makes its floor the region `name`, with `count` items on it. Returns the names of `wanted` of them at the back.
    pub(super) fn stock(
        &self,
        draft: &mut Draft,
        (name, front, level): (&str, Place, f64),
        [count, wanted]: [usize; 2],
        build: &Build,
        rng: &mut Rng,
    ) -> Vec<String> {
        let centre = front * at(self.size[0] / 2.0, 0.0);
        draft.region(name, [self.size[0], self.size[1]], centre, level);
        let mut spots = staggered([Self::ROWS, self.columns], self.pitch, 0.007, rng);
        spots.truncate(count);
        spots.sort_by(|a, b| b.translation.x.total_cmp(&a.translation.x));
        let number = |index: usize| if wanted > 1 { (index + 1).to_string() } else { String::new() };
        let targets: Vec<String> = (0..wanted).map(|index| format!("{name}-target{}", number(index))).collect();
        for (index, spot) in spots.into_iter().enumerate() {
            let place = centre * spot * turned(rng.random_range(-0.2..0.2));
            match targets.get(index) {
                Some(target) => draft.movable(target, build.grocery(0.15, rng), place, level).color = Some(RED),
                None => {
                    let shape = build.grocery(rng.random_range(0.17..0.23), rng);
                    draft.movable(format!("{name}-item{index}"), shape, place, level);
                }
            }
        }
        targets
    }
}

/// The points of a grid about the origin, in random order. Alternate rows are shifted, and every point is shaken.
pub(super) fn staggered([rows, columns]: [usize; 2], pitch: [f64; 2], shake: f64, rng: &mut Rng) -> Vec<Place> {
    let from_middle = |index: usize, count: usize| index as f64 - (count - 1) as f64 / 2.0;
    let spot = |index: usize| {
        let (row, column) = (index / columns, index % columns);
        let cell = [from_middle(row, rows), from_middle(column, columns) + [-0.25, 0.25][row % 2]];
        let [x, y] = [0, 1].map(|axis| cell[axis] * pitch[axis] + rng.random_range(-shake..=shake));
        at(x, y)
    };
    let mut spots: Vec<Place> = (0..rows * columns).map(spot).collect();
    spots.shuffle(rng);
    spots
}

pub(super) fn any_heading(rng: &mut Rng) -> Place {
    turned(rng.random_range(-PI..PI))
}

/// Some items in stacks of a limited height, and the same after a random walk. Each of its moves takes the last item of one
/// stack to the end of another.
pub(super) fn walked(items: usize, [stacks, height]: [usize; 2], rng: &mut Rng) -> [Vec<Vec<usize>>; 2] {
    let mut first = vec![Vec::new(); stacks];
    shuffled(items, rng).into_iter().enumerate().for_each(|(index, item)| first[index % stacks].push(item));
    let (mut last, mut moves) = (first.clone(), 0);
    // A walk that is short seldom digs down to the bottom of a stack.
    while moves < 40 * items * items || last == first {
        let [from, to] = [(); 2].map(|()| rng.random_range(0..stacks));
        if last[to].len() < height {
            let item = last[from].pop();
            last[to].extend(item);
        }
        moves += 1;
    }
    [first, last]
}

/// The numbers below `count`, in random order.
pub(super) fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    numbers.shuffle(rng);
    numbers
}
