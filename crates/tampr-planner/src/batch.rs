//! A *batch* is a run of a skeleton that only moves bodies and joints. Nothing but its end matters to the rest of the
//! skeleton, so geometry may choose the order.

use tampr_actions::{Aim, Destination, GroundAction};
use tampr_plan::WorldState;
use tampr_robot::math::Pose;
use tampr_scene::Scene;

/// Where each movable or jointed body is wanted at the end of a batch.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    wishes: Vec<Option<Wish>>,
    /// How many moves had been made when it began.
    pub(crate) began: usize,
    /// Whether the skeleton moves nothing after it.
    pub(crate) is_last: bool,
}

#[derive(Clone, Copy)]
struct Wish {
    ground: GroundAction,
    is_met: bool,
    /// Where its body was at first. A body that is only to be out of the way must leave this place.
    origin: Pose,
}

impl Batch {
    /// Whether an action may be part of one.
    pub(crate) fn admits(scene: &Scene, aim: Aim) -> bool {
        aim.destination().is_some() || aim.handled(scene) != aim.body()
    }

    /// Of several actions on one body, the last counts.
    pub(crate) fn new(scene: &Scene, state: &WorldState, actions: impl Iterator<Item = GroundAction>) -> Self {
        let mut wishes = vec![None; state.poses.len()];
        for (body, ground) in actions.filter_map(|ground| Some((ground.aim.handled(scene)?, ground))) {
            wishes[body] = Some(Wish { ground, is_met: false, origin: state.poses[body] });
        }
        let mut batch = Self { wishes, ..Self::default() };
        batch.update(scene, state, |_| true);
        batch
    }

    /// Judges anew the wishes that depend on a body which `has_moved`.
    pub(crate) fn update(&mut self, scene: &Scene, state: &WorldState, has_moved: impl Fn(usize) -> bool) {
        for (body, wish) in self.wishes.iter_mut().enumerate().filter_map(|(body, it)| Some((body, it.as_mut()?))) {
            let aim = wish.ground.aim;
            if has_moved(body) || matches!(aim.destination(), Some(Destination::Body(below)) if has_moved(below)) {
                wish.is_met = match aim {
                    Aim::Make(atom, value) => state.holds(scene, atom) == value,
                    _ => !state.is_held(body) && state.poses[body] != wish.origin,
                };
            }
        }
    }

    /// The action that brings a body to where it is wanted, even if it is there now.
    pub(crate) fn wish(&self, body: usize) -> Option<GroundAction> {
        Some(self.wishes.get(body)?.as_ref()?.ground)
    }

    /// The same, only if the body is not there yet.
    pub(crate) fn pending_for(&self, body: usize) -> Option<GroundAction> {
        Some(self.wishes.get(body)?.as_ref().filter(|wish| !wish.is_met)?.ground)
    }

    pub(crate) fn pending(&self) -> impl Iterator<Item = GroundAction> + Clone {
        self.wishes.iter().flatten().filter(|wish| !wish.is_met).map(|wish| wish.ground)
    }

    /// The actions whose bodies are where they are wanted.
    pub(crate) fn settled(&self) -> impl Iterator<Item = GroundAction> {
        self.wishes.iter().flatten().filter(|wish| wish.is_met).map(|wish| wish.ground)
    }
}
