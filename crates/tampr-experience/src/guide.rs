//! Networks that say which action to try next, and which grasps and placements. They see only relations and lengths as shares
//! of the robot's range, so one guide serves any robot and any number of bodies.

use serde::{Deserialize, Serialize};
use tampr_learning::networks::{Decision, Graph, Perceptron, QFunction};

/// What `relations` makes of a state.
pub(crate) type Relations = Graph<7, 12, 2>;
/// What `propose` makes of a grasp, and of a placement.
pub(crate) const GRASP_FEATURES: usize = 12;
pub(crate) const PLACE_FEATURES: usize = 12;

/// A relational Q-function, and samplers of grasps and placements.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a guide object")]
pub struct Guide {
    pub(crate) ranking: Option<QFunction<7, 12, 2>>,
    /// From 0 to 1: how little a pick with the grasp would cost.
    pub(crate) grasps: Option<Perceptron>,
    /// From 0 to 1: the chance that the placement is within reach and in nothing's way.
    pub(crate) places: Option<Perceptron>,
}

/// What the search for one plan has to teach a [`Guide`].
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub(crate) decisions: Vec<Decision<7, 12, 2>>,
    pub(crate) grasps: Vec<([f32; GRASP_FEATURES], f32)>,
    pub(crate) places: Vec<([f32; PLACE_FEATURES], f32)>,
}

impl Guide {
    /// One with random weights.
    pub fn random(seed: u64) -> Self {
        let [grasps, places] = [GRASP_FEATURES, PLACE_FEATURES].map(|features| Some(sampler(features, seed)));
        Self { ranking: Some(QFunction::new(seed)), grasps, places }
    }

    /// The same with only its Q-function, to measure that part's share.
    #[must_use]
    #[doc(hidden)]
    pub fn ranking_only(self) -> Self {
        Self { ranking: self.ranking, ..Self::default() }
    }

    /// The same with only its samplers.
    #[must_use]
    #[doc(hidden)]
    pub fn samplers_only(self) -> Self {
        Self { ranking: None, ..self }
    }

    /// The key of a sampler that has the wrong size.
    pub(crate) fn misfit(&self) -> Option<&'static str> {
        let samplers = [("grasps", &self.grasps, GRASP_FEATURES), ("places", &self.places, PLACE_FEATURES)];
        let misfit = |(key, sampler, features): (_, &Option<Perceptron>, _)| {
            (sampler.as_ref()?.shape() != [features, 1]).then_some(key)
        };
        samplers.into_iter().find_map(misfit)
    }

    /// Trains each network that the notes have examples for, from random weights if it is new. `on_step` is told the
    /// network's name and each step's loss, and returns whether to go on.
    #[cfg(feature = "train")]
    pub fn fit(
        &mut self,
        notes: &[Notes],
        (seed, steps): (u64, usize),
        on_step: &mut dyn FnMut(&'static str, f32) -> bool,
    ) {
        use tampr_learning::networks::Training;

        let decisions: Vec<_> = notes.iter().flat_map(|notes| &notes.decisions).cloned().collect();
        if !decisions.is_empty() {
            let training = Training { seed, steps, on_step: &mut |loss| on_step("Q-function", loss) };
            self.ranking.get_or_insert_with(|| QFunction::new(seed)).fit(&decisions, training);
        }
        let grasps = notes.iter().flat_map(|notes| &notes.grasps).map(|(features, worth)| (&features[..], *worth));
        let places = notes.iter().flat_map(|notes| &notes.places).map(|(features, worth)| (&features[..], *worth));
        let samplers = [("grasps", &mut self.grasps, grasps.unzip()), ("placements", &mut self.places, places.unzip())];
        for (name, network, examples) in samplers {
            let (features, worths): (Vec<&[f32]>, Vec<f32>) = examples;
            if let Some(first) = features.first() {
                let training = Training { seed, steps, on_step: &mut |loss| on_step(name, loss) };
                network.get_or_insert_with(|| sampler(first.len(), seed)).fit(&features.concat(), &worths, training);
            }
        }
    }

    /// Whether it has no network at all.
    pub fn is_empty(&self) -> bool {
        self.ranking.is_none() && self.grasps.is_none() && self.places.is_none()
    }
}

fn sampler(features: usize, seed: u64) -> Perceptron {
    Perceptron::new(features, &[16, 16], 1, seed)
}

impl Notes {
    /// Takes the grasps and placements that another search of the same scene tried.
    pub fn add_samples(&mut self, other: Self) {
        self.grasps.extend(other.grasps);
        self.places.extend(other.places);
    }
}
