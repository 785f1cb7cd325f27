//! The goal formula.

use tampr_pddl::{Error, sexpr::Sexpr};

use crate::fault::unknown;
use crate::{Body, Region};

#[derive(Clone, Debug)]
pub(crate) enum Goal {
    Atom(Atom),
    Not(Box<Goal>),
    And(Vec<Goal>),
    Or(Vec<Goal>),
}

/// Its fields are indices of movable bodies and of regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atom {
    In { body: usize, region: usize },
    On { body: usize, below: usize },
    Holding { body: usize },
    RobotIn { region: usize },
}

/// What a goal may speak of.
pub(super) struct Vocabulary<'a> {
    pub(super) movable: &'a [Body],
    pub(super) fixed: &'a [Body],
    pub(super) regions: &'a [Region],
    pub(super) is_mobile: bool,
}

impl Goal {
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

    /// The formula as a scene would write it.
    pub(crate) fn text(&self, bodies: &[Body], regions: &[Region]) -> String {
        let list =
            |parts: &[Self]| parts.iter().map(|part| format!(" {}", part.text(bodies, regions))).collect::<String>();
        match self {
            Self::Atom(Atom::In { body, region }) => format!("(in {} {})", bodies[*body].name, regions[*region].name),
            Self::Atom(Atom::On { body, below }) => format!("(on {} {})", bodies[*body].name, bodies[*below].name),
            Self::Atom(Atom::Holding { body }) => format!("(holding {})", bodies[*body].name),
            Self::Atom(Atom::RobotIn { region }) => format!("(robot-in {})", regions[*region].name),
            Self::Not(inner) => format!("(not {})", inner.text(bodies, regions)),
            Self::And(parts) => format!("(and{})", list(parts)),
            Self::Or(parts) => format!("(or{})", list(parts)),
        }
    }
}

impl Atom {
    /// The body that the atom is mainly about.
    pub(crate) fn subject(self) -> Option<usize> {
        match self {
            Self::In { body, .. } | Self::On { body, .. } | Self::Holding { body } => Some(body),
            Self::RobotIn { .. } => None,
        }
    }
}

impl Vocabulary<'_> {
    /// Keywords may be in any letter case. Names must match exactly.
    pub(super) fn parse(&self, text: &str) -> Result<Goal, Error> {
        self.formula(&Sexpr::read(text)?)
    }

    fn formula(&self, item: &Sexpr) -> Result<Goal, Error> {
        let (head, arguments) = item.call()?;
        let parts = || arguments.iter().map(|part| self.formula(part)).collect::<Result<_, _>>();
        Ok(match head.as_str() {
            "and" => Goal::And(parts()?),
            "or" => Goal::Or(parts()?),
            "not" => Goal::Not(Box::new(self.formula(&item.arguments::<1>()?[0])?)),
            "in" => {
                let [body, region] = item.arguments()?;
                Goal::Atom(Atom::In { body: self.body(body)?, region: self.region(region)? })
            }
            "on" => {
                let [body, below] = item.arguments()?;
                Goal::Atom(Atom::On { body: self.body(body)?, below: self.body(below)? })
            }
            "holding" => Goal::Atom(Atom::Holding { body: self.body(&item.arguments::<1>()?[0])? }),
            "robot-in" if !self.is_mobile => return Err(item.error("`robot-in` needs a robot with a mobile `base`")),
            "robot-in" => Goal::Atom(Atom::RobotIn { region: self.region(&item.arguments::<1>()?[0])? }),
            _ => {
                return Err(item.error(unknown(
                    "predicate",
                    &head,
                    ["and", "or", "not", "in", "on", "holding", "robot-in"],
                )));
            }
        })
    }

    fn body(&self, item: &Sexpr) -> Result<usize, Error> {
        self.find(item, "movable body", self.movable.iter().map(|body| body.name.as_str()))
    }

    fn region(&self, item: &Sexpr) -> Result<usize, Error> {
        self.find(item, "region", self.regions.iter().map(|region| region.name.as_str()))
    }

    fn find<'n>(&self, item: &Sexpr, kind: &str, names: impl Iterator<Item = &'n str> + Clone) -> Result<usize, Error> {
        let name = item.word()?;
        let is_among = |bodies: &[Body]| bodies.iter().any(|body| body.name == name);
        names.clone().position(|candidate| candidate == name).ok_or_else(|| {
            let actual = match () {
                () if is_among(self.fixed) => "fixed body",
                () if is_among(self.movable) => "movable body",
                () if self.regions.iter().any(|region| region.name == name) => "region",
                () => return item.error(unknown(kind, name, names)),
            };
            item.error(format!("`{name}` is a {actual}, but a {kind} is needed here"))
        })
    }
}
