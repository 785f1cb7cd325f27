//! The PDDL that a scene holds: its goal, its facts and its own domain. All of it is ground as it is read, since a
//! scene's names are case-sensitive, and since its things may each have several types.

mod domain;
mod formula;

use std::collections::{BTreeMap, HashMap, HashSet};

use tampr_pddl::{Error, sexpr::Sexpr};

use crate::fault::unknown;

/// How many atoms and bindings may be looked at in all.
const MAX_EXPANSION: usize = 2_000_000;

/// What a name stands for. Each is a type, too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Body,
    Fixed,
    Region,
    Pose,
    Posture,
    Other,
}

struct Object {
    name: String,
    sort: Sort,
    /// Among the scene's things of that sort.
    index: usize,
    types: Vec<String>,
}

/// Variables, and the objects that they stand for.
type Bindings<'t> = Vec<(&'t str, usize)>;

/// What formulas may speak of.
pub(super) struct Vocabulary {
    is_mobile: bool,
    objects: Vec<Object>,
    numbers: HashMap<String, usize>,
    /// Each type's parents, besides `object`.
    types: BTreeMap<String, Vec<String>>,
    /// The user's predicates, with the type of each argument.
    predicates: BTreeMap<String, Vec<String>>,
    /// Those that some action changes.
    fluents: HashSet<String>,
    /// The user's facts that are true at the start, and those that can change, by their text.
    initial: HashSet<String>,
    facts: HashMap<String, usize>,
    expansion: usize,
}

impl Sort {
    const ALL: [Self; 6] = [Self::Body, Self::Fixed, Self::Region, Self::Pose, Self::Posture, Self::Other];

    fn type_name(self) -> &'static str {
        ["body", "fixed", "region", "pose", "posture", "object"][self as usize]
    }

    fn description(self) -> &'static str {
        ["movable body", "fixed body", "region", "pose", "posture", "plain object"][self as usize]
    }
}

impl Vocabulary {
    pub(super) fn new(is_mobile: bool) -> Self {
        let types = Sort::ALL.map(|sort| (sort.type_name().to_owned(), Vec::new())).into();
        let (objects, numbers, predicates, fluents, initial, facts) = Default::default();
        Self { is_mobile, objects, numbers, types, predicates, fluents, initial, facts, expansion: 0 }
    }

    /// Adds a thing, or more types to one that has this name already.
    pub(super) fn add(&mut self, name: &str, sort: Sort, index: usize, tags: &[String]) {
        let number = *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.objects.push(Object { name: name.to_owned(), sort, index, types: Vec::new() });
            self.objects.len() - 1
        });
        for tag in tags.iter().map(|tag| tag.to_lowercase()) {
            self.types.entry(tag.clone()).or_default();
            self.objects[number].types.push(tag);
        }
    }

    /// The text of each fact that can change, and whether it is true at the start.
    pub(super) fn into_facts(self) -> Vec<(String, bool)> {
        let mut facts: Vec<(String, usize)> = self.facts.into_iter().collect();
        facts.sort_by_key(|&(_, number)| number);
        facts.into_iter().map(|(text, _)| (text.clone(), self.initial.contains(&text))).collect()
    }

    fn has_type(&self, object: usize, wanted: &str) -> bool {
        let object = &self.objects[object];
        let mut kinds: Vec<&str> =
            object.types.iter().map(String::as_str).chain([object.sort.type_name(), "object"]).collect();
        let mut next = 0;
        while let Some(&kind) = kinds.get(next).filter(|&&kind| kind != wanted) {
            for parent in &self.types[kind] {
                if !kinds.contains(&parent.as_str()) {
                    kinds.push(parent);
                }
            }
            next += 1;
        }
        next < kinds.len()
    }

    /// The names of a list such as `a b - cup c`, each with its type.
    fn typed_list<'s, 't>(items: &'s [Sexpr<'t>]) -> Result<Vec<(&'t str, Option<&'s Sexpr<'t>>)>, Error> {
        let (mut names, mut typed, mut items) = (Vec::new(), 0, items.iter());
        while let Some(item) = items.next() {
            match item.word()? {
                "-" => {
                    let kind = items.next().ok_or_else(|| item.error("a type must follow `-`"))?;
                    names[typed..].iter_mut().for_each(|(_, known)| *known = Some(kind));
                    typed = names.len();
                }
                name => names.push((name, None)),
            }
        }
        Ok(names)
    }

    /// Like `typed_list`, for types that must be known.
    fn declarations<'t>(&self, items: &[Sexpr<'t>]) -> Result<Vec<(&'t str, String)>, Error> {
        let known = |item: &Sexpr| match item.word()?.to_lowercase() {
            kind if self.types.contains_key(&kind) => Ok(kind),
            kind => Err(item.error(unknown("type or tag", &kind, self.types.keys().map(String::as_str)))),
        };
        Self::typed_list(items)?
            .into_iter()
            .map(|(name, kind)| Ok((name, kind.map_or(Ok("object".to_owned()), known)?)))
            .collect()
    }

    /// Calls `visit` with each way to bind the variables of a list, after those that are bound already.
    fn bind<'t>(
        &mut self,
        list: &Sexpr<'t>,
        bindings: &mut Bindings<'t>,
        visit: &mut dyn FnMut(&mut Self, &mut Bindings<'t>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let variables = self.declarations(list.list()?)?;
        if let Some((name, _)) = variables.iter().find(|(name, _)| !name.starts_with('?')) {
            return Err(list.error(format!("the variable `{name}` must start with `?`")));
        }
        let members = |(_, kind): &(&str, String)| {
            (0..self.objects.len()).filter(|&object| self.has_type(object, kind)).collect()
        };
        let members: Vec<Vec<usize>> = variables.iter().map(members).collect();
        let count = members.iter().fold(1, |count: usize, objects| count.saturating_mul(objects.len()));
        self.spend(list, count.saturating_add(variables.len() * self.objects.len() / 16))?;
        for mut number in 0..count {
            for ((name, _), objects) in variables.iter().zip(&members) {
                bindings.push((name, objects[number % objects.len()]));
                number /= objects.len();
            }
            visit(self, bindings)?;
            bindings.truncate(bindings.len() - variables.len());
        }
        Ok(())
    }

    fn spend(&mut self, item: &Sexpr, work: usize) -> Result<(), Error> {
        self.expansion = self.expansion.saturating_add(work);
        if self.expansion > MAX_EXPANSION {
            return Err(item.error(format!(
                "this expands past the limit of {MAX_EXPANSION} atoms and bindings; give the variables narrower types"
            )));
        }
        Ok(())
    }
}
