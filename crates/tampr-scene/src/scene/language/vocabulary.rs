//! What a scene's PDDL may speak of without declaring it: the scene's things, and the predicates that geometry decides.

use tampr_pddl::embedded::{BuiltIn, Host, Reader};
use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Error, Fact};

use crate::Axis;
use crate::fault::{Fault, unknown};
use crate::scene::{Atom, Formula, SceneBuilder};

/// A built-in predicate's name, the sort of each argument, and its atom given their indices.
type Predicate = (&'static str, &'static [Sort], fn([usize; 2]) -> Atom);

const PREDICATES: [Predicate; 12] = [
    ("in", &[Sort::Body, Sort::Region], |[body, region]| Atom::In { body, region }),
    ("on", &[Sort::Body, Sort::Body], |[body, below]| Atom::On { body, below }),
    ("at", &[Sort::Body, Sort::Pose], |[body, pose]| Atom::At { body, pose }),
    ("holding", &[Sort::Body], |[body, _]| Atom::Holding { body }),
    ("robot-in", &[Sort::Region], |[region, _]| Atom::RobotIn { region }),
    ("tool-at", &[Sort::Pose], |[pose, _]| Atom::ToolAt { pose }),
    ("robot-at", &[Sort::Posture], |[posture, _]| Atom::RobotAt { posture }),
    ("closed", &[Sort::Jointed], |[joint, _]| Atom::Closed { joint }),
    ("open", &[Sort::Jointed], |[joint, _]| Atom::Open { joint }),
    ("up", &[Sort::Body, Sort::Axis], |[body, axis]| Atom::Up { body, axis }),
    ("held-at", &[Sort::Body, Sort::Pose], |[body, pose]| Atom::HeldAt { body, pose }),
    ("touches", &[Sort::Body, Sort::Solid], |[body, other]| Atom::Touches { body, other }),
];
/// Users' domains had predicates with these names before they were built in, so a user's own takes precedence.
const UNRESERVED: [&str; 5] = ["closed", "open", "up", "held-at", "touches"];

pub(super) struct Vocabulary<'a> {
    is_mobile: bool,
    built_ins: [BuiltIn; PREDICATES.len()],
    /// In the order of the reader's objects. A domain's own constants come after these.
    things: Vec<Thing<'a>>,
    /// The index in the model of the first movable, fixed and jointed body.
    firsts: [usize; 3],
}

struct Thing<'a> {
    name: &'a str,
    sort: Sort,
    /// Among the scene's things of that sort.
    index: usize,
    tags: &'a [String],
}

/// What a name stands for. The first six are types, too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Body,
    Fixed,
    Jointed,
    Region,
    Pose,
    Posture,
    Axis,
    /// A body of any of the first three sorts.
    Solid,
}

impl Sort {
    const TYPES: [&str; 6] = ["body", "fixed", "jointed", "region", "pose", "posture"];

