//! Navigation among movable obstacles, for problems in which one move opens each way on.
//!
//! Plan a route that may cross movable bodies at a price. Move the first that it crosses, touching no other, and go on
//! from there. If that fails, ban the body and look for another route.

use super::toolkit::{Constraints, Progress, Toolkit};
use tampr_actions::{Aim, Destination};
use tampr_scene::{Atom, Formula};

/// The region to drive to, if that is the whole goal.
pub(super) fn destination(goal: &Formula) -> Option<usize> {
    match goal.literals()[..] {
        [(Atom::RobotIn { region }, true)] => Some(region),
        _ => None,
    }
}

pub(super) fn navigate(toolkit: &mut Toolkit, progress: Progress, region: usize) -> Option<Progress> {
    let all = Vec::from_iter(0..toolkit.scene.movable_count);
    // A body that has moved is solid from then on. So if its move joined nothing, the next route fails and bans it.
    let mut banned = progress.moved.clone();
    while !(toolkit.is_halted)() {
        let avoiding = Constraints { solid: &banned, ..Constraints::default() };
        let route = toolkit.find(&progress.snapshot, Aim::Make(Atom::RobotIn { region }, true), None, avoiding)?;
        let Some(first) = route.blockers().next() else { return toolkit.carry_out(progress, route) };

        let opening = Constraints { solid: &all, reserved: std::slice::from_ref(&route), ..Constraints::default() };
        for _ in 0..toolkit.sampler.effort {
            let motion = toolkit.find(&progress.snapshot, Aim::put(first, Destination::Aside), None, opening);
            let opened = motion.and_then(|motion| toolkit.carry_out(progress.clone(), motion));
            if let Some(arrived) = opened.and_then(|opened| navigate(toolkit, opened, region)) {
                return Some(arrived);
            }
        }
        banned.push(first);
    }
    None
}
