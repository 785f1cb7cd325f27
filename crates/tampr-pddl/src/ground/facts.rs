//! Facts as rows of numbers, indexed for joins.

use std::hash::Hasher;

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::{Domain, lists::Lists};

/// A predicate or an action, then its objects.
pub(super) type Row = SmallVec<[u32; 12]>;

/// In a row that is used as a pattern, this matches any object.
pub(super) const ANY: u32 = u32::MAX;

/// Distinct rows, numbered in the order of their arrival.
#[derive(Clone)]
pub(super) struct RowSet {
    pub(super) rows: Lists<u32>,
    table: HashTable<u32>,
}

impl RowSet {
    pub(super) fn with_capacity(rows: usize) -> Self {
        Self { rows: Lists::with_capacity(rows, 3 * rows), table: HashTable::with_capacity(rows) }
    }

    #[inline]
    pub(super) fn find(&self, row: &[u32]) -> Option<usize> {
        self.table.find(hash(row), |&known| is_same(&self.rows[known as usize], row)).map(|&number| number as usize)
    }

    /// Adds the row, and says whether it is new.
    pub(super) fn insert(&mut self, row: &[u32]) -> bool {
        let rows = &self.rows;
        let entry = self.table.entry(
            hash(row),
            |&known| is_same(&rows[known as usize], row),
            |&known| hash(&rows[known as usize]),
        );
        let Entry::Vacant(slot) = entry else { return false };
        slot.insert(self.rows.push(row.iter().copied()) as u32);
        true
    }

    pub(super) fn bytes(&self) -> usize {
        self.rows.bytes() + self.table.allocation_size()
    }
}

fn hash(row: &[u32]) -> u64 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|&number| hasher.write_u32(number));
    hasher.finish()
}

/// Rows are too short to be worth the call to `memcmp` that `==` makes.
fn is_same(first: &[u32], second: &[u32]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a == b)
}

/// The facts found so far. Joins see only those that have been published, which are the first so many.
#[derive(Clone)]
pub(super) struct Facts {
    pub(super) set: RowSet,
    published: usize,
    objects: usize,
    /// For each predicate, where its chains start: one of all its facts, then one for each position and object.
    starts: Vec<usize>,
    chains: Vec<Chain>,
    /// A fact, and the next link of its chain. The first link stands for the end of every chain.
    links: Vec<(u32, u32)>,
}

/// The first link and the length of a list of facts.
pub(super) type Chain = (u32, u32);

impl Facts {
    pub(super) fn new(domain: &Domain, objects: usize, expected: usize) -> Self {
        let mut count = 0;
        let starts = domain.predicates.iter().map(|predicate| {
            let end = count + 1 + predicate.parameters.len() * objects;
            std::mem::replace(&mut count, end)
        });
        let starts = starts.collect();
        let mut links = Vec::with_capacity(3 * expected);
        links.push((0, 0));
        Self { set: RowSet::with_capacity(expected), published: 0, objects, starts, chains: vec![(0, 0); count], links }
    }

    /// Makes room in the index for at least this many objects.
    pub(super) fn reserve_objects(&mut self, domain: &Domain, objects: usize) {
        if objects > self.objects {
            let Self { objects, starts, chains, links, .. } = Self::new(domain, objects.max(2 * self.objects), 0);
            (self.objects, self.starts, self.chains, self.links) = (objects, starts, chains, links);
            (0..std::mem::take(&mut self.published)).for_each(|_| _ = self.publish());
        }
    }

    /// The memory that the empty index takes.
    pub(super) fn index_bytes(domain: &Domain, objects: usize) -> usize {
        domain.predicates.iter().map(|predicate| predicate.parameters.len() * objects * size_of::<Chain>()).sum()
    }

    /// Shows joins one more fact, if there is one.
    pub(super) fn publish(&mut self) -> Option<usize> {
        let fact = Some(self.published).filter(|&fact| fact < self.set.rows.len())?;
        self.published += 1;
        let row = &self.set.rows[fact];
        for chain in chains_of(self.starts[row[0] as usize], self.objects, row) {
            let (first, length) = self.chains[chain];
            self.chains[chain] = (self.links.len() as u32, length + 1);
            self.links.push((fact as u32, first));
        }
        Some(fact)
    }

    pub(super) fn is_published(&self, row: &[u32]) -> bool {
        self.set.find(row).is_some_and(|fact| fact < self.published)
    }

    /// The shortest chain that holds every published fact that matches `pattern`.
    #[inline]
    pub(super) fn candidates(&self, pattern: &[u32]) -> Chain {
        let chains = chains_of(self.starts[pattern[0] as usize], self.objects, pattern);
        chains.map(|chain| self.chains[chain]).min_by_key(|&(_, length)| length).unwrap_or_default()
    }

    /// Takes the first fact off a chain.
    #[inline]
    pub(super) fn next(&self, (first, length): &mut Chain) -> Option<&[u32]> {
        *length = length.checked_sub(1)?;
        let (fact, rest) = self.links[*first as usize];
        *first = rest;
        Some(&self.set.rows[fact as usize])
    }

    pub(super) fn bytes(&self) -> usize {
        self.set.bytes() + size_of_val(&self.chains[..]) + size_of_val(&self.links[..])
    }
}

#[inline]
fn chains_of(start: usize, objects: usize, pattern: &[u32]) -> impl Iterator<Item = usize> {
    let known = pattern[1..].iter().enumerate().filter(|(_, object)| **object != ANY);
    std::iter::once(start).chain(known.map(move |(position, &object)| start + 1 + position * objects + object as usize))
}
