//! Typed lists, and the tables in which names are looked up.

use rustc_hash::FxHashMap;

use super::Host;
use crate::model::{MAX_VARIABLES, Role};
use crate::{Domain, Error, Object, Predicate, sexpr::Sexpr};

/// The indices of what a domain declares, and of a problem's objects.
pub(super) struct Names<'h> {
    pub(super) predicates: FxHashMap<String, usize>,
    pub(super) functions: FxHashMap<String, usize>,
    pub(super) objects: FxHashMap<String, usize>,
    pub(super) roles: Vec<Role>,
    /// The program that the text is embedded in, if it is.
    pub(super) host: Option<&'h dyn Host>,
}

impl Names<'_> {
    pub(super) fn new(domain: &Domain) -> Self {
        let index = |declared: &[Predicate]| declared.iter().map(|known| known.name.clone()).zip(0..).collect();
        Self {
            predicates: index(&domain.predicates),
            functions: index(&domain.functions),
            objects: domain.constants.iter().map(|constant| constant.name.clone()).zip(0..).collect(),
            roles: domain.roles(),
            host: None,
        }
    }

    /// An object's name as it is stored. A host's names keep their letter case.
    pub(super) fn object_name(&self, word: &str) -> String {
        if self.host.is_some() { word.to_owned() } else { word.to_lowercase() }
    }

    /// Says that `name` is no `noun` that is declared. A host has its own words for that, and may suggest a `known` name.
    pub(super) fn undeclared<'k>(&self, noun: &str, name: &str, mut known: impl Iterator<Item = &'k str>) -> String {
        match (self.host, noun) {
            (Some(host), _) => host.unknown(noun, name, &mut known),
            (None, "object" | "variable") => format!("`{name}` is not declared"),
            (None, _) => format!("the {noun} `{name}` is not declared"),
        }
    }

    /// Each name in a typed list of objects, with the object that it declares.
    pub(super) fn declarations<'a, 'text>(
        &self,
        domain: &Domain,
        items: &'a [Sexpr<'text>],
    ) -> Result<Vec<(&'a Sexpr<'text>, Object)>, Error> {
        let mut declared = Vec::new();
        for (names, kind) in typed_groups(items)? {
            let [kind] = self.alternatives(domain, kind.as_ref())?[..] else {
                return Err(names[0].error("an object needs one type: declare a subtype in place of `either`"));
            };
            for item in names {
                let name = self.object_name(item.word()?);
                if name.starts_with(['?', ':']) {
                    return Err(item.error(format!("expected the name of an object, but found `{name}`")));
                }
                declared.push((item, Object { name, kind }));
            }
        }
        Ok(declared)
    }

    /// Adds a typed list to `objects`. An object that is declared again keeps the narrower of its types.
    pub(super) fn declare_objects(
        &mut self,
        domain: &Domain,
        objects: &mut Vec<Object>,
        items: &[Sexpr],
    ) -> Result<(), Error> {
        for (item, Object { name, kind }) in self.declarations(domain, items)? {
            let index = *self.objects.entry(name.clone()).or_insert(objects.len());
            match objects.get_mut(index) {
                None => objects.push(Object { name, kind }),
                Some(known) if domain.is_subtype(kind, known.kind) => known.kind = kind,
                Some(known) if domain.is_subtype(known.kind, kind) => {}
                Some(_) => return Err(item.error(format!("`{name}` is declared twice, with unrelated types"))),
            }
        }
        Ok(())
    }

    /// The declared types that `kind` allows.
    fn alternatives(&self, domain: &Domain, kind: Option<&Sexpr>) -> Result<Vec<usize>, Error> {
        let resolve = |item: &Sexpr| {
            let name = item.word()?.to_lowercase();
            domain.type_named(&name).ok_or_else(|| item.error(self.undeclared("type", &name, domain.types.names())))
        };
        kind.map_or(Ok(vec![Domain::OBJECT]), |kind| type_names(kind)?.iter().map(resolve).collect())
    }

    /// A typed list of variables, each with the types that it allows. `outer` others are in scope already.
    pub(super) fn variables(
        &self,
        domain: &Domain,
        items: &[Sexpr],
        outer: usize,
    ) -> Result<Vec<(String, Vec<usize>)>, Error> {
        let mut variables = Vec::new();
        for (names, kind) in typed_groups(items)? {
            let kinds = self.alternatives(domain, kind.as_ref())?;
            for item in names {
                let name = item.word()?.to_lowercase();
                if !name.starts_with('?') {
                    return Err(item.error(format!("expected a variable such as `?{name}`, but found `{name}`")));
                }
                if outer + variables.len() >= MAX_VARIABLES {
                    return Err(item.error(format!("more variables are in scope than the limit of {MAX_VARIABLES}")));
                }
                variables.push((name, kinds.clone()));
            }
        }
        Ok(variables)
    }
}

/// Some names, and the type that follows them if one does.
type Group<'a, 'text> = (&'a [Sexpr<'text>], Option<Sexpr<'text>>);

/// Splits `a b - t c` at its types.
pub(super) fn typed_groups<'a, 'text>(mut items: &'a [Sexpr<'text>]) -> Result<Vec<Group<'a, 'text>>, Error> {
    let mut groups = Vec::new();
    while let Some(dash) = items.iter().position(|item| item.is("-") || item.after('-').is_some()) {
        let (kind, length) = match (items[dash].after('-'), items.get(dash + 1)) {
            (Some(joined), _) => (joined, 1),
            (None, Some(next)) => (next.clone(), 2),
            (None, None) => return Err(items[dash].error("expected a type after `-`")),
        };
        groups.push((&items[..dash], Some(kind)));
        items = &items[dash + length..];
    }
    groups.push((items, None));
    groups.retain(|(names, _)| !names.is_empty());
    Ok(groups)
}

/// The names in `(either …)`, or the one name.
pub(super) fn type_names<'a, 'text>(kind: &'a Sexpr<'text>) -> Result<&'a [Sexpr<'text>], Error> {
    if !kind.is_list() {
        return Ok(std::slice::from_ref(kind));
    }
    match kind.list()? {
        [head, members @ ..] if head.is("either") && !members.is_empty() => Ok(members),
        _ => Err(kind.error("expected a type or `(either TYPE …)`")),
    }
}
