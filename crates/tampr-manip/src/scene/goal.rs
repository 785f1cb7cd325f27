//! Ground formulas over a scene, and the user's actions.

use super::Scene;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Goal {
    Atom(Atom),
    Not(Box<Goal>),
    And(Vec<Goal>),
    Or(Vec<Goal>),
}

/// Its fields are indices into the scene's lists. A body is a movable one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Atom {
    In {
        body: usize,
        region: usize,
    },
    On {
        body: usize,
        below: usize,
    },
    At {
        body: usize,
        pose: usize,
    },
    Holding {
        body: usize,
    },
    RobotIn {
        region: usize,
    },
    ToolAt {
        pose: usize,
    },
    RobotAt {
        posture: usize,
    },
    /// One of the user's own.
    Fact(usize),
}

/// One of the user's actions, with its parameters bound.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// As a plan writes it.
    pub(crate) name: String,
    pub(crate) precondition: Goal,
    /// Each fact that it sets, to which value, and on what condition.
    pub(crate) effects: Vec<(usize, bool, Goal)>,
}

impl Goal {
    pub(crate) fn constant(value: bool) -> Self {
        if value { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    /// The conjunction (`all`) or disjunction of `parts`, without the parts that are constant.
    pub(crate) fn junction(all: bool, mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::constant(all));
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) if parts.contains(&Self::constant(!all)) => Self::constant(!all),
            Err(parts) => {
                if all {
                    Self::And(parts)
                } else {
                    Self::Or(parts)
                }
            }
        }
    }

    pub(crate) fn negated(self) -> Self {
        [true, false]
            .into_iter()
            .find(|&value| self == Self::constant(value))
            .map_or_else(|| Self::Not(Box::new(self)), |value| Self::constant(!value))
    }

    pub(crate) fn holds(&self, is_true: &impl Fn(Atom) -> bool) -> bool {
        match self {
            Self::Atom(atom) => is_true(*atom),
            Self::Not(inner) => !inner.holds(is_true),
            Self::And(parts) => parts.iter().all(|part| part.holds(is_true)),
            Self::Or(parts) => parts.iter().any(|part| part.holds(is_true)),
        }
    }

    /// Each mention of an atom, with the truth value that helps the goal there.
    pub(crate) fn literals(&self) -> Vec<(Atom, bool)> {
        match self {
            Self::Atom(atom) => vec![(*atom, true)],
            Self::Not(inner) => inner.literals().into_iter().map(|(atom, wanted)| (atom, !wanted)).collect(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::literals).collect(),
        }
    }

    /// The parts that must all hold.
    pub(crate) fn conjuncts(&self) -> Vec<&Self> {
        if let Self::And(parts) = self { parts.iter().flat_map(Self::conjuncts).collect() } else { vec![self] }
    }

    /// Those of the conjuncts that are atoms.
    pub(crate) fn required(&self) -> impl Iterator<Item = Atom> {
        self.conjuncts().into_iter().filter_map(|part| if let Self::Atom(atom) = part { Some(*atom) } else { None })
    }

    /// The formula as a scene would write it.
    pub(crate) fn text(&self, scene: &Scene) -> String {
        let list = |parts: &[Self]| parts.iter().map(|part| format!(" {}", part.text(scene))).collect::<String>();
        let Scene { bodies, regions, poses, postures, facts, .. } = scene;
        match *self {
            Self::Atom(Atom::In { body, region }) => format!("(in {} {})", bodies[body].name, regions[region].name),
            Self::Atom(Atom::On { body, below }) => format!("(on {} {})", bodies[body].name, bodies[below].name),
            Self::Atom(Atom::At { body, pose }) => format!("(at {} {})", bodies[body].name, poses[pose].0),
            Self::Atom(Atom::Holding { body }) => format!("(holding {})", bodies[body].name),
            Self::Atom(Atom::RobotIn { region }) => format!("(robot-in {})", regions[region].name),
            Self::Atom(Atom::ToolAt { pose }) => format!("(tool-at {})", poses[pose].0),
            Self::Atom(Atom::RobotAt { posture }) => format!("(robot-at {})", postures[posture].0),
            Self::Atom(Atom::Fact(fact)) => facts[fact].clone(),
            Self::Not(ref inner) => format!("(not {})", inner.text(scene)),
            Self::And(ref parts) => format!("(and{})", list(parts)),
            Self::Or(ref parts) => format!("(or{})", list(parts)),
        }
    }
}

impl Atom {
    /// The body that the atom is mainly about.
    pub(crate) fn subject(self) -> Option<usize> {
        match self {
            Self::In { body, .. } | Self::On { body, .. } | Self::At { body, .. } | Self::Holding { body } => {
                Some(body)
            }
            _ => None,
        }
    }
}
