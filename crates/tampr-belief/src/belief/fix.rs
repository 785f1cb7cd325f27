//! The belief about a body that has been found: a Gaussian about its pose, and a chance that it is somewhere else.

use tampr_manip::Uncertainty;
use tampr_robot::math::Pose;

/// A detection this many standard deviations from the estimate is of a body that has been moved.
const GATE: f64 = 4.0;
/// No sensor is taken to be better than this, and no body to be surer to stay.
pub(super) const LEAST_RATE: f64 = 1e-4;
const LEAST_GATE: f64 = 0.001;
/// With this much doubt a body is worth another look, and with that much it is lost.
const DOUBTFUL: f64 = 0.01;
const LOST: f64 = 0.99;
/// An estimate is rough while its variance is more than this share of a detection's.
const ROUGH: f64 = 0.45;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fix {
    /// Of each level coordinate.
    variance: f64,
    /// The chance that the body is no longer there.
    pub(super) doubt: f64,
    /// How often in a row it was in sight and not detected.
    pub(super) misses: i32,
}

impl Fix {
    /// As good as one detection.
    pub(super) fn new(model: &Uncertainty) -> Self {
        Self { variance: model.position_noise.powi(2), doubt: LEAST_RATE, misses: 0 }
    }

    /// How far a detection of the body may be from its estimate.
    pub(super) fn gate(&self, model: &Uncertainty) -> f64 {
        GATE * (self.variance + model.position_noise.powi(2)).sqrt() + LEAST_GATE
    }

    /// The estimate after a detection, unless that is too far from it to be noise.
    pub(super) fn fuse(&mut self, model: &Uncertainty, estimate: &Pose, detected: &Pose) -> Option<Pose> {
        let shift = detected.translation.vector - estimate.translation.vector;
        let (is_near, noise) = (shift.norm() <= self.gate(model), model.position_noise.powi(2));
        let gain = if is_near && noise > 0.0 { self.variance / (self.variance + noise) } else { 1.0 };
        *self = Self { variance: gain * noise, ..Self::new(model) };
        // A detector may report any heading for a round body, and no mean of those is any better.
        let turn = detected.rotation * estimate.rotation.inverse();
        let turn = if turn.angle() <= 1.5 * GATE * model.yaw_noise { turn.powf(gain) } else { turn };
        is_near.then(|| Pose::from_parts((estimate.translation.vector + shift * gain).into(), turn * estimate.rotation))
    }

    /// Something may have moved the body, with this chance, and perhaps by too little to pass the gate.
    pub(super) fn age(&mut self, model: &Uncertainty, chance: f64) {
        self.variance += chance * (GATE * model.position_noise).powi(2);
        self.doubt += (1.0 - self.doubt) * chance;
    }

    /// Something happened that has this likelihood if the body is there, and is to be expected if it is not.
    pub(super) fn contradict(&mut self, likelihood: f64) {
        self.doubt /= self.doubt + (1.0 - self.doubt) * likelihood.max(LEAST_RATE);
    }

    pub(super) fn is_rough(&self, model: &Uncertainty) -> bool {
        self.variance > ROUGH * model.position_noise.powi(2)
    }

    pub(super) fn is_doubtful(&self) -> bool {
        self.doubt > DOUBTFUL
    }

    pub(super) fn is_lost(&self) -> bool {
        self.doubt >= LOST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detections_of_a_still_body_are_averaged_and_a_far_one_is_a_move() {
        let model = Uncertainty { position_noise: 0.01, ..Uncertainty::default() };
        let (mut fix, at) = (Fix::new(&model), |x| Pose::translation(x, 0.0, 0.0));
        let estimate = [0.02, -0.01, 0.006].iter().fold(at(0.0), |pose, &x| fix.fuse(&model, &pose, &at(x)).unwrap());
        assert!((estimate.translation.x - 0.016 / 4.0).abs() < 1e-12);
        assert!((fix.variance.sqrt() - 0.005).abs() < 1e-12);
        assert_eq!(fix.fuse(&model, &estimate, &at(0.06)), None);
    }
}
