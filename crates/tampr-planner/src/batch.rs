//! A *batch* is a run of a skeleton that only moves bodies and joints. Nothing but its end matters to the rest of the
//! skeleton, so geometry may choose the order.

use tampr_actions::{Aim, CollisionWorld, GroundAction};
use tampr_plan::WorldState;
use tampr_robot::math::Pose;
use tampr_scene::{Atom, Scene};

/// Where each movable or jointed body is wanted at the end of a batch.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    wishes: Vec<Option<Wish>>,
    /// How many moves had been made when it began.
    pub(crate) began: usize,
    /// Whether the skeleton moves nothing after it.
    pub(crate) is_last: bool,
}

#[derive(Clone)]
struct Wish {
    ground: GroundAction,
    /// What else must hold of its body then.
    also: Vec<Atom>,
    is_met: bool,
    /// Where its body was at first. A body that is only to be out of the way must leave this place.
    origin: Pose,
}

impl Batch {
    /// Whether an action may be part of one.
    pub(crate) fn admits(scene: &Scene, aim: Aim) -> bool {
        aim.destination().is_some() || aim.handled(scene) != aim.body()
    }

    /// Of several actions on one body, the last counts, with the way up that an earlier one gave it.
    pub(crate) fn new(world: &CollisionWorld, state: &WorldState, actions: impl Iterator<Item = GroundAction>) -> Self {
        let (scene, mut wishes) = (world.scene, vec![None::<Wish>; state.poses.len()]);
        let is_way = |atom: &Atom| matches!(atom, Atom::Up { .. });
        for (body, ground) in actions.filter_map(|ground| Some((ground.aim.handled(scene)?, ground))) {
            let mut also = world.companions(ground.aim).to_vec();
            let names_way =
                matches!(ground.aim, Aim::Make(Atom::Up { .. } | Atom::At { .. }, _)) || also.iter().any(is_way);
            if let Some(earlier) = wishes[body].take().filter(|_| !names_way) {
                also.extend(earlier.ground.aim.delivered().into_iter().chain(earlier.also).find(is_way));
            }
            wishes[body] = Some(Wish { ground, also, is_met: false, origin: state.poses[body] });
        }
        let mut batch = Self { wishes, ..Self::default() };
        batch.update(scene, state, |_| true);
        batch
    }

    /// Judges anew the wishes that depend on a body which `has_moved`.
    pub(crate) fn update(&mut self, scene: &Scene, state: &WorldState, has_moved: impl Fn(usize) -> bool) {
        for (body, wish) in self.wishes.iter_mut().enumerate().filter_map(|(body, it)| Some((body, it.as_mut()?))) {
            let aim = wish.ground.aim;
            let has_lost_support = |atom| matches!(atom, Atom::On { below, .. } if has_moved(below));
            if has_moved(body) || aim.delivered().into_iter().chain(wish.also.iter().copied()).any(has_lost_support) {
                wish.is_met = match aim {
                    Aim::Make(atom, value) => state.holds(scene, atom) == value,
                    _ => !state.is_held(body) && state.poses[body] != wish.origin,
                } && wish.also.iter().all(|&atom| state.holds(scene, atom));
            }
        }
    }

    /// The action that brings a body to where it is wanted, even if it is there now.
    pub(crate) fn wish(&self, body: usize) -> Option<GroundAction> {
        Some(self.wishes.get(body)?.as_ref()?.ground)
    }

    /// What else must hold of an action's body once that is put down, if the action is one of the batch.
    pub(crate) fn also(&self, aim: Aim) -> Option<&[Atom]> {
        Some(&self.wishes.get(aim.body()?)?.as_ref().filter(|wish| wish.ground.aim == aim)?.also)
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
