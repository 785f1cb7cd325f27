//! Finds what an action changes when it works.
//!
//! A [`Scope`] learns the effects that need one set of quantified variables, which for most is none. Changes that have
//! always gone together are bundled. Each bundle gets a condition, and chancy bundles with one condition become the
//! outcomes of one lottery.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use tampr_pddl::{Atom, Term};

use super::concept::{Example, covers, fit};
use super::frame::{Context, Frame, literal};
use super::prior::Prior;
use crate::Vocabulary;
use crate::world::{Binding, Transition, World, bind, object};

/// One of a frame's atoms, and the value that it gets.
pub(super) type Change = (usize, bool);

pub(super) struct Rule {
    pub(super) condition: Vec<usize>,
    pub(super) certain: Vec<Change>,
    /// What else happened, and how often, the commonest first. Often that is nothing.
    pub(super) outcomes: Vec<(u32, Vec<Change>)>,
}

impl Rule {
    pub(super) fn likeliest(&self) -> impl Iterator<Item = Change> {
        self.certain.iter().chain(self.outcomes.iter().take(1).flat_map(|(_, changes)| changes)).copied()
    }
}

pub(super) struct Scope {
    pub(super) frame: Frame,
    pub(super) rules: Vec<Rule>,
    parameters: usize,
    /// For bundles that only delete, and for the rest.
    priors: [Prior; 2],
    /// By the context, and the atoms that held afterwards.
    records: BTreeMap<(Context, FixedBitSet), Record>,
    /// The atoms that every success left true.
    pub(super) ensured: Vec<Atom>,
}

struct Record {
    count: u32,
    /// For each atom, the first that is the same fact. Two differ only where variables share an object.
    facts: Vec<usize>,
    /// Whether each quantified variable has an object that no other term has.
    is_fresh: bool,
}

/// For each record: whether a change was made, unless that cannot be seen.
type Sightings = Vec<Option<bool>>;

impl Scope {
    pub(super) fn new(frame: Frame, parameters: usize) -> Self {
        let priors = [Prior::of_deletion(&frame), Prior::of_addition(&frame, parameters)];
        Self { frame, rules: Vec::new(), parameters, priors, records: BTreeMap::new(), ensured: Vec::new() }
    }

    /// The types of the quantified variables.
    pub(super) fn quantified(&self) -> &[usize] {
        &self.frame.kinds[self.parameters..]
    }

    pub(super) fn bindings(&self, world: &World, arguments: &[usize]) -> impl Iterator<Item = Binding> {
        world.bindings(self.quantified()).map(|rest| arguments.iter().copied().chain(rest).collect())
    }

    /// Takes note of a transition that changed something.
    pub(super) fn record(&mut self, Transition { world, before, call, after }: &Transition) {
        for binding in self.bindings(world, &call.arguments).collect::<Vec<_>>() {
            let facts: Vec<_> = self.frame.atoms.iter().map(|atom| bind(atom, &binding)).collect();
            let mut held = FixedBitSet::with_capacity(facts.len());
            held.extend((0..facts.len()).filter(|&atom| after.holds(&facts[atom])));
            let users = |it: usize| self.frame.terms.iter().filter(|&&term| object(term, &binding) == it).count();
            let record = self.records.entry((self.frame.context(world, before, &binding), held)).or_insert_with(|| {
                let first = |atom: usize| facts.iter().position(|fact| *fact == facts[atom]).unwrap_or(atom);
                let is_fresh = binding[self.parameters..].iter().all(|&object| users(object) == 1);
                Record { count: 0, facts: (0..facts.len()).map(first).collect(), is_fresh }
            });
            record.count += 1;
        }
    }

    /// Finds the rules again. The action's other effects add the `ensured` atoms.
    pub(super) fn refit(&mut self, vocabulary: &Vocabulary, ensured: &[Atom]) {
        let place = |atom: &Atom| {
            self.frame.atoms.iter().position(|it| it.predicate == atom.predicate && it.arguments == atom.arguments)
        };
        let mut ensured: Vec<usize> = ensured.iter().filter_map(place).collect();
        let mut changes = self.changes(vocabulary, true, &[]);
        ensured.extend(changes.iter().filter(|(_, seen)| !seen.contains(&Some(false))).map(|((atom, _), _)| *atom));
        changes.extend(self.changes(vocabulary, false, &ensured));
        self.ensured = ensured.into_iter().map(|atom| self.frame.atoms[atom].clone()).collect();

        let mut groups: BTreeMap<Vec<usize>, (Vec<Change>, Vec<&Bundle>)> = BTreeMap::new();
        let bundles = bundled(changes);
        for bundle in &bundles {
            let adds = bundle.changes.iter().any(|(_, value)| *value);
            for case in fit(&self.examples(&bundle.sightings), &self.priors[usize::from(adds)]) {
                let (certain, chancy) = groups.entry(case.literals).or_default();
                if case.no == 0 { certain.extend(&bundle.changes) } else { chancy.push(bundle) }
            }
        }
        let rule = |(condition, (mut certain, chancy)): (Vec<usize>, (Vec<Change>, Vec<&Bundle>))| {
            certain.sort_unstable_by_key(|&(atom, value)| (!value, atom));
            Rule { outcomes: self.outcomes(&condition, &chancy), condition, certain }
        };
        self.rules = groups.into_iter().map(rule).collect();
    }

