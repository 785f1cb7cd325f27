//! How likely a list of rules makes the demonstrations, and the greedy search for a likely list.
//!
//! The demonstrator is taken to go down the list. At a rule that allows some calls it takes one of them at random, or
//! with a chance that the rule has for itself goes on to the next. After the last rule it stops. Scores are logarithms.

use fixedbitset::FixedBitSet;
use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;
use tampr_pddl::Domain;

use super::Demonstration;
use super::grammar::{DEPTH, Grammar};
use super::program::{Rule, Test, View, meets_goal};
use super::starts::Start;
use crate::Error;
use crate::world::Call;

/// The price of a step that no rule accounts for, and of a state in which a rule allows an unwanted call.
const SLIP: f64 = 5.0;
const BEAM: usize = 4;
/// One test may be of no use without the next, so the beam also has so many rules of the simplest tests.
const SIMPLE_BEAM: usize = 24;
const MAX_TESTS: usize = 4;
const MAX_RULES: usize = 32;
/// The calls that apply, summed over all the states that are shown.
const MAX_CHOICES: usize = 50_000;

/// A rule, as its action and the numbers of its features in order.
pub(super) type Draft = (usize, Vec<usize>);

pub(super) struct Evidence {
    actions: Vec<Choices>,
    /// For each state, whether the demonstrator stopped there.
    stops: Vec<bool>,
    /// The logarithm of each number's factorial.
    factorials: Vec<f64>,
}

/// The calls of one action that apply in the states that are shown. Each set of bits has one for each call.
struct Choices {
    states: Vec<usize>,
    taken: FixedBitSet,
    /// With no goal to judge by, those that the demonstrator did not take then or later.
    unwanted: FixedBitSet,
    features: Vec<Feature>,
}

struct Feature {
    test: (Test, bool),
    holds: FixedBitSet,
    /// What it takes to name this among the features that are as simple.
    price: f64,
    is_simplest: bool,
}

/// What is left to the later rules of a list.
struct Rest {
    /// For each action, its calls that no rule has allowed, in the states whose step is not yet accounted for.
    calls: Vec<FixedBitSet>,
    /// For each state, how many such calls it has, and one more for stopping. It is 0 once its step is accounted for.
    counts: Vec<usize>,
}

impl Evidence {
    /// Rules may call these `actions` of the domain. The `starts` tell apart the tests that the demonstrations do not.
    pub(super) fn new(
        domain: &Domain,
        actions: &[usize],
        episodes: &[Demonstration],
        starts: &[Start],
    ) -> Result<Self, Error> {
        let all = episodes.iter().flat_map(|it| (0..it.states.len()).map(move |at| (it, at)));
        // A goal that is met stops a policy by itself.
        let shown = Vec::from_iter(all.filter(|(it, at)| meets_goal(&it.world, &it.states[*at]) != Some(true)));
        let mut states = Vec::from_iter(shown.iter().map(|(it, at)| (&*it.world, &it.states[*at])));
        states.extend(starts.iter().map(|(world, state)| (&**world, state)));
        let view = View::new(states.clone());
        let (grammar, mut total) = (Grammar::new(&episodes[0].world.vocabulary, &view), 0);
        let mut choices = |action: usize| {
            let mut calls: Vec<(usize, Call)> = Vec::new();
            for (number, (world, state)) in states.iter().enumerate().filter(|_| actions.contains(&action)) {
                let most = (MAX_CHOICES + 1).saturating_sub(total + calls.len());
                let applicable = Rule { action, tests: Vec::new() }.calls(domain, world, state, most)?;
                calls.extend(applicable.into_iter().map(|call| (number, call)));
            }
            let count = calls.partition_point(|(state, _)| *state < shown.len());
            total += count;
            if total > MAX_CHOICES {
                return Err(Error::Input(format!(
                    "the demonstrations offer more than the limit of {MAX_CHOICES} choices in all: show smaller ones"
                )));
            }
            let features = features(&grammar, &view, &calls, count);
            let is_taken = |(state, call): &(usize, Call)| shown[*state].0.calls.get(shown[*state].1) == Some(call);
            let taken = bits(count, |call| is_taken(&calls[call]));
            let unwanted = bits(count, |call| {
                let ((episode, at), call) = (shown[calls[call].0], &calls[call].1);
                meets_goal(&episode.world, &episode.states[at]).is_none() && !episode.calls[at..].contains(call)
            });
            Ok(Choices { states: calls[..count].iter().map(|(state, _)| *state).collect(), taken, unwanted, features })
        };
        let actions = (0..domain.actions.len()).map(&mut choices).collect::<Result<_, _>>()?;
        let mut factorials = vec![0.0];
        (1..=total + shown.len() + 1).for_each(|number| factorials.push(factorials[number - 1] + (number as f64).ln()));
        Ok(Self { actions, stops: shown.iter().map(|(it, at)| *at == it.calls.len()).collect(), factorials })
    }

