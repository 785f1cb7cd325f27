//! The states that a search has met, each stored once, with the cheapest known way to it.

use std::hash::Hasher;

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxHasher;

use super::Path;
use crate::lists::Lists;
use crate::task::{State, Task};

pub(super) struct Space<'a> {
    task: &'a Task,
    words: usize,
    /// The basic atoms of each state.
    packed: Vec<u64>,
    table: HashTable<u32>,
    nodes: Vec<Node>,
    shortcuts: Lists<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
    /// An operator, or past those a shortcut.
    edge: u32,
}

/// What a way to a state has added to the space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    New(u32),
    Cheaper(u32),
    Known(u32),
}

impl Arrival {
    pub(super) fn node(self) -> u32 {
        let (Self::New(node) | Self::Cheaper(node) | Self::Known(node)) = self;
        node
    }
}

impl<'a> Space<'a> {
    /// The number of the initial state.
    pub(super) const ROOT: u32 = 0;

    pub(super) fn new(task: &'a Task) -> Self {
        let (words, table) = (task.layout.basic_words(), HashTable::new());
        let mut space = Self { task, words, packed: Vec::new(), table, nodes: Vec::new(), shortcuts: Lists::default() };
        space.arrive(&task.initial, Self::ROOT, &[], 0);
        space
    }

    /// Records that `operators`, which cost `price`, lead from `parent` to `state`. Its derived atoms do not matter.
    #[inline]
    pub(super) fn arrive(&mut self, state: &State, parent: u32, operators: &[u32], price: u64) -> Arrival {
        let (words, packed, state) = (self.words, &self.packed, &state.0[..self.words]);
        let stored = |&node: &u32| &packed[node as usize * words..][..words];
        let cost = self.nodes.get(parent as usize).map_or(0, |parent| parent.cost.saturating_add(price));
        let arrival = match self.table.entry(hash(state), |node| stored(node) == state, |node| hash(stored(node))) {
            Entry::Occupied(known) if self.nodes[*known.get() as usize].cost <= cost => {
                return Arrival::Known(*known.get());
            }
            Entry::Occupied(known) => Arrival::Cheaper(*known.get()),
            Entry::Vacant(slot) => Arrival::New(*slot.insert(self.nodes.len() as u32).get()),
        };
        let edge = match *operators {
            [operator] => operator,
            _ => (self.task.operators.len() + self.shortcuts.push(operators.iter().copied())) as u32,
        };
        if let Arrival::Cheaper(node) = arrival {
            self.nodes[node as usize] = Node { cost, parent, edge };
        } else {
            self.packed.extend_from_slice(state);
            self.nodes.push(Node { cost, parent, edge });
        }
        arrival
    }

    pub(super) fn contains(&self, state: &State) -> bool {
        let state = &state.0[..self.words];
        self.table.find(hash(state), |&node| self.stored(node) == state).is_some()
    }

    fn stored(&self, node: u32) -> &[u64] {
        &self.packed[node as usize * self.words..][..self.words]
    }

    /// Sets the basic atoms of `state` to those of a node.
    pub(super) fn load(&self, node: u32, state: &mut State) {
        state.0[..self.words].copy_from_slice(self.stored(node));
    }

    pub(super) fn cost(&self, node: u32) -> u64 {
        self.nodes[node as usize].cost
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn path(&self, mut node: u32) -> Path {
        let mut path = Vec::new();
        while node != Self::ROOT {
            let Node { parent, edge, .. } = self.nodes[node as usize];
            match (edge as usize).checked_sub(self.task.operators.len()) {
                Some(shortcut) => path.extend(self.shortcuts[shortcut].iter().rev()),
                None => path.push(edge),
            }
            node = parent;
        }
        path.reverse();
        path
    }

    /// The memory in use, with the larger table that is about to replace a full one.
    pub(super) fn bytes(&self) -> usize {
        let tables = if 16 * self.table.len() > 15 * self.table.capacity() { 3 } else { 1 };
        let bytes = size_of_val(&self.packed[..]) + size_of_val(&self.nodes[..]) + self.shortcuts.bytes();
        // States are numbered in 32 bits.
        if self.len() > u32::MAX as usize / 2 { usize::MAX / 2 } else { bytes + tables * self.table.allocation_size() }
    }
}

fn hash(words: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    // The multiplication carries bits only upwards, so the high half of each word goes in a second time.
    words.iter().for_each(|&word| hasher.write_u64(word ^ word >> 32));
    hasher.finish()
}
