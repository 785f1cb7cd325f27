//! The levers of many groups and pairs as one table, so that a line's bounds take a few vector operations.

use tampr_robot::math::{LANES, Lanes, Vector};
use tampr_robot::{Drift, Kinematics};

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

/// How far each group and pair can move between two neighbouring samples of a line.
#[derive(Default)]
pub(crate) struct Strides {
    lengths: Vec<Lanes>,
    /// A group or pair whose surfaces are this far apart at two neighbouring samples is clear between them.
    gaps: Vec<Lanes>,
    groups: usize,
    /// A point's bulge is at most this share of its stride.
    pub(crate) bulge: f32,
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

    /// A bound on the length of any point's path between two configurations.
    pub(super) fn travel(&self, from: &[f64], to: &[f64]) -> f64 {
        self.fastest.iter().zip(from.iter().zip(to)).map(|([metres, _], (from, to))| metres * (to - from).abs()).sum()
    }

    /// Works out the strides for samples that are `share` of a line apart.
    pub(crate) fn measure(&self, [from, to]: [&[f64]; 2], share: f64, strides: &mut Strides) {
        // The excess covers the rounding of the table and of these sums.
        let steps = || from.iter().zip(to).map(|(from, to)| (to - from).abs() * share * (1.0 + 1e-5));
        strides.lengths.clear();
        strides.lengths.extend(self.arms.chunks_exact(from.len()).map(|arms| {
            arms.iter().zip(steps()).fold(Lanes::default(), |sum, (arms, step)| {
                Lanes(std::array::from_fn(|lane| sum.0[lane] + arms.0[lane] * step as f32))
            })
        }));
        // A point's acceleration is at most twice its speed times the sum of the turning rates, and its bulge an eighth of that.
        let spin: f64 = self.fastest.iter().zip(steps()).map(|([_, radians], step)| radians * step).sum();
        (strides.groups, strides.bulge) = (self.groups, spin as f32 / 4.0);
        strides.gaps.clear();
        strides.gaps.extend(strides.lengths.iter().zip(&self.roundings).map(|(lengths, roundings)| {
            Lanes(std::array::from_fn(|lane| {
                let (stride, radius) = (lengths.0[lane], roundings.0[lane]);
                let clear = radius + stride * strides.bulge;
                (clear * clear + stride * stride / 4.0).sqrt() - radius
            }))
        }));
    }
}

impl Strides {
    /// The stride and the gap.
    #[inline(always)]
    pub(crate) fn of_group(&self, group: usize) -> [f32; 2] {
        [self.lengths[group / LANES].0[group % LANES], self.gaps[group / LANES].0[group % LANES]]
    }

    #[inline(always)]
    pub(crate) fn of_pair(&self, pair: usize) -> [f32; 2] {
        self.of_group(self.groups + pair)
    }

    #[inline(always)]
    pub(crate) fn groups(&self) -> usize {
        self.groups
    }
}