    pub(super) fn rule(&self, (action, features): &Draft) -> Rule {
        let tests = features.iter().map(|&feature| self.actions[*action].features[feature].test.clone());
        Rule { action: *action, tests: tests.collect() }
    }

    /// The prior times the likelihood.
    pub(super) fn posterior(&self, list: &[Draft]) -> f64 {
        let (mut rest, mut score) = (self.whole(), 0.0);
        for draft in list {
            let allowed = self.allowed(&rest, draft);
            let [gain, slips] = self.gain(&rest, draft.0, allowed.ones());
            score += gain - slips - self.price(draft);
            self.strike(&mut rest, draft.0, &allowed);
        }
        let open = rest.counts.iter().zip(&self.stops).filter(|(count, _)| **count > 0);
        score + open.map(|(&count, &stops)| if stops { self.log(count) } else { -SLIP }).sum::<f64>()
    }

    /// The numbers of the features that nearly all of the steps that a rule allows have too.
    pub(super) fn compatible(&self, draft: &Draft) -> impl Iterator<Item = usize> {
        let Choices { taken, features, .. } = &self.actions[draft.0];
        let steps = &self.allowed(&self.whole(), draft) & taken;
        (0..features.len())
            .filter(move |&number| 4 * steps.difference_count(&features[number].holds) <= steps.count_ones(..))
    }

    /// Each rule of one test that allows a step that was taken.
    pub(super) fn simple_rules(&self) -> impl Iterator<Item = Draft> {
        self.actions.iter().enumerate().flat_map(|(action, Choices { taken, features, .. })| {
            (0..features.len()).filter(|&it| !features[it].holds.is_disjoint(taken)).map(move |it| (action, vec![it]))
        })
    }

    /// Adds the best rule until every step is accounted for. The prior has this `weight`, and the runners-up go into `pool`.
    pub(super) fn cover(&self, weight: f64, pool: &mut Vec<Draft>) -> Vec<Draft> {
        let (mut rest, mut list) = (self.whole(), Vec::new());
        while list.len() < MAX_RULES {
            let mut found = Vec::from_iter((0..self.actions.len()).flat_map(|it| self.best_rules(&rest, it, weight)));
            found.sort_by_cached_key(|it| OrderedFloat(-it.0));
            let Some((_, best)) = found.first().cloned() else { break };
            pool.extend(found.into_iter().map(|(_, draft)| draft));
            let allowed = self.allowed(&rest, &best);
            self.strike(&mut rest, best.0, &allowed);
            list.push(best);
        }
        list
    }

    /// A beam search among the rules for one action that account for some step.
    fn best_rules(&self, rest: &Rest, action: usize, weight: f64) -> Vec<(f64, Draft)> {
        let Choices { taken, features, .. } = &self.actions[action];
        if rest.calls[action].is_disjoint(taken) {
            return Vec::new();
        }
        let (bare, [gain, slips]) = ((action, Vec::new()), self.gain(rest, action, rest.calls[action].ones()));
        let mut best = vec![(gain - slips - weight * self.price(&bare), bare)];
        let mut beam = best.clone();
        for _ in 0..MAX_TESTS {
            let (mut longer, mut simple) = (Vec::new(), Vec::new());
            for (_, draft) in &beam {
                let allowed = self.allowed(rest, draft);
                let (steps, price) = (&allowed & taken, self.price(draft));
                let is_simple = draft.1.iter().all(|&number| features[number].is_simplest);
                let narrows = |it: &Feature| !it.holds.is_disjoint(&steps) && !allowed.is_subset(&it.holds);
                for (number, feature) in features.iter().enumerate().filter(|(_, feature)| narrows(feature)) {
                    let [gain, slips] = self.gain(rest, action, (&allowed & &feature.holds).ones());
                    longer.push((gain - slips - weight * (price + feature.price), draft, number));
                    simple.extend((is_simple && feature.is_simplest).then_some((gain, draft, number)));
                }
            }
            let [longer, simple] = [(longer, BEAM), (simple, SIMPLE_BEAM)].map(|(mut scored, width)| {
                scored.sort_by_cached_key(|it| OrderedFloat(-it.0));
                let drafts = scored.into_iter().map(|(score, (_, numbers), number)| {
                    let mut numbers = [&numbers[..], &[number]].concat();
                    numbers.sort_unstable();
                    (score, (action, numbers))
                });
                let mut seen = FxHashSet::default();
                Vec::from_iter(drafts.filter(|(_, draft)| seen.insert(self.allowed(rest, draft))).take(width))
            });
            best.extend(longer.iter().cloned());
            beam = [longer, simple].concat();
        }
        best.sort_by_cached_key(|it| OrderedFloat(-it.0));
        best.truncate(BEAM);
        best
    }