    /// Enough additions, or deletions, to account for all that were seen. Where variables shared an object, a changed
    /// fact is several atoms, and the one with least against it takes the credit.
    fn changes(&self, vocabulary: &Vocabulary, value: bool, ensured: &[usize]) -> Vec<(Change, Sightings)> {
        let quantified = (self.parameters..self.frame.kinds.len()).map(Term::Variable);
        let is_own = |atom: &Atom| {
            let firsts = quantified.clone().map(|term| atom.arguments.iter().position(|&other| other == term));
            let firsts: Option<Vec<usize>> = firsts.collect();
            firsts.is_some_and(|firsts| firsts.is_sorted()) && !vocabulary.is_derived(atom.predicate)
        };
        let sightings = |atom: usize| -> Sightings {
            let sight = |((context, held), record): (&(Context, FixedBitSet), &Record)| {
                // An addition beats a deletion of the same fact.
                let is_overridden = || ensured.iter().any(|&added| record.facts[added] == record.facts[atom]);
                match held.contains(atom) == value {
                    true => (record.is_fresh && context.contains(literal(atom, !value))).then_some(true),
                    false => (!is_overridden()).then_some(false),
                }
            };
            self.records.iter().map(sight).collect()
        };
        let own = (0..self.frame.atoms.len()).filter(|&atom| is_own(&self.frame.atoms[atom]));
        let mut candidates: Vec<(usize, Sightings)> =
            own.map(|atom| (atom, sightings(atom))).filter(|(_, seen)| seen.contains(&Some(true))).collect();
        let count = |seen: &Sightings, sight| seen.iter().filter(|&&it| it == Some(sight)).count();
        candidates.sort_by_cached_key(|(_, seen)| (count(seen, false), std::cmp::Reverse(count(seen, true))));

        let mut kept: Vec<(Change, Sightings)> = Vec::new();
        for (atom, mut seen) in candidates {
            for (index, record) in self.records.values().enumerate() {
                let takes_credit = |((other, _), theirs): &(Change, Sightings)| {
                    theirs[index] == Some(true) && record.facts[*other] == record.facts[atom]
                };
                seen[index] = seen[index].filter(|_| !kept.iter().any(takes_credit));
            }
            if seen.contains(&Some(true)) {
                kept.push(((atom, value), seen));
            }
        }
        kept
    }

    fn examples(&self, sightings: &Sightings) -> Vec<Example<'_>> {
        let mut examples: Vec<Example> = Vec::new();
        for (((context, _), record), sight) in self.records.iter().zip(sightings) {
            let Some(sight) = *sight else { continue };
            let (yes, no) = if sight { (record.count, 0) } else { (0, record.count) };
            match examples.last_mut().filter(|last| last.context == context) {
                Some(last) => (last.yes, last.no) = (last.yes + yes, last.no + no),
                None => examples.push(Example { context, yes, no }),
            }
        }
        examples
    }

    /// The combinations of bundles that were seen under a condition. A record that hides some of them goes to the
    /// commonest combination that it allows.
    fn outcomes(&self, condition: &[usize], bundles: &[&Bundle]) -> Vec<(u32, Vec<Change>)> {
        let covered = self.records.iter().enumerate().filter(|(_, ((context, _), _))| covers(condition, context));
        let mut rows: Vec<(Sightings, u32)> = covered
            .map(|(index, (_, record))| (bundles.iter().map(|bundle| bundle.sightings[index]).collect(), record.count))
            .filter(|(row, _): &(Sightings, u32)| row.iter().any(Option::is_some))
            .collect();
        rows.sort_by_key(|(row, _)| row.iter().filter(|sight| sight.is_none()).count());
        let mut outcomes: Vec<(u32, Vec<bool>)> = Vec::new();
        for (row, count) in rows {
            let allows = |made: &[bool]| row.iter().zip(made).all(|(sight, &made)| *sight != Some(!made));
            match outcomes.iter_mut().find(|(_, made)| allows(made)) {
                Some((total, _)) => *total += count,
                None => outcomes.push((count, row.iter().map(|&sight| sight == Some(true)).collect())),
            }
            // At even odds, plans expect the change.
            outcomes.sort_by(|first, second| second.cmp(first));
        }
        let changes = |made: Vec<bool>| {
            bundles.iter().zip(made).filter(|(_, made)| *made).flat_map(|(bundle, _)| bundle.changes.clone()).collect()
        };
        outcomes.into_iter().map(|(count, made)| (count, changes(made))).collect()
    }
}

/// Changes that were seen together, and never one without another.
struct Bundle {
    changes: Vec<Change>,
    sightings: Sightings,
}

fn bundled(changes: Vec<(Change, Sightings)>) -> Vec<Bundle> {
    let mut bundles: Vec<Bundle> = Vec::new();
    for (change, sightings) in changes {
        let agrees = |bundle: &&mut Bundle| {
            let pairs = || bundle.sightings.iter().zip(&sightings).filter_map(|(first, second)| first.zip(*second));
            pairs().all(|(first, second)| first == second) && pairs().any(|(first, _)| first)
        };
        match bundles.iter_mut().find(agrees) {
            Some(bundle) => {
                bundle.changes.push(change);
                bundle.sightings.iter_mut().zip(&sightings).for_each(|(ours, &theirs)| *ours = ours.or(theirs));
            }
            None => bundles.push(Bundle { changes: vec![change], sightings }),
        }
    }
    bundles
}
