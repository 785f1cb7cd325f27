//! States as bits, and the literals that test and set them.

use std::ops::Range;

use smallvec::SmallVec;

/// The facts that are true, out of those that can change.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct State(pub(crate) SmallVec<[u64; 2]>);

/// Which atom has which bit. Derived atoms start on a word of their own, so that a search can store the rest alone.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// How many atoms operators can change. They come first.
    pub(crate) basic: usize,
    pub(crate) derived: Range<usize>,
}

impl Layout {
    pub(crate) fn first_derived(basic: usize) -> usize {
        basic.next_multiple_of(64)
    }

    /// One more than the highest atom.
    pub(crate) fn atoms(&self) -> usize {
        if self.derived.is_empty() { self.basic } else { self.derived.end }
    }

    pub(crate) fn basic_words(&self) -> usize {
        self.derived.start / 64
    }
}

impl State {
    /// The state in which just the first `count` atoms hold.
    pub(crate) fn new(layout: &Layout, count: usize) -> Self {
        let mut state = Self(SmallVec::from_elem(0, layout.atoms().div_ceil(64)));
        (0..count).for_each(|atom| state.set(Literal::new(atom, true)));
        state
    }

    #[inline]
    pub(crate) fn holds(&self, literal: Literal) -> bool {
        holds(&self.0, literal)
    }

    #[inline]
    pub(crate) fn satisfies(&self, literals: &[Literal]) -> bool {
        let words = &self.0[..];
        literals.iter().all(|&literal| holds(words, literal))
    }

    #[inline]
    pub(crate) fn set(&mut self, literal: Literal) {
        let (word, bit) = (&mut self.0[literal.atom() / 64], literal.atom() % 64);
        *word = *word & !(1 << bit) | u64::from(literal.value()) << bit;
    }

    /// The atoms that hold.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = usize> {
        ones(self.0.iter().copied())
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.resize(source.0.len(), 0);
        self.0.copy_from_slice(&source.0);
    }
}

#[inline]
fn holds(words: &[u64], literal: Literal) -> bool {
    (words[literal.atom() / 64] >> (literal.atom() % 64) & 1 == 1) == literal.value()
}

/// The positions of the bits that are set.
#[inline]
pub(crate) fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(64 * index + bit)
        })
    })
}

/// An atom or its negation, numbered so that the two are neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub(crate) u32);

pub(crate) type Literals = SmallVec<[Literal; 4]>;

impl Literal {
    pub(crate) fn new(atom: usize, value: bool) -> Self {
        Self(2 * atom as u32 + u32::from(value))
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn atom(self) -> usize {
        self.index() / 2
    }

    pub(crate) fn value(self) -> bool {
        self.0 % 2 == 1
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}
