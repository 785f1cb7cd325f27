//! Novelty (Lipovetzky and Geffner): whether a state has an atom, or a pair of atoms, that no comparable state had.

use rustc_hash::FxHashMap;

use crate::task::{State, Task, ones};

/// A class gets its table of pairs once it has this many states for each word of a state. The table then takes four
/// times their memory. Until then every state is taken to have a new pair.
const STATES_PER_WORD: usize = 16;

pub(crate) struct Novelty {
    words: usize,
    classes: FxHashMap<(u32, u32), Class>,
    bytes: usize,
}

/// What the states of one class have shown.
struct Class {
    states: usize,
    atoms: Vec<u64>,
    /// For each atom, those seen together with it.
    pairs: Vec<u64>,
}

impl Novelty {
    pub(crate) fn new(task: &Task) -> Self {
        Self { words: task.layout.basic_words(), classes: FxHashMap::default(), bytes: 0 }
    }

    /// Records a state, and gives 1 if an atom is new to its class, 2 if a pair is, or else 3.
    pub(crate) fn of(&mut self, state: &State, class: (u32, u32)) -> u32 {
        let (words, state) = (self.words, &state.0[..self.words]);
        let class = self.classes.entry(class).or_insert_with(|| {
            self.bytes += size_of::<Class>() + size_of_val(state);
            Class { states: 0, atoms: vec![0; words], pairs: Vec::new() }
        });
        class.states += 1;
        if class.states == STATES_PER_WORD * words {
            class.pairs = vec![0; 64 * words * words];
            self.bytes += size_of_val(&class.pairs[..]);
        }
        let has_new_atom = absorb(&mut class.atoms, state);
        let mut has_new_pair = class.pairs.is_empty();
        if !has_new_pair {
            ones(state.iter().copied()).for_each(|atom| {
                let skipped = atom / 64;
                has_new_pair |= absorb(&mut class.pairs[atom * words..][skipped..words], &state[skipped..]);
            });
        }
        if has_new_atom { 1 } else { 3 - u32::from(has_new_pair) }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Adds `bits` to `seen`, and says whether any was new.
fn absorb(seen: &mut [u64], bits: &[u64]) -> bool {
    seen.iter_mut().zip(bits).fold(0, |new, (seen, bits)| new | bits & !std::mem::replace(seen, *seen | bits)) != 0
}
