//! The goal as the baselines see it: a list of parts, each of which one task can bring about.

use crate::scene::{Atom, Goal};
use crate::witness::{Destination, Task};

/// A part of the goal: atoms about one body, or about the robot, of which any will do.
pub(super) type Wish = Vec<Atom>;

/// There are none if the goal has a negation, or a choice between bodies.
pub(super) fn wishes(goal: &Goal) -> Option<Vec<Wish>> {
    match goal {
        Goal::Atom(atom) => Some(vec![vec![*atom]]),
        Goal::And(parts) => Some(parts.iter().map(wishes).collect::<Option<Vec<_>>>()?.concat()),
        Goal::Or(parts) => {
            let atom = |part: &Goal| if let Goal::Atom(atom) = part { Some(*atom) } else { None };
            let atoms: Wish = parts.iter().map(atom).collect::<Option<_>>()?;
            let subject = atoms.first()?.subject();
            atoms.iter().all(|atom| atom.subject() == subject).then(|| vec![atoms])
        }
        Goal::Not(_) => None,
    }
}

pub(super) fn task_for(atom: Atom) -> Option<Task> {
    Some(match atom {
        Atom::In { body, region } => Task::Put(body, Destination::Region(region)),
        Atom::On { body, below } => Task::Put(body, Destination::Body(below)),
        Atom::Holding { body } => Task::Hold(body),
        Atom::RobotIn { region } => Task::Enter(region),
        Atom::At { body, pose } => Task::Put(body, Destination::Pose(pose)),
        Atom::ToolAt { pose } => Task::Reach(pose),
        Atom::RobotAt { posture } => Task::Assume(posture),
        Atom::Fact(_) => return None,
    })
}
