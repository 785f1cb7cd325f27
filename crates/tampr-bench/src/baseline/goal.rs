//! The goal as the baselines see it: a list of parts, each of which one action can bring about.

use tampr_actions::Aim;
use tampr_scene::{Atom, Formula};

/// A part of the goal: atoms about one body, or about the robot, of which any will do.
pub(super) type Wish = Vec<Atom>;

/// There are none if the goal has a negation, or a choice between bodies.
pub(super) fn wishes(goal: &Formula) -> Option<Vec<Wish>> {
    match goal {
        Formula::Atom(atom) => Some(vec![vec![*atom]]),
        Formula::And(parts) => Some(parts.iter().map(wishes).collect::<Option<Vec<_>>>()?.concat()),
        Formula::Or(parts) => {
            let atom = |part: &Formula| if let Formula::Atom(atom) = part { Some(*atom) } else { None };
            let atoms: Wish = parts.iter().map(atom).collect::<Option<_>>()?;
            let subject = atoms.first()?.subject();
            atoms.iter().all(|atom| atom.subject() == subject).then(|| vec![atoms])
        }
        Formula::Not(_) => None,
    }
}

pub(super) fn aim_for(atom: Atom) -> Option<Aim> {
    (!matches!(atom, Atom::Fact(_))).then_some(Aim::Make(atom, true))
}