    /// How much likelier the steps are with a rule that allows these calls next than if they were chosen at random, and the
    /// price of the unwanted calls among them.
    fn gain(&self, rest: &Rest, action: usize, allowed: impl Iterator<Item = usize>) -> [f64; 2] {
        let Choices { states, taken, unwanted, .. } = &self.actions[action];
        let (mut allowed, mut gain, mut slips, mut followed, mut passed) = (allowed.peekable(), 0.0, 0.0, 0, 0);
        while let Some(state) = allowed.peek().map(|&call| states[call]) {
            let (mut count, mut is_followed, mut is_slip, all) = (0, false, false, rest.counts[state]);
            while let Some(call) = allowed.next_if(|&call| states[call] == state) {
                (count, is_followed, is_slip) = (count + 1, is_followed || taken[call], is_slip || unwanted[call]);
            }
            gain += self.log(all) - self.log(if is_followed { count } else { all - count });
            slips += if is_slip { SLIP } else { 0.0 };
            *(if is_followed { &mut followed } else { &mut passed }) += 1;
        }
        // The rule's chance of being followed is integrated out.
        [gain + self.factorials[followed] + self.factorials[passed] - self.factorials[followed + passed + 1], slips]
    }

    fn log(&self, number: usize) -> f64 {
        self.factorials[number] - self.factorials[number - 1]
    }

    fn price(&self, (action, numbers): &Draft) -> f64 {
        let features = numbers.iter().map(|&number| self.actions[*action].features[number].price);
        (1.0 + self.actions.len() as f64).ln() + features.sum::<f64>()
    }

    fn allowed(&self, rest: &Rest, (action, numbers): &Draft) -> FixedBitSet {
        let mut allowed = rest.calls[*action].clone();
        numbers.iter().for_each(|&number| allowed &= &self.actions[*action].features[number].holds);
        allowed
    }

    fn whole(&self) -> Rest {
        let mut counts = vec![1; self.stops.len()];
        self.actions.iter().flat_map(|choices| &choices.states).for_each(|&state| counts[state] += 1);
        Rest { calls: self.actions.iter().map(|choices| bits(choices.states.len(), |_| true)).collect(), counts }
    }

    fn strike(&self, rest: &mut Rest, action: usize, allowed: &FixedBitSet) {
        let Choices { states, taken, .. } = &self.actions[action];
        allowed.ones().for_each(|call| rest.counts[states[call]] -= 1);
        allowed.intersection(taken).for_each(|call| rest.counts[states[call]] = 0);
        rest.calls[action].difference_with(allowed);
        for (calls, Choices { states, .. }) in rest.calls.iter_mut().zip(&self.actions) {
            *calls &= &bits(states.len(), |call| rest.counts[states[call]] > 0);
        }
    }
}

/// The simplest test, and its negation, for each way in which a test divides the calls. The first `shown` of
/// those are in the demonstrations.
fn features(grammar: &Grammar, view: &View, calls: &[(usize, Call)], shown: usize) -> Vec<Feature> {
    let mut seen = FxHashSet::from_iter([true, false].map(|value| bits(calls.len(), |_| value)));
    let mut features = Vec::new();
    for depth in (0..=DEPTH).filter(|_| shown > 0) {
        let simpler = features.len();
        for test in grammar.tests(calls[0].1.arguments.len(), depth) {
            let judge = view.judge(&test);
            let mut holds = bits(calls.len(), |call| judge(calls[call].0, &calls[call].1.arguments));
            for value in [true, false] {
                if seen.insert(holds.clone()) {
                    features.push(Feature {
                        test: (test.clone(), value),
                        holds: bits(shown, |call| holds[call]),
                        price: 0.0,
                        is_simplest: depth == 0,
                    });
                }
                holds.toggle_range(..);
            }
        }
        let price = (features.len() as f64).ln();
        features[simpler..].iter_mut().for_each(|feature| feature.price = price);
    }
    features
}

fn bits(length: usize, is_set: impl Fn(usize) -> bool) -> FixedBitSet {
    let mut bits = FixedBitSet::with_capacity(length);
    bits.extend((0..length).filter(|&index| is_set(index)));
    bits
}
