//! The hierarchy of types. A type may have several parents.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Domain, Object, lists::Lists};

#[derive(Clone, Debug)]
pub(crate) struct Types {
    names: IndexSet<String, FxBuildHasher>,
    /// For each type: itself and everything above it.
    ancestors: Vec<FixedBitSet>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { names: IndexSet::default(), ancestors: Vec::new() };
        types.declare("object");
        types
    }
}

impl Types {
    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn name(&self, kind: usize) -> &str {
        &self.names[kind]
    }

    pub(crate) fn named(&self, name: &str) -> Option<usize> {
        self.names.get_index_of(name)
    }

    /// The names that a text can use. Unions and intersections have none.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| !name.starts_with('('))
    }

    pub(crate) fn declare(&mut self, name: &str) -> usize {
        self.named(name).unwrap_or_else(|| {
            self.ancestors.push([Domain::OBJECT, self.len()].into_iter().collect());
            self.names.insert_full(name.to_owned()).0
        })
    }

    /// Makes every object of type `kind` a `parent` too.
    pub(crate) fn include(&mut self, kind: usize, parent: usize) {
        let inherited = self.ancestors[parent].clone();
        for ancestors in self.ancestors.iter_mut().filter(|ancestors| ancestors.contains(kind)) {
            ancestors.union_with(&inherited);
        }
    }

    /// The type that PDDL writes as `(either …)`.
    pub(crate) fn union(&mut self, members: &[usize]) -> usize {
        if let [only] = members {
            return *only;
        }
        let names: Vec<&str> = members.iter().map(|&member| self.name(member)).collect();
        let union = self.declare(&format!("(either {})", names.join(" ")));
        members.iter().for_each(|&member| self.include(member, union));
        union
    }

    /// The type of an object that has all of these types.
    pub(crate) fn intersection(&mut self, mut parents: Vec<usize>) -> usize {
        parents.sort_unstable();
        parents.dedup();
        if let [only] = parents[..] {
            return only;
        }
        let kind = self.declare(&format!("(all of {parents:?})"));
        // Nothing is below an intersection when it is new, and if it is not new then this changes nothing.
        for parent in parents {
            let inherited = self.ancestors[parent].clone();
            self.ancestors[kind].union_with(&inherited);
        }
        kind
    }

    pub(crate) fn is_subtype(&self, kind: usize, ancestor: usize) -> bool {
        self.ancestors.get(kind).is_some_and(|ancestors| ancestors.contains(ancestor))
    }

    /// Whether one object could have both types.
    pub(crate) fn overlap(&self, first: usize, second: usize) -> bool {
        self.ancestors.iter().any(|ancestors| ancestors.contains(first) && ancestors.contains(second))
    }

    /// For each type, the objects that have it.
    pub(crate) fn members(&self, objects: &[Object]) -> Lists<u32> {
        Lists::grouped(self.len(), || {
            let numbered = objects.iter().zip(0..);
            numbered.flat_map(|(object, index)| self.ancestors[object.kind].ones().map(move |kind| (kind, index)))
        })
    }
}
