//! Everything that a rule may say about some variables, so that a situation becomes a row of bits.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use tampr_pddl::{Atom, Domain, Term};

use crate::world::{State, World, object};

/// A frame with more atoms than this is refused, and one with more pairs of atoms goes without them.
pub(super) const MAX_ATOMS: usize = 4096;
/// With more constants than this, rules name none of them.
const MAX_CONSTANTS: usize = 16;

/// The literals that are true of one binding in one state. Those of feature `f` are `2f` for false and `2f + 1` for
/// true.
pub(crate) type Context = FixedBitSet;

pub(super) fn literal(feature: usize, value: bool) -> usize {
    2 * feature + usize::from(value)
}

pub(super) enum Feature<'a> {
    Atom(&'a Atom),
    Equal([Term; 2]),
    Exists(&'a Witness),
}

/// Some object of a type gives one or two open atoms these values.
pub(super) struct Witness {
    pub(super) kind: usize,
    pub(super) parts: SmallVec<[(usize, bool); 2]>,
}

/// The features are the atoms, then the equalities, then the witnesses.
pub(super) struct Frame {
    /// The types of the action's parameters, and then of any variables that an effect quantifies over.
    pub(super) kinds: Vec<usize>,
    pub(super) terms: Vec<Term>,
    /// In the order of their predicates.
    pub(super) atoms: Vec<Atom>,
    /// Atoms about one variable more.
    pub(super) open: Vec<Atom>,
    equalities: Vec<[Term; 2]>,
    witnesses: Vec<Witness>,
}

impl Frame {
    /// There is none if it would have too many atoms.
    pub(super) fn new(domain: &Domain, kinds: Vec<usize>) -> Option<Self> {
        let constants = if domain.constants.len() > MAX_CONSTANTS { 0 } else { domain.constants.len() };
        let terms: Vec<Term> = (0..kinds.len()).map(Term::Variable).chain((0..constants).map(Term::Object)).collect();
        let fits = |term: Term, kind: usize| match term {
            Term::Variable(variable) => narrower(domain, kinds[variable], kind).is_some(),
            Term::Object(constant) => domain.is_subtype(domain.constants[constant].kind, kind),
        };
        let other = Term::Variable(kinds.len());
        let (mut atoms, mut open, mut open_kinds) = (Vec::new(), Vec::new(), Vec::new());
        for (predicate, signature) in domain.predicates.iter().enumerate() {
            let mut rows: Vec<Vec<Term>> = vec![Vec::new()];
            for &kind in &signature.parameters {
                let extend = |row: &Vec<Term>| {
                    let known = terms.iter().copied().filter(|&term| fits(term, kind));
                    let choices = known.chain((!row.contains(&other)).then_some(other));
                    choices.map(|term| [row, &[term][..]].concat()).collect::<Vec<_>>()
                };
                rows = rows.iter().flat_map(extend).collect();
                if atoms.len() + open.len() + rows.len() > MAX_ATOMS {
                    return None;
                }
            }
            for arguments in rows {
                let place = arguments.iter().position(|&term| term == other);
                open_kinds.extend(place.map(|place| signature.parameters[place]));
                if place.is_some() { &mut open } else { &mut atoms }.push(Atom { predicate, arguments });
            }
        }
        let pairs = (0..kinds.len()).flat_map(|first| terms[first + 1..].iter().map(move |&second| (first, second)));
        let equalities = pairs
            .filter(|&(first, second)| fits(second, kinds[first]))
            .map(|(first, second)| [Term::Variable(first), second])
            .collect();
        let witnesses = witnesses(domain, &open, &open_kinds);
        Some(Self { kinds, terms, atoms, open, equalities, witnesses })
    }

    pub(super) fn literals(&self) -> usize {
        2 * (self.atoms.len() + self.equalities.len() + self.witnesses.len())
    }

    /// What a literal is about, and the value that it asks for.
    pub(super) fn meaning(&self, literal: usize) -> (Feature<'_>, bool) {
        let (index, first_witness) = (literal / 2, self.atoms.len() + self.equalities.len());
        let feature = match self.atoms.get(index) {
            Some(atom) => Feature::Atom(atom),
            None if index < first_witness => Feature::Equal(self.equalities[index - self.atoms.len()]),
            None => Feature::Exists(&self.witnesses[index - first_witness]),
        };
        (feature, literal % 2 == 1)
    }

    pub(super) fn context(&self, world: &World, state: &State, binding: &[usize]) -> Context {
        let mut context = Context::with_capacity(self.literals());
        let mut feature = 0;
        let mut push = |value: bool| {
            context.insert(literal(feature, value));
            feature += 1;
        };
        for atoms in self.atoms.chunk_by(|first, second| first.predicate == second.predicate) {
            let facts = state.of(atoms[0].predicate);
            for atom in atoms {
                let objects = || atom.arguments.iter().map(|&term| object(term, binding));
                push(facts.binary_search_by(|fact| fact.arguments.iter().copied().cmp(objects())).is_ok());
            }
        }
        self.equalities.iter().for_each(|&[first, second]| push(object(first, binding) == object(second, binding)));

        let words = world.objects.len().div_ceil(64);
        let sets = self.satisfiers(state, binding, words);
        let set = |atom: usize| &sets[atom * words..][..words];
        for Witness { kind, parts } in &self.witnesses {
            push(match parts[..] {
                [(atom, true)] => set(atom).iter().any(|&word| word != 0),
                [(first, _), (second, value)] => {
                    let flip = if value { 0 } else { u64::MAX };
                    set(first).iter().zip(set(second)).any(|(first, second)| first & (second ^ flip) != 0)
                }
                _ => {
                    set(parts[0].0).iter().map(|word| word.count_ones() as usize).sum::<usize>()
                        < world.members[*kind].len()
                }
            });
        }
        context
    }

    /// For each open atom, the objects that make it true, as `words` words of bits.
    fn satisfiers(&self, state: &State, binding: &[usize], words: usize) -> SmallVec<[u64; 32]> {
        let (mut sets, other) = (SmallVec::from_elem(0, self.open.len() * words), Term::Variable(binding.len()));
        let mut index = 0;
        for atoms in self.open.chunk_by(|first, second| first.predicate == second.predicate) {
            let facts = state.of(atoms[0].predicate);
            for atom in atoms {
                for fact in facts {
                    let mut found = 0;
                    let matches = atom.arguments.iter().zip(&fact.arguments).all(|(&term, &argument)| {
                        found = if term == other { argument } else { found };
                        term == other || object(term, binding) == argument
                    });
                    sets[index * words + found / 64] |= u64::from(matches) << (found % 64);
                }
                index += 1;
            }
        }
        sets
    }
}

fn witnesses(domain: &Domain, open: &[Atom], kinds: &[usize]) -> Vec<Witness> {
    let single = |atom: usize, value| Witness { kind: kinds[atom], parts: SmallVec::from_slice(&[(atom, value)]) };
    let is_linked = |atom: usize| open[atom].arguments.len() > 1;
    let usable = || (0..open.len()).filter(|&atom| !repeats(&open[atom]));
    let mut witnesses: Vec<Witness> = usable().flat_map(|atom| [true, false].map(|it| single(atom, it))).collect();
    let pairs = usable().flat_map(|first| usable().map(move |second| (first, second)));
    let pairs = pairs.filter(|&(first, second)| first != second && (is_linked(first) || is_linked(second)));
    let pairs = pairs.flat_map(|(first, second)| {
        let both = narrower(domain, kinds[first], kinds[second]).filter(|_| first < second);
        let only_first = Some(kinds[first]).filter(|&kind| domain.is_subtype(kind, kinds[second]));
        [(both, true), (only_first, false)].into_iter().filter_map(move |(kind, value)| {
            Some(Witness { kind: kind?, parts: SmallVec::from_buf([(first, true), (second, value)]) })
        })
    });
    let pairs: Vec<Witness> = pairs.take(MAX_ATOMS + 1).collect();
    if pairs.len() <= MAX_ATOMS {
        witnesses.extend(pairs);
    }
    witnesses
}

/// The one of two types that lies within the other.
pub(crate) fn narrower(domain: &Domain, first: usize, second: usize) -> Option<usize> {
    let within = |(inner, outer)| domain.is_subtype(inner, outer).then_some(inner);
    within((first, second)).or_else(|| within((second, first)))
}

/// Whether an atom has one variable twice, as `(on ?x ?x)` has.
pub(super) fn repeats(atom: &Atom) -> bool {
    let is_repeat = |(place, term)| matches!(term, &Term::Variable(_)) && atom.arguments[..place].contains(term);
    atom.arguments.iter().enumerate().any(is_repeat)
}
