//! The belief about a body that has been found. Either it has stayed where it was or something has slid it, and each of
//! those cases has a chance and a Gaussian.
//!
//! One Gaussian would not do: a slide of a few standard deviations passes for noise, and averaging it with the older
//! detections leaves an estimate that is both wrong and confident.

use tampr_robot::math::Pose;
use tampr_scene::Uncertainty;

/// A detection this many standard deviations from the estimate is of a body that has been moved.
const GATE: f64 = 4.0;
/// No sensor is taken to be better than this, and no body to be surer to stay.
pub(crate) const LEAST_RATE: f64 = 1e-4;
const LEAST_GATE: f64 = 0.001;
/// With this much doubt a body is worth another look, and with that much it is lost.
const DOUBTFUL: f64 = 0.01;
const LOST: f64 = 0.99;
/// An estimate is rough while its variance is more than this share of a detection's.
const ROUGH: f64 = 0.45;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fix {
    /// What was known before the robot last moved.
    prior: Gaussian,
    /// The chance that the body has been slid since the detections that `prior` comes from.
    slide_chance: f64,
    /// The mean of the detections since the robot last moved.
    recent: Option<Gaussian>,
    /// The chance that the body is no longer there.
    pub(crate) doubt: f64,
    /// How often in a row it was in sight and not detected.
    pub(super) misses: i32,
    /// How often it may have been slid since it was last detected.
    pub(crate) unseen_motions: usize,
    /// How many observations in a row have not detected it, since the robot last moved.
    pub(crate) unseen_observations: i32,
}

/// A pose with normal errors in its two level coordinates and its yaw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaussian {
    pub(crate) mean: Pose,
    /// As a share of the variance of one detection.
    pub(crate) variance: f64,
}

impl Gaussian {
    /// The standard deviations of each level coordinate, and of the yaw.
    pub(crate) fn deviations(&self, model: &Uncertainty) -> [f64; 2] {
        [model.position_noise, model.yaw_noise].map(|noise| noise * self.variance.sqrt())
    }

    /// The estimate from two independent ones, of which `later` is the more recent.
    fn fused(&self, model: &Uncertainty, later: &Self) -> Self {
        let gain = self.variance / (self.variance + later.variance);
        Self { mean: blend(model, &self.mean, &later.mean, gain), variance: gain * later.variance }
    }

    fn distance_to(&self, pose: &Pose) -> f64 {
        (pose.translation.vector - self.mean.translation.vector).norm()
    }
}

impl Fix {
    /// A body that is known as well as `prior` says, and has not been detected since.
    pub(crate) fn new(prior: Gaussian) -> Self {
        let (misses, unseen_motions, unseen_observations) = (0, 0, 0);
        Self { prior, slide_chance: 0.0, recent: None, doubt: LEAST_RATE, misses, unseen_motions, unseen_observations }
    }

    /// A body that is known as well as by one detection.
    pub(crate) fn at(pose: Pose) -> Self {
        Self::new(Gaussian { mean: pose, variance: 1.0 })
    }

    /// The same body after a motion in which it may have been slid, with this chance, if no camera then detects it
    /// however long it watches.
    pub(crate) fn out_of_sight(self, chance: f64) -> Self {
        Self { doubt: chance, unseen_motions: 1, unseen_observations: i32::MAX, ..self }
    }

    /// The chance that the body has stayed, and that it has been slid to where it is now seen, each with its Gaussian.
    /// A slide that no camera has seen is in `doubt` instead.
    pub(crate) fn cases(&self, model: &Uncertainty) -> [(f64, Gaussian); 2] {
        let Some(recent) = self.recent else { return [(1.0, self.prior), (0.0, self.prior)] };
        // These are densities of the recent mean: normal if the body has stayed, and even over a disc if it was slid.
        let variance = model.position_noise.powi(2) * (self.prior.variance + recent.variance);
        let if_stayed = (-self.prior.distance_to(&recent.mean).powi(2) / (2.0 * variance)).exp() / (2.0 * variance);
        let if_slid = 1.0 / (model.move_distance.powi(2) + 2.0 * variance);
        let (stayed, slid) = ((1.0 - self.slide_chance) * if_stayed, self.slide_chance * if_slid);
        // Without noise in the position, the two cases are at the same place.
        let slid = if variance > 0.0 && slid > 0.0 { slid / (stayed + slid) } else { 0.0 };
        [(1.0 - slid, self.prior.fused(model, &recent)), (slid, recent)]
    }

    /// One Gaussian with the mean and the variance of both cases together.
    pub(crate) fn estimate(&self, model: &Uncertainty) -> Gaussian {
        let [(stay_chance, stayed), (slide_chance, slid)] = self.cases(model);
        if slide_chance == 0.0 {
            return stayed;
        }
        let apart = stayed.distance_to(&slid.mean) / model.position_noise;
        let variance = stay_chance * stayed.variance + slide_chance * (slid.variance + stay_chance * apart.powi(2));
        Gaussian { mean: blend(model, &stayed.mean, &slid.mean, slide_chance), variance }
    }

