//! A heuristic over the belief: the expected time to find a body, if one look is taken first and the others follow by their
//! chance for each second. The times are learned.

use ordered_float::OrderedFloat;
use tampr_robot::math::Vector;

use super::look::Look;
use crate::belief::Particles;
use crate::outcomes::{LookTraits, Outcomes};

/// How many looks are thought of after the first, and how many of the likeliest are ranked at all.
const HORIZON: usize = 16;
const MOST_LOOKS: usize = 64;

/// How far a search has come.
struct Stage {
    /// The chance that the body is at each particle, and has not been seen.
    weights: Vec<f64>,
    position: Vector,
    open: Option<usize>,
    moved: Vec<usize>,
}

impl Stage {
    fn chance(&self, look: &Look) -> f64 {
        look.targets.iter().map(|&index| self.weights[index]).sum()
    }

    /// What is opened has to be closed some time, so the look that opens it pays for that.
    fn time(&self, look: &Look, outcomes: &Outcomes) -> f64 {
        let opens = usize::from(look.opens.is_some() && look.opens != self.open);
        let moves = look.occluders.iter().filter(|body| !self.moved.contains(body)).count();
        outcomes.look_time(&traits([opens, opens, moves], look.site - self.position))
    }

    fn take(&mut self, look: &Look) {
        look.targets.iter().for_each(|&index| self.weights[index] = 0.0);
        (self.position, self.open) = (look.site, look.opens);
        self.moved.extend(&look.occluders);
    }
}

/// The traits of a look that opens, closes and moves so many things, and shows a place this far `away`.
pub(super) fn traits([opens, closes, moves]: [usize; 3], away: Vector) -> LookTraits {
    [1.0, opens as f64, closes as f64, moves as f64, away.norm()]
}

/// Puts the looks in the order of their expected times to find the body, for a tool at `position`.
pub(super) fn rank(looks: &mut Vec<Look>, particles: &Particles, position: Vector, outcomes: &Outcomes) {
    let _span = tracing::debug_span!("rank").entered();
    let rest = looks.split_off(looks.len().min(MOST_LOOKS));
    let mut weights = vec![0.0; particles.all.len()];
    looks.iter().flat_map(|look| &look.targets).for_each(|&index| weights[index] = particles.all[index].weight);
    let time_to_find = |first: &Look| {
        let mut stage = Stage { weights: weights.clone(), position, open: None, moved: Vec::new() };
        let mut total = weights.iter().sum::<f64>()
            * if first.is_free { outcomes.observation_time } else { stage.time(first, outcomes) };
        stage.take(first);
        for _ in 0..HORIZON {
            let rates = looks.iter().map(|look| (stage.chance(look) / stage.time(look, outcomes), look));
            let Some((_, next)) = rates.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            total += stage.weights.iter().sum::<f64>() * stage.time(next, outcomes);
            stage.take(next);
        }
        total
    };
    let times = Vec::from_iter(looks.iter().map(time_to_find));
    looks.iter_mut().zip(times).for_each(|(look, time)| look.cost = time);
    looks.sort_by_cached_key(|it| OrderedFloat(it.cost));
    looks.extend(rest);
}
