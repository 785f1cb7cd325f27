//! An operator as a PDDL action.

use tampr_pddl::{Atom, Term};

use super::effects::{Change, Rule, Scope};
use super::frame::{Feature, Frame};
use super::operator::Operator;
use crate::Vocabulary;
use crate::text::call;

/// A list goes on one line if its parts take no more columns than this.
const WIDTH: usize = 90;

impl Operator {
    /// Without chances, the action works wherever it has been seen to, and has its likeliest outcome.
    pub(super) fn text(&self, vocabulary: &Vocabulary, with_chances: bool) -> String {
        let writer = |frame| Writer::new(vocabulary, self.action, frame);
        let own = writer(self.frame());
        let conditions: Vec<String> = self.cases.iter().map(|case| own.condition(&case.literals)).collect();
        let effects = self.scopes.iter().flat_map(|scope| writer(&scope.frame).effects(scope, with_chances));
        let mut effects: Vec<String> = effects.collect();
        if with_chances && self.cases.iter().any(|case| case.no > 0) {
            let all = joined("and", effects);
            let case = |(case, condition): (&super::concept::Case, &String)| {
                let effect = lottery(vec![(case.yes, all.clone())], case.yes + case.no);
                if self.cases.len() == 1 { effect } else { list("when", vec![condition.clone(), effect]) }
            };
            effects = self.cases.iter().zip(&conditions).map(case).collect();
        }
        effects.extend(vocabulary.costs(self.action));
        let [precondition, effect] =
            [joined("or", conditions), joined("and", effects)].map(|text| text.replace('\n', "\n    "));
        let note = if self.cases.is_empty() { "\n  ; This action was never seen to change anything." } else { "" };
        let (name, parameters) = (&vocabulary.domain().actions[self.action].name, own.declaration(0));
        let fields = format!(":parameters {parameters}\n    :precondition {precondition}\n    :effect {effect}");
        format!("\n{note}\n  (:action {name}\n    {fields})")
    }
}

struct Writer<'a> {
    vocabulary: &'a Vocabulary,
    frame: &'a Frame,
    /// The name of each of the frame's variables, and then of one more.
    names: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(vocabulary: &'a Vocabulary, action: usize, frame: &'a Frame) -> Self {
        let parameters = vocabulary.parameters(action);
        let spare = ["?z", "?w", "?v"].into_iter().map(str::to_owned).chain((1..).map(|number| format!("?z{number}")));
        let names = parameters.iter().cloned().chain(spare.filter(|name| !parameters.contains(name)));
        Self { vocabulary, frame, names: names.take(frame.kinds.len() + 1).collect() }
    }

    /// The typed list of the frame's variables from `first` on.
    fn declaration(&self, first: usize) -> String {
        let typed = self.names.iter().zip(&self.frame.kinds).map(|(name, &kind)| self.vocabulary.typed(name, kind));
        format!("({})", typed.skip(first).collect::<Vec<_>>().join(" "))
    }

    fn effects(&self, scope: &Scope, with_chances: bool) -> Vec<String> {
        let changes = |changes: &[Change]| -> Vec<String> {
            changes.iter().map(|&(atom, value)| signed(self.atom(&self.frame.atoms[atom]), value)).collect()
        };
        let rule = |rule: &Rule| {
            let mut parts = changes(&if with_chances { rule.certain.clone() } else { rule.likeliest().collect() });
            if with_chances && !rule.outcomes.is_empty() {
                let real = rule.outcomes.iter().filter(|(_, outcome)| !outcome.is_empty());
                let outcomes = real.map(|(count, outcome)| (*count, joined("and", changes(outcome)))).collect();
                parts.push(lottery(outcomes, rule.outcomes.iter().map(|(count, _)| count).sum()));
            }
            if !parts.is_empty() && !rule.condition.is_empty() {
                parts = vec![list("when", vec![self.condition(&rule.condition), joined("and", parts)])];
            }
            if !parts.is_empty() && !scope.quantified().is_empty() {
                let variables = self.declaration(self.frame.kinds.len() - scope.quantified().len());
                parts = vec![list(&format!("forall {variables}"), vec![joined("and", parts)])];
            }
            parts
        };
        scope.rules.iter().flat_map(rule).collect()
    }

    fn condition(&self, literals: &[usize]) -> String {
        joined("and", literals.iter().map(|&literal| self.literal(literal)).collect())
    }

    fn literal(&self, literal: usize) -> String {
        let (witness, value) = match self.frame.meaning(literal) {
            (Feature::Atom(atom), value) => return signed(self.atom(atom), value),
            (Feature::Equal(terms), value) => return signed(call("=", terms.map(|term| self.term(term))), value),
            (Feature::Exists(witness), value) => (witness, value),
        };
        let variable = format!("({})", self.vocabulary.typed(&self.names[self.frame.kinds.len()], witness.kind));
        let part =
            |&(atom, wanted): &(usize, bool), keeps: bool| signed(self.atom(&self.frame.open[atom]), wanted == keeps);
        match (&witness.parts[..], value) {
            (parts, true) => call("exists", [variable, joined("and", parts.iter().map(|it| part(it, true)).collect())]),
            ([first, second], _) => call("forall", [variable, call("imply", [part(first, true), part(second, false)])]),
            (parts, _) => call("forall", [variable, part(&parts[0], false)]),
        }
    }

    fn atom(&self, atom: &Atom) -> String {
        let name = &self.vocabulary.domain().predicates[atom.predicate].name;
        call(name, atom.arguments.iter().map(|&term| self.term(term)))
    }

    fn term(&self, term: Term) -> &str {
        match term {
            Term::Variable(variable) => &self.names[variable],
            Term::Object(constant) => &self.vocabulary.domain().constants[constant].name,
        }
    }
}

/// Probabilities are rounded down, so that they never add up to more than 1.
fn lottery(outcomes: Vec<(u32, String)>, total: u32) -> String {
    let share = |count: u32| (u64::from(count) * 10_000 / u64::from(total)) as f64 / 1e4;
    list("probabilistic", outcomes.into_iter().map(|(count, effect)| format!("{} {effect}", share(count))).collect())
}

fn signed(text: String, value: bool) -> String {
    if value { text } else { call("not", [text]) }
}

fn joined(junction: &str, mut parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.remove(0) } else { list(junction, parts) }
}

fn list(head: &str, parts: Vec<String>) -> String {
    if head.len() + parts.iter().map(|part| part.len() + 1).sum::<usize>() <= WIDTH {
        return call(head, parts);
    }
    let lines: String = parts.iter().map(|part| format!("\n{part}")).collect();
    format!("({head}{})", lines.replace('\n', "\n  "))
}
