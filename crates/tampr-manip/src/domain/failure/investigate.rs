//! A long look at one task that keeps failing.

use tampr_search::Sampler;

use super::{culprit, is_timeless, words};
use crate::domain::Manipulation;
use crate::witness::{Finder, Snag, Task, Witness};

const FAILURES_TO_INVESTIGATE: usize = 3;
/// The effort of each try. Whether a base can carry a body turns on the grasp, and its routes are dear, so it gets more
/// tries with less effort.
const EFFORTS: [usize; 8] = [2, 4, 8, 16, 32, 64, 64, 64];
const DRIVING_EFFORTS: [usize; 20] = [1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 4, 8];

impl Manipulation<'_> {
    /// Rules a task out if it has failed often, and then cannot be done from the start however many movable bodies go.
    pub(in crate::domain) fn investigate(&mut self, task: Task, sampler: &mut Sampler) {
        let failures = self.troubles.failures.range((task, Snag::NoGrasp)..=(task, Snag::NoCarry));
        let Some((&(_, snag), &count)) = failures.max_by_key(|(_, count)| **count) else { return };
        let task = culprit(task, snag);
        let is_known = self.troubles.cleared.contains(&task) || self.troubles.ruled_out().contains(&task);
        if count < FAILURES_TO_INVESTIGATE || is_known || !is_timeless(&self.world, task) || self.troubles.persists {
            return;
        }
        let _span = tracing::debug_span!("investigate", ?task).entered();
        let (initial, scene, mut furthest) = (self.initial.clone(), self.world.scene, snag);
        self.world.show(&initial.moment);
        let mut sampler = Sampler::new(rand::RngExt::random(&mut sampler.rng));
        let is_driving = scene.rig.kinematics().is_mobile() && matches!(snag, Snag::NoApproach | Snag::NoCarry);
        let efforts = match snag {
            _ if is_driving => &DRIVING_EFFORTS[..],
            Snag::PlaceOutOfReach => &EFFORTS[..5],
            _ => &EFFORTS,
        };
        for (tries, &effort) in efforts.iter().enumerate() {
            sampler.effort = effort;
            match self.with_finder(&initial, task, true, &mut sampler, whole_witness) {
                Ok(_) => {
                    self.troubles.cleared.insert(task);
                    return;
                }
                Err(_) if (self.is_halted)() => return,
                Err(snag) => furthest = if tries == 0 { snag } else { furthest.max(snag) },
            }
        }

        sampler.effort = 2;
        let witness = self.with_finder(&initial, task, true, &mut sampler, |finder| {
            finder.ignore_what_is_solid();
            whole_witness(finder)
        });
        let is_solid = |&body: &usize| self.world.fixed.contains(body) || self.troubles.immovable.contains(&body);
        let mut obstacles: Vec<usize> = witness.iter().flat_map(Witness::blockers).filter(is_solid).collect();
        obstacles.sort_unstable();
        obstacles.dedup();
        self.troubles.rule_out(task, words::failure(scene, task, furthest, &obstacles));
        self.troubles.is_hopeless = self.dead_end().is_some();
    }
}

/// A witness with all its routes, whatever is in their way.
fn whole_witness(finder: &mut Finder) -> Result<Witness, Snag> {
    let mut witness = match finder.find(None) {
        Err(Snag::PlaceOutOfReach) => finder.find_backwards(),
        found => found,
    }?;
    let mut blockers = Vec::new();
    // Each round adds at least one of the two routes.
    for _ in 0..3 {
        let known = blockers.len();
        blockers.extend(witness.blockers());
        blockers[known..].iter().for_each(|&body| witness.unblock(body));
        witness = finder.complete(witness)?;
        if !witness.is_blocked() {
            break;
        }
    }
    witness.passages_mut().take(1).for_each(|passage| passage.blockers.extend(&blockers));
    Ok(witness)
}