    /// How far a detection of the body may be from its estimate.
    pub(crate) fn gate(&self, model: &Uncertainty) -> f64 {
        GATE * model.position_noise * (self.estimate(model).variance + 1.0).sqrt() + LEAST_GATE
    }

    /// How far the body may be from its estimate, unless it has been slid unseen.
    pub(crate) fn error(&self, model: &Uncertainty) -> f64 {
        GATE * self.estimate(model).deviations(model)[0] + LEAST_GATE
    }

    /// Takes in a detection. Returns whether it shows that the body has been moved.
    pub(super) fn detect(&mut self, model: &Uncertainty, detected: &Pose) -> bool {
        if self.estimate(model).distance_to(detected) > self.gate(model) {
            *self = Self::at(*detected);
            return true;
        }
        let has_slid = |fix: &Self| fix.cases(model)[1].0 > LOST;
        let (had_slid, detection) = (has_slid(self), Gaussian { mean: *detected, variance: 1.0 });
        let recent = self.recent.map_or(detection, |recent| recent.fused(model, &detection));
        *self = Self { slide_chance: self.slide_chance, recent: Some(recent), ..Self::new(self.prior) };
        has_slid(self) && !had_slid
    }

    /// The robot has moved, and meanwhile something may have slid the body, with this chance.
    pub(super) fn age(&mut self, model: &Uncertainty, chance: f64) {
        if self.recent.is_some() {
            (self.prior, self.slide_chance, self.recent) = (self.estimate(model), 0.0, None);
        }
        self.slide_chance += (1.0 - self.slide_chance) * chance;
        self.doubt += (1.0 - self.doubt) * chance;
        self.unseen_motions += usize::from(chance > 0.0);
        self.unseen_observations = 0;
    }

    /// The body has been carried along by what it rests on, whose move is known only as well as one detection.
    pub(super) fn ride(&mut self, pose: Pose) {
        (self.prior, self.recent) = (Gaussian { mean: pose, variance: self.prior.variance + 1.0 }, None);
    }

    /// Something happened that has this likelihood if the body is there, and is to be expected if it is not.
    pub(super) fn contradict(&mut self, likelihood: f64) {
        self.doubt /= self.doubt + (1.0 - self.doubt) * likelihood.max(LEAST_RATE);
    }

    /// Whether a camera has detected the body since the robot last moved.
    pub(crate) fn is_fresh(&self) -> bool {
        self.recent.is_some()
    }

    pub(super) fn is_rough(&self, model: &Uncertainty) -> bool {
        model.position_noise > 0.0 && self.estimate(model).variance > ROUGH
    }

    pub(super) fn is_doubtful(&self) -> bool {
        self.doubt > DOUBTFUL
    }

    pub(super) fn is_lost(&self) -> bool {
        self.doubt >= LOST
    }
}

/// The pose that is `share` of the way from one to a `later` one. Whatever is measured without noise is the later one's.
fn blend(model: &Uncertainty, earlier: &Pose, later: &Pose, share: f64) -> Pose {
    let position_share = if model.position_noise > 0.0 { share } else { 1.0 };
    let position = earlier.translation.vector.lerp(&later.translation.vector, position_share);
    // A detector may report any heading for a round body, and no mean of those is any better.
    let turn = later.rotation * earlier.rotation.inverse();
    let turn = if turn.angle() <= 2.0 * GATE * model.yaw_noise { turn.powf(share) } else { turn };
    Pose::from_parts(position.into(), turn * earlier.rotation)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64) -> Pose {
        Pose::translation(x, 0.0, 0.0)
    }

    #[test]
    fn detections_of_a_still_body_are_averaged_and_a_far_one_is_a_move() {
        let (model, mut fix) = (Uncertainty { position_noise: 0.01, ..Uncertainty::default() }, Fix::at(at(0.0)));
        assert!([0.02, -0.01, 0.006].iter().all(|&x| !fix.detect(&model, &at(x))));
        assert!((fix.estimate(&model).mean.translation.x - 0.016 / 4.0).abs() < 1e-12);
        assert!((fix.estimate(&model).deviations(&model)[0] - 0.005).abs() < 1e-12);
        assert!(fix.detect(&model, &at(0.06)));
        assert_eq!(fix.estimate(&model).mean, at(0.06));
    }

    #[test]
    fn a_slide_that_passes_for_noise_is_not_averaged_with_the_old_place() {
        let model = Uncertainty { position_noise: 0.005, ..Uncertainty::default() };
        let mut fix = Fix::new(Gaussian { mean: at(0.0), variance: 0.02 });
        fix.age(&model, 0.01);
        let moves = (0..6).filter(|_| fix.detect(&model, &at(0.015))).count();
        assert_eq!(moves, 1);
        assert!((fix.estimate(&model).mean.translation.x - 0.015).abs() < 1e-4);
    }
}