    fn description(self) -> &'static str {
        ["movable body", "fixed body", "jointed body", "region", "pose", "posture", "direction such as `+z`", "body"]
            [self as usize]
    }
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new<S>(scene: &'a SceneBuilder<S>, is_mobile: bool) -> Self {
        let mut things = Vec::new();
        let mut add = |sort, named: &mut dyn Iterator<Item = (&'a str, &'a [String])>| {
            things.extend(named.enumerate().map(|(index, (name, tags))| Thing { name, sort, index, tags }));
        };
        add(Sort::Body, &mut scene.movable.iter().map(|body| (body.name(), &*body.tags)));
        add(Sort::Fixed, &mut scene.fixed.iter().map(|body| (body.name(), &*body.tags)));
        add(Sort::Jointed, &mut scene.jointed.iter().map(|(body, _)| (body.name(), &*body.tags)));
        add(Sort::Region, &mut scene.regions.iter().map(|region| (&*region.name, &*region.tags)));
        add(Sort::Pose, &mut scene.poses.iter().map(|(name, _)| (&**name, &[][..])));
        add(Sort::Posture, &mut scene.postures.iter().map(|(name, _)| (&**name, &[][..])));
        // An axis is a thing only if it is named, so that a quantifier over all objects meets no others.
        let texts = || scene.goal.iter().chain(&scene.domain);
        let words = || texts().flat_map(|text| text.split(|c: char| c.is_whitespace() || c == '(' || c == ')'));
        for (index, name) in Axis::NAMES.into_iter().enumerate() {
            if words().any(|word| word == name) && things.iter().all(|thing| thing.name != name) {
                things.push(Thing { name, sort: Sort::Axis, index, tags: &[] });
            }
        }
        let firsts = [0, scene.movable.len() + scene.jointed.len(), scene.movable.len()];
        let built_ins = PREDICATES.map(|(name, sorts, _)| BuiltIn {
            name,
            arity: sorts.len(),
            is_reserved: !UNRESERVED.contains(&name),
        });
        Self { is_mobile, built_ins, things, firsts }
    }

    /// A reader that knows the scene's things, each with its sort and its tags as types.
    pub(super) fn reader(&self) -> Result<Reader<'_>, Fault> {
        let mut reader = Reader::new(self);
        Sort::TYPES.iter().try_for_each(|name| reader.add_type(name).map(drop)).map_err(Fault::new)?;
        for &Thing { name, sort, index, tags } in &self.things {
            let kind = *Sort::TYPES.get(sort as usize).unwrap_or(&"object");
            let table = if sort == Sort::Body { "movable" } else { kind };
            let added = reader.add_object(name, tags.iter().map(String::as_str).chain([kind]));
            added.map_err(|cause| Fault::new(cause).under("tags").about(name).under(index).under(table))?;
        }
        Ok(reader)
    }

    /// What a fact means, if its predicate is built in. It is false where a variable stands for the wrong sort of thing.
    pub(super) fn built_in(&self, fact: &Fact) -> Option<Formula> {
        let (_, sorts, atom) = PREDICATES.get(fact.predicate)?;
        let mut indices = [0; 2];
        for ((index, &object), &sort) in indices.iter_mut().zip(&fact.arguments).zip(*sorts) {
            match self.things.get(object).and_then(|thing| self.index_as(thing, sort)) {
                Some(found) => *index = found,
                None => return Some(Formula::constant(false)),
            }
        }
        Some(Formula::Atom(atom(indices)))
    }

    /// A thing's index among those of a sort, if it is one of them.
    fn index_as(&self, thing: &Thing, sort: Sort) -> Option<usize> {
        match sort {
            Sort::Solid => Some(self.firsts.get(thing.sort as usize)? + thing.index),
            _ => (thing.sort == sort).then_some(thing.index),
        }
    }
}

impl Host for Vocabulary<'_> {
    fn built_ins(&self) -> &[BuiltIn] {
        &self.built_ins
    }

    fn check_atom(&self, predicate: usize, atom: &Sexpr, object: &dyn Fn(&str) -> Option<usize>) -> Result<(), Error> {
        let ((name, sorts, _), (_, arguments)) = (PREDICATES[predicate], atom.call()?);
        if name == "robot-in" && !self.is_mobile {
            return Err(atom.error("`robot-in` needs a robot with a mobile `base`"));
        }
        // The reader itself reports a wrong number of arguments, and checks variables.
        for (argument, &sort) in arguments.iter().zip(sorts).filter(|_| arguments.len() == sorts.len()) {
            let (name, needed) = (argument.word()?, sort.description());
            let message = match object(name).map(|object| self.things.get(object)) {
                Some(found) if found.and_then(|thing| self.index_as(thing, sort)).is_none() => {
                    let found = found.map_or("plain object", |thing| thing.sort.description());
                    format!("`{name}` is a {found}, but a {needed} is needed here")
                }
                None if sort == Sort::Axis && !name.starts_with('?') => {
                    format!("`{name}` is not an axis; write one of `{}`", Axis::NAMES.join("`, `"))
                }
                None if !name.starts_with('?') => unknown(
                    needed,
                    name,
                    self.things.iter().filter(|it| self.index_as(it, sort).is_some()).map(|it| it.name),
                ),
                _ => continue,
            };
            return Err(argument.error(message));
        }
        Ok(())
    }

    fn unknown(&self, noun: &str, name: &str, known: &mut dyn Iterator<Item = &str>) -> String {
        unknown(if noun == "type" { "type or tag" } else { noun }, name, known)
    }
}
