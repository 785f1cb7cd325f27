//! The belief about a body that has not been found: weighted poses.

use ordered_float::OrderedFloat;
use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};

use crate::setting::{Layout, Setting, Situation, Support};

/// The chance that is left out of the fog, so that a place that has been looked at enough can be used.
const RISK: f64 = 0.002;
/// How many poses are tried on a support, for each that is wanted.
const TRIES: usize = 40;
/// The powers of this number's inverse step evenly through a cube.
const PLASTIC: f64 = 1.220_744_084_605_759_5;

#[derive(Clone, Debug)]
pub(crate) struct Particles {
    /// Their weights sum to one, unless all are zero.
    pub(crate) all: Vec<Particle>,
    /// The chance that the body would have gone unseen for so long, if it is at one of them.
    pub(crate) evidence: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Particle {
    pub(crate) pose: Pose,
    pub(crate) centre: Vector,
    pub(crate) weight: f64,
    /// What it moves with, if it is on a movable body.
    pub(crate) support: Option<Support>,
}

/// The free space that particles are spread through.
#[derive(Clone, Copy)]
pub(crate) struct Room<'a> {
    pub(crate) setting: &'a Setting,
    pub(crate) situation: &'a Situation,
    pub(crate) layout: &'a Layout<'a>,
    pub(crate) robot: &'a [Placed],
}

impl Room<'_> {
    /// Up to `count` particles that share `weight`, evenly spread over what is free of a support.
    pub(crate) fn on(&self, body: usize, support: Support, count: usize, weight: f64) -> Vec<Particle> {
        let poses = even_shares().map(|shares| self.setting.pose_on(self.situation, body, support, shares));
        self.among(body, Some(support), poses, count, weight)
    }

    /// The same within `radius` of a pose, on whatever that rests on.
    pub(crate) fn around(&self, body: usize, pose: &Pose, radius: f64, count: usize, weight: f64) -> Vec<Particle> {
        let support = self.setting.support(self.situation, body, pose);
        let shifts = even_shares().map(|[x, y, _]| Vector::new(2.0 * x - 1.0, 2.0 * y - 1.0, 0.0) * radius);
        let poses = shifts.map(|shift| Some(Pose::from(shift) * pose));
        self.among(body, support, poses, count, weight)
    }

    fn among(
        &self,
        body: usize,
        support: Option<Support>,
        poses: impl Iterator<Item = Option<Pose>>,
        count: usize,
        weight: f64,
    ) -> Vec<Particle> {
        let free =
            poses.take(TRIES * count.max(TRIES)).flatten().filter(|pose| self.layout.has_room(body, pose, self.robot));
        let poses: Vec<Pose> = free.take(count).collect();
        let weight = weight / poses.len() as f64;
        poses
            .into_iter()
            .map(|pose| Particle { pose, centre: self.setting.centre(body, &pose), weight, support })
            .collect()
    }
}

impl Particles {
    pub(crate) fn new(all: Vec<Particle>) -> Self {
        let mut particles = Self { all, evidence: 1.0 };
        particles.weigh(|_| 1.0);
        Self { evidence: 1.0, ..particles }
    }

    /// Bayes' rule, with the likelihood of what happened if the body is at each particle.
    pub(crate) fn weigh(&mut self, mut likelihood: impl FnMut(&Particle) -> f64) {
        self.all.iter_mut().filter(|it| it.weight > 0.0).for_each(|it| it.weight *= likelihood(it));
        let total: f64 = self.all.iter().map(|particle| particle.weight).sum();
        self.all.iter_mut().filter(|it| it.weight > 0.0).for_each(|it| it.weight /= total);
        self.evidence *= total;
    }

    /// The body was not detected. `visibility` is the chance that a particle was in sight.
    pub(crate) fn miss(&mut self, miss_rate: f64, visibility: impl Fn(&Particle) -> f64) {
        self.weigh(|particle| 1.0 - visibility(particle) * (1.0 - miss_rate));
    }

    /// The body may have been slid on its support, with this chance, to a place that had been ruled out.
    pub(crate) fn diffuse(&mut self, chance: f64) {
        for neighbours in self.all.chunk_by_mut(|a, b| a.support == b.support) {
            let mean = neighbours.iter().map(|it| it.weight).sum::<f64>() / neighbours.len() as f64;
            neighbours.iter_mut().for_each(|it| it.weight += chance * (mean - it.weight));
        }
    }

