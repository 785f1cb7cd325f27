//! Reads [embedded](crate::embedded) PDDL, with the same parser as files.

use rustc_hash::FxHashSet;

use super::domain::MAX_TYPES;
use super::formula::Scope;
use super::names::Names;
use super::{definition, is_keyword};
use crate::sexpr::Sexpr;
use crate::{Domain, Error, Fact, Formula, Object};

/// Reads the texts of a host. Declare the types and objects first, then read the domain, and then facts and conditions.
pub struct Reader<'h> {
    domain: Domain,
    names: Names<'h>,
    pub(crate) initial: FxHashSet<Fact>,
    /// For each action: where it starts in the domain's text, and where its parameters do.
    pub(crate) places: Vec<[usize; 2]>,
}

/// What a reader needs to know of the program that its texts are embedded in.
pub trait Host {
    /// The predicates that the host decides. They are the first of the domain's predicates, in this order.
    fn built_ins(&self) -> &[BuiltIn];

    /// Refuses an atom of a built-in predicate, as it is written, if that can have no meaning. `object` looks up a name.
    fn check_atom(&self, predicate: usize, atom: &Sexpr, object: &dyn Fn(&str) -> Option<usize>) -> Result<(), Error>;

    /// Says that `name` is none of the `known` names. The `noun` is `type`, `predicate`, `object` or `variable`.
    fn unknown(&self, noun: &str, name: &str, known: &mut dyn Iterator<Item = &str>) -> String;
}

/// A predicate that a host decides. Its arguments may be of any type.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its name, in lower case.
    pub name: &'static str,
    /// How many arguments it takes.
    pub arity: usize,
    /// Whether no domain may declare this name. Otherwise a predicate or a type with the name takes precedence.
    pub is_reserved: bool,
}

impl<'h> Reader<'h> {
    /// A reader that knows only the host's built-in predicates.
    pub fn new(host: &'h dyn Host) -> Self {
        let mut domain = Domain::default();
        for built_in in host.built_ins() {
            domain.add_predicate(built_in.name, &vec![Domain::OBJECT; built_in.arity]);
        }
        let mut names = Names { host: Some(host), ..Names::new(&domain) };
        names.predicates.retain(|_, &mut predicate| host.built_ins()[predicate].is_reserved);
        Self { domain, names, initial: FxHashSet::default(), places: Vec::new() }
    }

    /// Declares a type, unless it is declared already. The error is the cause.
    pub fn add_type(&mut self, name: &str) -> Result<usize, String> {
        let kind = self.domain.types.declare(&name.to_lowercase());
        self.check_type_count().map(|()| kind)
    }

    /// Declares an object that has all of these types. Objects are numbered in this order. The error is the cause.
    pub fn add_object<'t>(&mut self, name: &str, types: impl IntoIterator<Item = &'t str>) -> Result<(), String> {
        let kinds = types.into_iter().map(|name| self.add_type(name)).collect::<Result<_, _>>()?;
        self.names.add_types(&mut self.domain, name.to_owned(), kinds);
        self.check_type_count()
    }

    /// Reads a domain's types, constants, predicates and actions.
    pub fn read_domain(&mut self, text: &str) -> Result<(), Error> {
        let root = definition(text)?;
        self.domain.read(&root, &mut self.names)?;
        for action in root.list()?.iter().filter(|section| section.starts_with(":action")) {
            let parameters = action.list()?.iter().skip_while(|item| !item.is(":parameters")).nth(1);
            self.places.push([action, parameters.unwrap_or(action)].map(Sexpr::offset));
        }
        Ok(())
    }

    /// Reads an atom of one of the domain's own predicates, and makes it true at the start.
    pub fn read_fact(&mut self, text: &str) -> Result<(), Error> {
        let fact = self.scope().basic_atom(&Sexpr::read(text)?)?.bind(&[]);
        self.initial.insert(fact);
        Ok(())
    }

    /// Reads a condition that has no free variables, such as a goal.
    pub fn read_condition(&self, text: &str) -> Result<Formula, Error> {
        self.scope().formula(&Sexpr::read(text)?)
    }

    /// All that has been declared. Its `constants` are the objects.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// Whether a fact was read as true at the start.
    pub fn is_initial(&self, fact: &Fact) -> bool {
        self.initial.contains(fact)
    }

    /// An error that points at one of the domain's actions.
    pub fn action_error(&self, action: usize, message: String) -> Error {
        Error { message, offset: self.places[action][0] }
    }

    pub(crate) fn is_built_in(&self, predicate: usize) -> bool {
        self.names.host_of(predicate).is_some()
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(&self.domain, &self.names, &self.domain.constants, Vec::new())
    }

    fn check_type_count(&self) -> Result<(), String> {
        if self.domain.types.len() > MAX_TYPES {
            return Err(format!("there are more types and combinations of them than the limit of {MAX_TYPES}"));
        }
        Ok(())
    }
}

/// What the parser asks about the host. Without one, nothing is built in.
impl Names<'_> {
    /// The host, if this predicate is one that it decides.
    pub(super) fn host_of(&self, predicate: usize) -> Option<&dyn Host> {
        self.host.filter(|host| predicate < host.built_ins().len())
    }

    pub(super) fn built_in(&self, name: &str) -> Option<usize> {
        self.host?.built_ins().iter().position(|built_in| built_in.name == name)
    }

    /// The type that an atom with this name tests for, if the name is no predicate's.
    pub(super) fn tested_type(&self, domain: &Domain, name: &str) -> Option<usize> {
        self.host.filter(|_| !self.predicates.contains_key(name)).and_then(|_| domain.type_named(name))
    }

    /// Refuses the declaration of a predicate whose name is taken.
    pub(super) fn check_not_reserved(&self, declaration: &Sexpr) -> Result<(), Error> {
        let Some(host) = self.host else { return Ok(()) };
        let (name, _) = declaration.call()?;
        if is_keyword(&name) || name == "=" || host.built_ins().iter().any(|it| it.is_reserved && it.name == name) {
            return Err(declaration.error(format!("`{name}` is built in, and needs no declaration")));
        }
        Ok(())
    }

    /// Declares an object with all of these types, or gives them to the object that has this name already.
    pub(super) fn add_types(&mut self, domain: &mut Domain, name: String, mut kinds: Vec<usize>) {
        let index = *self.objects.entry(name.clone()).or_insert(domain.constants.len());
        match domain.constants.get_mut(index) {
            Some(known) => {
                kinds.push(known.kind);
                known.kind = domain.types.intersection(kinds);
            }
            None => domain.constants.push(Object { name, kind: domain.types.intersection(kinds) }),
        }
    }
}
