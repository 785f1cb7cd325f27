//! Typed lists, and the tables in which names are looked up.

use rustc_hash::FxHashMap;

use crate::model::{MAX_VARIABLES, Role};
use crate::{Domain, Error, Object, Predicate, sexpr::Sexpr};

/// The indices of what a domain declares, and of a problem's objects.
pub(super) struct Names {
    pub(super) predicates: FxHashMap<String, usize>,
    pub(super) functions: FxHashMap<String, usize>,
    pub(super) objects: FxHashMap<String, usize>,
    pub(super) roles: Vec<Role>,
}

impl Names {
    pub(super) fn new(domain: &Domain) -> Self {
        let index = |declared: &[Predicate]| declared.iter().map(|known| known.name.clone()).zip(0..).collect();
        Self {
            predicates: index(&domain.predicates),
            functions: index(&domain.functions),
            objects: domain.constants.iter().map(|constant| constant.name.clone()).zip(0..).collect(),
            roles: domain.roles(),
        }
    }

    /// Adds a typed list to `objects`. An object that is declared again keeps the narrower of its types.
    pub(super) fn declare_objects(
        &mut self,
        domain: &Domain,
        objects: &mut Vec<Object>,
        items: &[Sexpr],
    ) -> Result<(), Error> {
        for (names, kind) in typed_groups(items)? {
            let [kind] = alternatives(domain, kind.as_ref())?[..] else {
                return Err(names[0].error("an object needs one type: declare a subtype in place of `either`"));
            };
            for item in names {
                let name = item.word()?.to_lowercase();
                if name.starts_with(['?', ':']) {
                    return Err(item.error(format!("expected the name of an object, but found `{name}`")));
                }
                let index = *self.objects.entry(name.clone()).or_insert(objects.len());
                match objects.get_mut(index) {
                    None => objects.push(Object { name, kind }),
                    Some(known) if domain.is_subtype(kind, known.kind) => known.kind = kind,
                    Some(known) if domain.is_subtype(known.kind, kind) => {}
                    Some(_) => return Err(item.error(format!("`{name}` is declared twice, with unrelated types"))),
                }
            }
        }
        Ok(())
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

/// The declared types that `kind` allows.
pub(super) fn alternatives(domain: &Domain, kind: Option<&Sexpr>) -> Result<Vec<usize>, Error> {
    let resolve = |item: &Sexpr| {
        let name = item.word()?.to_lowercase();
        domain.type_named(&name).ok_or_else(|| item.error(format!("the type `{name}` is not declared")))
    };
    kind.map_or(Ok(vec![Domain::OBJECT]), |kind| type_names(kind)?.iter().map(resolve).collect())
}

/// A typed list of variables, each with the types that it allows. `outer` others are in scope already.
pub(super) fn variables(domain: &Domain, items: &[Sexpr], outer: usize) -> Result<Vec<(String, Vec<usize>)>, Error> {
    let mut variables = Vec::new();
    for (names, kind) in typed_groups(items)? {
        let kinds = alternatives(domain, kind.as_ref())?;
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