    /// The same particles of a body, once their supports have moved from one situation to another.
    pub(crate) fn carried(&self, setting: &Setting, body: usize, ends: [&Situation; 2]) -> Self {
        let mut carried = self.clone();
        for neighbours in carried.all.chunk_by_mut(|a, b| a.support == b.support) {
            let Some(shift) = neighbours[0].support.and_then(|support| setting.ride(support, ends)) else { continue };
            for particle in neighbours {
                particle.pose = shift * particle.pose;
                particle.centre = setting.centre(body, &particle.pose);
            }
        }
        carried
    }

    /// For each particle, the joint that it rides on.
    pub(crate) fn carriers(&self, setting: &Setting, situation: &Situation) -> Vec<Option<usize>> {
        let own = |neighbours: &[Particle]| {
            std::iter::repeat_n(neighbours[0].support.and_then(|it| setting.carrier(situation, it)), neighbours.len())
        };
        self.all.chunk_by(|a, b| a.support == b.support).flat_map(own).collect()
    }

    /// The indices of all but the lightest, which together weigh no more than the risk that is taken.
    pub(crate) fn credible(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.all.len()).collect();
        order.sort_by_cached_key(|&it| OrderedFloat(self.all[it].weight));
        let mut left_out = 0.0;
        order.retain(|&index| {
            left_out += self.all[index].weight;
            left_out > RISK
        });
        order
    }

    /// Of the particles with these indices, a heavy one with the most weight within about `radius`.
    pub(crate) fn likeliest(&self, indices: &[usize], radius: f64) -> Option<Pose> {
        let particles = || indices.iter().filter_map(|&index| self.all.get(index)).filter(|it| it.weight > 0.0);
        let density = |at: &Particle| {
            let nearness =
                |other: &Particle| (1.0 - (other.centre - at.centre).norm_squared() / radius.powi(2)).max(0.0);
            at.weight.sqrt() * particles().map(|other| other.weight * nearness(other)).sum::<f64>()
        };
        particles().map(|it| (density(it), it.pose)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pose)| pose)
    }

    /// The particle at a share of the way through their weights.
    pub(crate) fn at_share(&self, share: f64) -> Option<&Particle> {
        let mut passed = 0.0;
        self.all.iter().find(|particle| {
            passed += particle.weight;
            passed > share
        })
    }
}

/// Points of the unit cube that leave no gaps, however many are taken.
fn even_shares() -> impl Iterator<Item = [f64; 3]> {
    (0..).map(|index| [1, 2, 3].map(|power| (0.5 + f64::from(index) / PLASTIC.powi(power)).fract()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(weights: &[f64]) -> Particles {
        let particle = |(index, &weight): (usize, &f64)| {
            let centre = Vector::x() * index as f64;
            Particle { pose: centre.into(), centre, weight, support: None }
        };
        Particles::new(weights.iter().enumerate().map(particle).collect())
    }

    #[test]
    fn one_empty_look_into_one_of_two_drawers_leaves_an_eleventh_there() {
        let mut drawers = row(&[1.0, 1.0]);
        drawers.miss(0.1, |particle| f64::from(particle.centre.x == 0.0));
        assert!((drawers.all[0].weight - 1.0 / 11.0).abs() < 1e-12);
        assert!((drawers.all[1].weight - 10.0 / 11.0).abs() < 1e-12);
        assert!((drawers.evidence - 0.55).abs() < 1e-12);
    }

    #[test]
    fn a_slide_may_refill_a_place_that_was_ruled_out() {
        let mut particles = row(&[0.0, 1.0]);
        particles.diffuse(0.1);
        assert!((particles.all[0].weight - 0.05).abs() < 1e-12 && (particles.all[1].weight - 0.95).abs() < 1e-12);
    }

    #[test]
    fn the_fog_leaves_out_no_more_than_the_risk() {
        assert_eq!(row(&[0.0015, 0.997, 0.0015, 0.0]).credible(), [2, 1]);
    }

    #[test]
    fn the_likeliest_pose_is_in_the_middle_of_the_heaviest_crowd() {
        let particles = row(&[0.2, 0.2, 0.2, 0.0, 0.0, 0.25, 0.0, 0.0, 0.15]);
        assert_eq!(particles.likeliest(&Vec::from_iter(0..9), 2.0).unwrap().translation.x, 1.0);
    }
}
