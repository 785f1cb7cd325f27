//! The levers of many groups and pairs as one table, so that a course's bounds take a few vector operations.

use tampr_robot::math::{LANES, Lanes, Vector};
use tampr_robot::{Drift, Kinematics, Pace};

use super::{Group, Pair};

#[derive(Clone, Debug)]
pub(crate) struct Rates {
    /// For each sixteen groups or pairs, the groups first, and for each variable: metres per unit.
    arms: Vec<Lanes>,
    /// For each sixteen groups or pairs: the least radius by which their pieces are rounded.
    roundings: Vec<Lanes>,
    /// For each variable, the most metres and the most radians per unit.
    pub(super) fastest: Vec<[f64; 2]>,
    groups: usize,
    pub(super) reach: f64,
    /// How far rounding to `f32` can move a point of the groups.
    pub(crate) drift: Drift,
}

/// How far each group and pair can move between two neighbouring samples of a course.
#[derive(Default)]
pub(crate) struct Strides {
    lengths: Vec<Lanes>,
    /// A group or pair whose surfaces are this far apart at two neighbouring samples is clear between them.
    gaps: Vec<Lanes>,
    /// How far a point can stray from the chord between two neighbouring samples.
    bulges: Vec<Lanes>,
    groups: usize,
}

impl Rates {
    pub(super) fn new(kinematics: &Kinematics, groups: &[Group], pairs: &[Pair]) -> Self {
        let variables = kinematics.variables().len();
        let mut arms = vec![Lanes::default(); (groups.len() + pairs.len()).div_ceil(LANES) * variables];
        let mut fastest = vec![[0.0f64; 2]; variables];
        let mut turns = vec![0.0; variables];
        let levers = groups.iter().map(|group| &group.levers).chain(pairs.iter().map(|pair| &pair.levers));
        for (slot, levers) in levers.enumerate() {
            turns.fill(0.0);
            for (variable, arm, turn) in levers.rates() {
                let entry = &mut arms[slot / LANES * variables + variable].0[slot % LANES];
                *entry += arm as f32;
                turns[variable] += turn;
                let [metres, radians] = fastest[variable];
                fastest[variable] = [
                    if slot < groups.len() { metres.max((*entry).into()) } else { metres },
                    radians.max(turns[variable]),
                ];
            }
        }
        let mut roundings = vec![Lanes::default(); (groups.len() + pairs.len()).div_ceil(LANES)];
        let radii = groups.iter().map(|group| group.rounding).chain(pairs.iter().map(|pair| pair.rounding));
        radii.enumerate().for_each(|(slot, radius)| roundings[slot / LANES].0[slot % LANES] = radius as f32);
        let extent = |group: &Group| (group.frame, Vector::from(group.centre.lift(0.0)).norm() + group.radius.exact);
        Self {
            arms,
            roundings,
            drift: kinematics.drift(groups.iter().map(extent)),
            fastest,
            groups: groups.len(),
            reach: groups.iter().map(|group| group.levers.reach()).fold(0.0, f64::max),
        }
    }

    /// A bound on the length of any point's path along a course.
    pub(super) fn travel(&self, pace: &Pace) -> f64 {
        self.fastest.iter().zip(&pace.speeds).map(|([metres, _], speed)| metres * speed).sum()
    }

    /// Works out the strides for samples that are `share` of a course apart.
    pub(crate) fn measure(&self, pace: &Pace, share: f64, strides: &mut Strides) {
        // The excess covers the rounding of the table and of these sums.
        let share = share * (1.0 + 1e-5);
        let moved = |start: Lanes, arms: &[Lanes], bounds: &[f64], scale: f64| {
            arms.iter().zip(bounds).fold(start, |sum, (arms, bound)| {
                Lanes(std::array::from_fn(|lane| sum.0[lane] + arms.0[lane] * (bound * scale) as f32))
            })
        };
        // On a line, a point's acceleration is at most twice its speed times the sum of the turning rates. The joints' own
        // accelerations add to that, and its bulge is an eighth of the whole.
        let spin: f64 =
            self.fastest.iter().zip(&pace.speeds).map(|([_, radians], speed)| radians * speed * share).sum();
        strides.lengths.clear();
        strides.bulges.clear();
        for arms in self.arms.chunks_exact(pace.speeds.len()) {
            let lengths = moved(Lanes::default(), arms, &pace.speeds, share);
            let on_a_line = Lanes(lengths.0.map(|length| length * spin as f32 / 4.0));
            strides.lengths.push(lengths);
            strides.bulges.push(moved(on_a_line, arms, &pace.bends, share * share / 8.0));
        }
        strides.groups = self.groups;
        strides.gaps.clear();
        strides.gaps.extend(strides.lengths.iter().zip(&strides.bulges).zip(&self.roundings).map(
            |((lengths, bulges), roundings)| {
                Lanes(std::array::from_fn(|lane| {
                    let (stride, radius) = (lengths.0[lane], roundings.0[lane]);
                    let clear = radius + bulges.0[lane];
                    (clear * clear + stride * stride / 4.0).sqrt() - radius
                }))
            },
        ));
    }
}

impl Strides {
    /// The stride, the gap and the bulge.
    #[inline(always)]
    pub(crate) fn of_group(&self, group: usize) -> [f32; 3] {
        let (row, lane) = (group / LANES, group % LANES);
        [self.lengths[row].0[lane], self.gaps[row].0[lane], self.bulges[row].0[lane]]
    }

    #[inline(always)]
    pub(crate) fn of_pair(&self, pair: usize) -> [f32; 3] {
        self.of_group(self.groups + pair)
    }

    #[inline(always)]
    pub(crate) fn groups(&self) -> usize {
        self.groups
    }
}
