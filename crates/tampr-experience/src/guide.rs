//! Networks that say which action to take next, which work to leave out, and which placements to try. They see only relations,
//! and lengths as shares of the robot's, so one guide serves any robot and any number of bodies.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use tampr_actions::sampling::Work;
use tampr_learning::networks::{Decision, Perceptron, QFunction};

use crate::judge::{self, Features, Judge, WORKS};
use crate::relations::{ACTION, EDGE, NODE};

/// What `propose` makes of a placement.
pub(crate) const PLACE_FEATURES: usize = 12;

/// A relational Q-function, judges of what work will pay, and a sampler of placements.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a guide object")]
pub struct Guide {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) q_function: Option<QFunction<NODE, EDGE, ACTION>>,
    /// By the name of their kind of work.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) judges: BTreeMap<String, Judge>,
    /// From 0 to 1: the chance that the placement is within reach and in nothing's way.
    pub(crate) places: Option<Perceptron>,
    /// An earlier release's Q-function and sampler of grasps. They stay with their file but are never asked, since they slowed
    /// as many searches as they sped up.
    ranking: Option<QFunction<7, 12, 2>>,
    grasps: Option<Perceptron>,
}

/// What a [`Guide`] is made of. Each part works without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GuidePart {
    /// Chooses among actions.
    QFunction,
    /// Says which bodies will have to move anyway, and which other work to leave out or to leave until it is due.
    Refinement,
    /// Proposes placements.
    Placements,
}

/// What the search for one plan has to teach a [`Guide`].
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "train"), allow(dead_code))]
pub struct Notes {
    pub(crate) decisions: Vec<Decision<NODE, EDGE, ACTION>>,
    /// Whether each piece of work paid.
    pub(crate) outcomes: Vec<(Work, Features, bool)>,
    pub(crate) places: Vec<([f32; PLACE_FEATURES], f32)>,
}

impl Guide {
    /// One with random weights.
    pub fn random(seed: u64) -> Self {
        let judge = |work: Work| (judge::terms(work).0.to_owned(), Judge::random(seed.wrapping_add(work as u64)));
        let (q_function, places) = (Some(QFunction::new(seed)), Some(sampler(seed)));
        Self { q_function, judges: WORKS.map(judge).into(), places, ..Self::default() }
    }

    /// The parts that it has.
    pub fn parts(&self) -> Vec<GuidePart> {
        let parts = [
            (GuidePart::QFunction, self.q_function.is_some()),
            (GuidePart::Refinement, !self.judges.is_empty()),
            (GuidePart::Placements, self.places.is_some()),
        ];
        parts.into_iter().filter_map(|(part, is_there)| is_there.then_some(part)).collect()
    }

    /// The same with no other parts than these.
    #[must_use]
    pub fn only(mut self, parts: &[GuidePart]) -> Self {
        self.q_function.take_if(|_| !parts.contains(&GuidePart::QFunction));
        self.judges.retain(|_, _| parts.contains(&GuidePart::Refinement));
        self.places.take_if(|_| !parts.contains(&GuidePart::Placements));
        self
    }

    /// The key of a network that has the wrong size.
    pub(crate) fn misfit(&self) -> Option<&'static str> {
        let is_odd = self.places.as_ref().is_some_and(|sampler| sampler.shape() != [PLACE_FEATURES, 1]);
        is_odd.then_some("places").or((!self.judges.values().all(Judge::fits)).then_some("judges"))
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

        /// That some work has never paid in fewer tries says little.
        const LEAST_EXAMPLES: usize = 20;

        let decisions: Vec<_> = notes.iter().flat_map(|notes| &notes.decisions).cloned().collect();
        if !decisions.is_empty() {
            let training = Training { seed, steps, on_step: &mut |loss| on_step("Q-function", loss) };
            self.q_function.get_or_insert_with(|| QFunction::new(seed)).fit(&decisions, training);
        }
        for work in WORKS {
            let outcomes = notes.iter().flat_map(|notes| &notes.outcomes).filter(|outcome| outcome.0 == work);
            let (examples, name) = (Vec::from_iter(outcomes.map(|it| (it.1, it.2))), judge::terms(work).0);
            if examples.len() >= LEAST_EXAMPLES {
                let training = Training { seed, steps, on_step: &mut |loss| on_step(name, loss) };
                let judge = Judge::trained(self.judges.remove(name), &examples, training);
                self.judges.insert(name.to_owned(), judge);
            }
        }
        let (features, chances): (Vec<_>, Vec<f32>) = notes.iter().flat_map(|notes| &notes.places).copied().unzip();
        if !features.is_empty() {
            let training = Training { seed, steps, on_step: &mut |loss| on_step("placements", loss) };
            self.places.get_or_insert_with(|| sampler(seed)).fit(features.as_flattened(), &chances, training);
        }
    }

    /// Whether it has no network at all.
    pub fn is_empty(&self) -> bool {
        self.parts().is_empty() && self.ranking.is_none() && self.grasps.is_none()
    }
}

impl fmt::Display for GuidePart {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::QFunction => "Q-function",
            Self::Refinement => "refinement",
            Self::Placements => "placements",
        })
    }
}

fn sampler(seed: u64) -> Perceptron {
    Perceptron::new(PLACE_FEATURES, &[16, 16], 1, seed)
}
