//! Ground formulas over a scene, and the user's actions.

/// A ground condition, such as the goal. The default is true.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Formula {
    Atom(Atom),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

/// Something that is true or false in a state. Its fields are indices into the scene's lists, and a body is a movable one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Atom {
    /// One of the body's six axes, as [`Axis::NAMES`](crate::Axis::NAMES) numbers them, points up.
    Up {
        body: usize,
        axis: usize,
    },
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
    HeldAt {
        body: usize,
        pose: usize,
    },
    /// The body is held, and touches any other body.
    Touches {
        body: usize,
        other: usize,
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
    Closed {
        joint: usize,
    },
    Open {
        joint: usize,
    },
    /// A jointed body is nearer to this stop of its joint than to any other. Only operators use this and the next two.
    JointAt {
        joint: usize,
        stop: usize,
    },
    /// A body rests or leans on another, stackable or not.
    RestsOn {
        body: usize,
        below: usize,
    },
    /// A gripper is free.
    HandEmpty,
    /// One of the user's own.
    Fact(usize),
}

/// One of the user's actions, with its parameters bound.
#[derive(Clone, Debug)]
pub struct Rule {
    /// As a plan writes it.
    pub name: String,
    /// The name of its action, in lower case.
    pub action: String,
    /// The names that its parameters stand for.
    pub arguments: Vec<String>,
    /// What must hold before it.
    pub precondition: Formula,
    /// Each fact that it sets, to which value, and on what condition.
    pub effects: Vec<(usize, bool, Formula)>,
}

impl Default for Formula {
    fn default() -> Self {
        Self::constant(true)
    }
}

impl Formula {
    /// The formula that always has this value.
    pub fn constant(value: bool) -> Self {
        if value { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    /// The conjunction (`all`) or disjunction of `parts`, without the parts that are constant.
    pub fn junction(all: bool, mut parts: Vec<Self>) -> Self {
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

    /// Its opposite.
    #[must_use]
    pub fn negated(self) -> Self {
        [true, false]
            .into_iter()
            .find(|&value| self == Self::constant(value))
            .map_or_else(|| Self::Not(Box::new(self)), |value| Self::constant(!value))
    }

    /// Its value, given that of each atom.
    pub fn holds(&self, is_true: &impl Fn(Atom) -> bool) -> bool {
        match self {
            Self::Atom(atom) => is_true(*atom),
            Self::Not(inner) => !inner.holds(is_true),
            Self::And(parts) => parts.iter().all(|part| part.holds(is_true)),
            Self::Or(parts) => parts.iter().any(|part| part.holds(is_true)),
        }
    }

    /// Each mention of an atom, with the truth value that helps the goal there.
    pub fn literals(&self) -> Vec<(Atom, bool)> {
        match self {
            Self::Atom(atom) => vec![(*atom, true)],
            Self::Not(inner) => inner.literals().into_iter().map(|(atom, wanted)| (atom, !wanted)).collect(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::literals).collect(),
        }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        if let Self::And(parts) = self { parts.iter().flat_map(Self::conjuncts).collect() } else { vec![self] }
    }

    /// Those of the conjuncts that are atoms.
    pub fn required(&self) -> impl Iterator<Item = Atom> {
        self.conjuncts().into_iter().filter_map(|part| if let Self::Atom(atom) = part { Some(*atom) } else { None })
    }
}

impl Atom {
    /// Whether it says where the robot is.
    pub fn is_about_robot(self) -> bool {
        matches!(self, Self::RobotIn { .. } | Self::ToolAt { .. } | Self::RobotAt { .. })
    }

    /// Whether it says where a body is being held.
    pub fn is_about_load(self) -> bool {
        matches!(self, Self::HeldAt { .. } | Self::Touches { .. })
    }

    /// The body that the atom is mainly about.
    pub fn subject(self) -> Option<usize> {
        match self {
            Self::In { body, .. }
            | Self::On { body, .. }
            | Self::At { body, .. }
            | Self::Up { body, .. }
            | Self::HeldAt { body, .. }
            | Self::Touches { body, .. }
            | Self::Holding { body } => Some(body),
            _ => None,
        }
    }
}
