//! Samples an action with the jointed bodies wherever it needs them, which may not be where they are.
//!
//! A cup in a closed drawer has no grasp at all, so it is sampled with the drawer out. A door is only in the way, so it is
//! passed through, and the search then finds a stop that clears the candidate. If no stop does, the candidate is
//! sampled again around the door at some other stop.

use rand::seq::IndexedRandom;
use tampr_actions::sampling::TRIES;
use tampr_actions::{Aim, Candidate, Destination, FailureReason};
use tampr_scene::geometry::way_up;
use tampr_scene::{Atom, Scene};
use tampr_search::Sampler;

use super::joints::Half;
use crate::SearchState;
use crate::planning::{Planning, Request};
use crate::state::reblock;

/// Joints that are taken to be at other stops than they are.
#[derive(Default)]
struct Arrangement {
    /// Each joint with its stop.
    stops: Vec<(usize, usize)>,
    /// The jointed bodies that may not be passed through.
    solid: Vec<usize>,
}

impl Planning<'_> {
    /// A candidate for a ground action. Its blockers include each jointed body that has to move first. The world must
    /// show the state.
    pub(crate) fn sample(
        &mut self,
        state: &SearchState,
        request: Request,
        known: Option<&Candidate>,
        sampler: &mut Sampler,
    ) -> Result<Candidate, FailureReason> {
        let (scene, Request { ground, is_due, .. }) = (self.world.scene, request);
        let mut carriers: Vec<usize> = ground.aim.carriers(scene, &state.snapshot).into_iter().flatten().collect();
        carriers.dedup();
        // What lies in a closed drawer is seldom within reach, so that gets only a glance.
        let tips = |joint: usize| scene.joints[joint].tips(&state.snapshot.poses[scene.joints[joint].body]);
        let is_shut = carriers.iter().any(|&joint| !tips(joint) && state.snapshot.holds(scene, Atom::Closed { joint }));
        let mut outcome = self.with_context(state, request, sampler, |actions, context| {
            context.is_hasty = is_shut && !context.sampler.is_retry;
            actions.sample(context, known)
        });

        let mut arrangement = Arrangement::default();
        for attempt in 0..if scene.joints.is_empty() { 0 } else { TRIES * sampler.effort } {
            let unclearable = |candidate: &Candidate| {
                let blocking = candidate.blockers().filter_map(|blocker| scene.joint_of(blocker));
                blocking.into_iter().find(|&joint| {
                    let stops = self.usable_stops(state, joint);
                    let can_clear = |half: &Half| {
                        stops.iter().any(|&stop| half.suits(&self.world, &state.snapshot, (joint, stop), 0.0))
                    };
                    !Half::all(candidate).iter().all(can_clear)
                })
            };
            let changed = match outcome.as_ref().map(unclearable) {
                Ok(None) => break,
                Ok(Some(joint)) => {
                    arrangement.solid.push(scene.joints[joint].body);
                    vec![joint]
                }
                Err(_) => carriers
                    .iter()
                    .copied()
                    .chain(arrangement.solid.iter().filter_map(|&it| scene.joint_of(it)))
                    .collect(),
            };
            for joint in changed {
                let is_first = arrangement.stops.iter().all(|&(other, _)| other != joint);
                arrangement.stops.retain(|&(other, _)| other != joint);
                let level =
                    (carriers.contains(&joint) && tips(joint)).then(|| level_stop(scene, state, joint, ground.aim));
                let another = || self.another_stop(state, joint, is_first && sampler.effort == 1, sampler);
                arrangement.stops.push((joint, level.unwrap_or_else(another)));
            }
            let is_as_it_is =
                |&(joint, stop): &(usize, usize)| state.snapshot.holds(scene, Atom::JointAt { joint, stop });
            // A first failure with the drawer out already is more likely bad luck than a reason to move it again.
            let is_idle = attempt == 0
                && is_due
                && !sampler.is_retry
                && arrangement.solid.is_empty()
                && arrangement.stops.iter().all(is_as_it_is);
            if arrangement.stops.is_empty() || is_idle || (self.is_halted)() {
                break;
            }
            outcome = match (self.sample_arranged(state, request, &arrangement, sampler), outcome) {
                (Err(reason), Err(earlier)) => Err(reason.max(earlier)),
                (sampled, _) => sampled,
            };
        }
        outcome
    }

    fn sample_arranged(
        &mut self,
        state: &SearchState,
        request: Request,
        arrangement: &Arrangement,
        sampler: &mut Sampler,
    ) -> Result<Candidate, FailureReason> {
        let (scene, mut snapshot) = (self.world.scene, state.snapshot.clone());
        for &(joint, stop) in &arrangement.stops {
            snapshot.set_joint(scene, joint, scene.joints[joint].stops[stop]);
        }
        let supposed = state.supposing(&self.world, snapshot);
        self.world.show(&supposed.snapshot);
        let sampled =
            self.with_context(&supposed, Request { is_due: false, ..request }, sampler, |actions, context| {
                context.given(&arrangement.solid, &[]);
                actions.sample(context, None)
            });
        self.world.show(&state.snapshot);

        let mut candidate = sampled?;
        for &(joint, _) in &arrangement.stops {
            // A drawer's contents were sampled with the drawer out. They block only the phases that need it out, since
            // for the other phases they will be somewhere else.
            let riders = state.snapshot.riders(scene, joint);
            for (index, phase) in candidate.phases.iter_mut().enumerate() {
                if candidate
                    .needs
                    .iter()
                    .all(|need| need.joint != joint || need.is_for_fetching != (index < candidate.fetch_count))
                {
                    phase.paths_mut().for_each(|path| path.blockers.retain(|blocker| !riders.contains(blocker)));
                }
            }
            reblock(&self.world, &mut candidate, &state.snapshot, joint);
        }
        Ok(candidate)
    }

    /// A stop to suppose a joint at: the most open one, or else any, with the more open ones likelier.
    fn another_stop(&self, state: &SearchState, joint: usize, is_most_open: bool, sampler: &mut Sampler) -> usize {
        let (model, usable) = (&self.world.scene.joints[joint], self.usable_stops(state, joint));
        let openness = |stop: &usize| (model.stops[*stop] / model.far_end()).powi(4) + 0.02;
        let chosen = match is_most_open {
            true => usable.iter().max_by(|a, b| openness(a).total_cmp(&openness(b))),
            false => usable.choose_weighted(&mut sampler.rng, openness).ok(),
        };
        chosen.copied().unwrap_or_default()
    }
}

/// The stop at which a lid or a flap is level enough to bear a body: where the aim's region on it is, or else where it is.
fn level_stop(scene: &Scene, state: &SearchState, joint: usize, aim: Aim) -> usize {
    let model = &scene.joints[joint];
    let region = match aim.destination() {
        Some(Destination::Region(region)) if scene.regions[region].frame == Some(model.body) => &scene.regions[region],
        _ => return model.nearest_stop(state.snapshot.joints[joint]),
    };
    let upness = |stop: &usize| way_up(&(state.snapshot.joint_pose(scene, joint, model.stops[*stop]) * region.local)).z;
    (0..model.stops.len()).max_by(|a, b| upness(a).total_cmp(&upness(b))).unwrap_or_default()
}
