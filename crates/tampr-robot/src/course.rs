//! A continuous way through joint space, as a proof needs to know it.

use crate::math::{LANES, Lanes};
use crate::{Config, interpolate};

/// A configuration for each share from 0 to 1. The two ends of a straight line are a course.
pub trait Course {
    /// The configuration at a share of the way.
    fn at(&self, share: f64) -> Config;

    /// Bounds that hold all through a span of shares.
    fn pace(&self, span: [f64; 2]) -> Pace;

    /// Fills lane `i` with the configuration at the share `first + i * step`.
    fn fill(&self, configs: &mut [Lanes], first: f64, step: f64) {
        for lane in 0..LANES {
            let config = self.at(first + step * lane as f64);
            configs.iter_mut().zip(config).for_each(|(lanes, value)| lanes.0[lane] = value as f32);
        }
    }
}

/// For each joint, bounds on the magnitudes of its derivatives by the share of a course.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    /// On the first.
    pub speeds: Config,
    /// On the second. There are none for a straight line.
    pub bends: Config,
}

impl Course for [&[f64]; 2] {
    fn at(&self, share: f64) -> Config {
        interpolate(self[0], self[1], share)
    }

    fn pace(&self, _: [f64; 2]) -> Pace {
        let mut speeds = Config::from_slice(self[1]);
        speeds.iter_mut().zip(self[0]).for_each(|(speed, from)| *speed = (*speed - from).abs());
        Pace { speeds, bends: Config::new() }
    }

    fn fill(&self, configs: &mut [Lanes], first: f64, step: f64) {
        for ((lanes, from), to) in configs.iter_mut().zip(self[0]).zip(self[1]) {
            let (start, stride) = ((from + (to - from) * first) as f32, ((to - from) * step) as f32);
            lanes.0 = std::array::from_fn(|lane| start + stride * lane as f32);
        }
    }
}
