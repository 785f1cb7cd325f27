//! Says in words why there is no plan.

use tampr_pddl::Relaxation;

use super::Manipulation;
use super::abstraction::Abstraction;
use crate::scene::Atom;
use crate::witness::{Cause, Destination, Task};

const CAUSES_LISTED: usize = 3;

impl Manipulation<'_> {
    /// Why no plan can exist, if the goal alone proves that.
    pub fn impossibility(&self) -> Option<String> {
        let ground = Abstraction::new(&self.pddl, &self.world, &self.initial, &[]).task;
        if Relaxation::new(&ground).plan(&ground.initial).is_some() {
            return None;
        }
        let bodies = &self.world.scene.bodies;
        let cause = self.world.scene.goal.literals().into_iter().find_map(|literal| match literal {
            (Atom::On { body, below }, true) if body == below => {
                Some(format!(": `{}` cannot be on itself", bodies[body].name))
            }
            (Atom::On { below, .. }, true) if !bodies[below].is_stackable => {
                Some(format!(": `{}` is not `stackable`", bodies[below].name))
            }
            _ => None,
        });
        Some(format!("the goal can never hold{}", cause.unwrap_or_default()))
    }

    /// The most frequent causes of failure so far, the commonest first.
    pub fn difficulties(&self) -> Vec<String> {
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let mut sentences = Vec::new();
        for sentence in failures.into_iter().map(|(&(task, cause), _)| self.sentence(task, cause)) {
            if sentences.len() < CAUSES_LISTED && !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        sentences
    }

    fn sentence(&self, task: Task, cause: Cause) -> String {
        let scene = self.world.scene;
        let (body, destination) = match task {
            Task::Put(body, destination) => (&scene.bodies[body].name, destination),
            Task::Hold(body) => (&scene.bodies[body].name, Destination::Aside),
            Task::Enter(region) | Task::Leave(region) => {
                let (side, name) =
                    (if task == Task::Enter(region) { "in" } else { "outside" }, &scene.regions[region].name);
                return match cause {
                    Cause::NoRoom => format!("no room was found for the robot {side} `{name}`"),
                    _ => format!("no route was found to a place {side} `{name}`"),
                };
            }
        };
        let place = match destination {
            Destination::Region(region) => format!("in `{}`", scene.regions[region].name),
            Destination::Body(below) => format!("on `{}`", scene.bodies[below].name),
            Destination::Aside => "out of the way".to_owned(),
        };
        match cause {
            Cause::NoGrasp => format!("no grasp of `{body}` was found that suits the gripper"),
            Cause::GraspsObstructed => format!("the gripper hit something at every grasp of `{body}` that was tried"),
            Cause::OutOfReach => format!("no grasp of `{body}` was found that the robot can reach"),
            Cause::NoApproach => format!("no path to `{body}` was found"),
            Cause::NoRoom => format!("no room was found for `{body}` {place}"),
            Cause::PlaceOutOfReach => format!("no place for `{body}` {place} was found that the robot can reach"),
            Cause::NoCarry => format!("no path was found to carry `{body}` to a place {place}"),
        }
    }
}
