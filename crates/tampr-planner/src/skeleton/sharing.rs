//! Shares bodies out among the surfaces that the goal allows them, so that none is crowded.

use std::collections::BTreeSet;

use ordered_float::OrderedFloat;
use rand::seq::SliceRandom;
use tampr_actions::GroundAction;
use tampr_actions::sampling::footprint;
use tampr_scene::Grip;
use tampr_search::Rng;

use crate::SearchState;
use crate::planning::Planning;

/// Bodies that may go elsewhere are not planned onto a surface once their rectangles would fill this share of it.
const CROWDED: f64 = 0.68;
/// If that leaves some with no place, they are shared out anew this often, and then as often with ever more crowding.
const RESHUFFLES: usize = 8;

/// How the bodies have been shared out while one skeleton is looked for.
#[derive(Default)]
pub(super) struct Sharing {
    pub(super) turned_away: Vec<GroundAction>,
    tries: usize,
}

impl Sharing {
    /// Starts the next try, if any body was turned away and there is one left.
    pub(super) fn retry(&mut self) -> bool {
        let can_retry = !self.turned_away.is_empty() && self.tries < 2 * RESHUFFLES;
        if can_retry {
            self.tries += 1;
            self.turned_away.clear();
        }
        can_retry
    }

    fn limit(&self) -> f64 {
        CROWDED + (1.0 - CROWDED) * self.tries.saturating_sub(RESHUFFLES) as f64 / RESHUFFLES as f64
    }
}

impl Planning<'_> {
    /// Turns away the deliveries of a batch that would crowd a surface, of those for which the goal allows something else.
    /// It says whether there were any.
    pub(super) fn turn_away(&self, state: &SearchState, sharing: &mut Sharing, rng: &mut Rng) -> bool {
        let (scene, before) = (self.world.scene, sharing.turned_away.len());
        let is_optional = |ground: &GroundAction| {
            let is_open = |other: &GroundAction| !sharing.turned_away.contains(other) && !state.shunned.contains(other);
            self.choices.alternatives(*ground).any(is_open)
        };
        let (optional, bound): (Vec<GroundAction>, Vec<GroundAction>) = state.pending().partition(is_optional);
        // Bodies are spread out at first, so that the fingers need not reach between them.
        let margin = match scene.rig().gripper.grip {
            Grip::Parallel { opening, .. } if sharing.tries == 0 => opening,
            _ => 0.0,
        };
        for destination in BTreeSet::from_iter(optional.iter().filter_map(|ground| ground.aim.destination())) {
            let share = |ground: &GroundAction| {
                let body = ground
                    .aim
                    .body()
                    .filter(|_| ground.aim.destination() == Some(destination) && destination.bin(scene).is_none())?;
                Some(footprint(scene, &state.snapshot, (body, margin), destination))
            };
            let mut filled: f64 = bound.iter().copied().chain(state.batch.settled()).filter_map(|it| share(&it)).sum();
            // With the largest first, what is left over is small, and fits best elsewhere.
            let mut bodies = Vec::from_iter(optional.iter().filter_map(|ground| Some((*ground, share(ground)?))));
            bodies.sort_by_cached_key(|it| OrderedFloat(-it.1));
            if sharing.tries > 0 {
                bodies.shuffle(rng);
            }
            for (ground, more) in bodies {
                match filled > 0.0 && filled + more > sharing.limit() {
                    true => sharing.turned_away.push(ground),
                    false => filled += more,
                }
            }
        }
        sharing.turned_away.len() > before
    }
}
