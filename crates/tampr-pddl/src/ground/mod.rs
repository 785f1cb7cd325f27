//! Binds variables to objects. Only what can be reached if nothing is ever deleted gets bound.

mod clauses;
mod expand;
mod facts;
mod grounder;
mod instantiate;
mod ranges;
mod reach;

use crate::budget::Budget;
use crate::lists::Lists;
use crate::model::Role;
use crate::task::{Layout, State};
use crate::{Domain, Fact, NoPlan, Problem, Task};
use clauses::Program;
pub use expand::{Expander, GroundAction, Interpretation};
use facts::{Facts, Row, RowSet};
pub use grounder::Grounder;
use instantiate::{Instantiator, STATIC};
use reach::News;

impl Task {
    /// Grounds `problem`, with no limit on time or memory.
    ///
    /// # Panics
    /// If the problem does not pass [`Problem::check`] with this domain.
    pub fn ground(domain: &Domain, problem: &Problem) -> Self {
        Self::ground_within(domain, problem, &Budget::unlimited()).expect("an unlimited budget never runs out")
    }

    pub(crate) fn ground_within(domain: &Domain, problem: &Problem, budget: &Budget) -> Result<Self, NoPlan> {
        Context::new(domain, problem, domain.roles(), budget).ground(problem.initial.iter(), true)
    }
}

/// The facts that the rules derive when just the facts of `state` hold.
pub(crate) fn derived_facts<'a>(
    domain: &Domain,
    problem: &Problem,
    state: impl ExactSizeIterator<Item = &'a Fact>,
    budget: &Budget,
) -> Result<Vec<Fact>, NoPlan> {
    let frozen = domain.roles().into_iter().map(|role| if role == Role::Fluent { Role::Static } else { role });
    let task = Context::new(domain, problem, frozen.collect(), budget).ground(state, false)?;
    Ok(task.facts(&task.initial).collect())
}

fn row(Fact { predicate, arguments }: &Fact) -> Row {
    [predicate].into_iter().chain(arguments).map(|&number| number as u32).collect()
}

/// What every stage of grounding looks things up in.
struct Context<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    roles: Vec<Role>,
    /// The objects of each type.
    members: Lists<u32>,
    budget: &'a Budget<'a>,
}

impl<'a> Context<'a> {
    fn new(domain: &'a Domain, problem: &'a Problem, roles: Vec<Role>, budget: &'a Budget<'a>) -> Self {
        Self { domain, problem, roles, members: domain.types.members(&problem.objects), budget }
    }

    #[inline]
    fn has_type(&self, object: u32, kind: usize) -> bool {
        self.domain.is_subtype(self.problem.objects[object as usize].kind, kind)
    }

    fn ground<'f>(&self, initial: impl ExactSizeIterator<Item = &'f Fact>, with_actions: bool) -> Result<Task, NoPlan> {
        let objects = self.problem.objects.len();
        self.budget.check(Facts::index_bytes(self.domain, objects))?;
        let mut facts = Facts::new(self.domain, objects, initial.len() + 4 * objects);
        initial.for_each(|fact| _ = facts.set.insert(&row(fact)));
        let given = facts.set.rows.len();
        let (program, mut instances) =
            (Program::new(self.domain, &self.roles, with_actions), RowSet::with_capacity(given));
        reach::reach(self, &program, &mut facts, &mut instances, News::Everything)?;
        self.instantiate(facts, instances.rows, given)
    }

    /// The task of what was reached. The fluent facts among the first `given` hold at the start.
    fn instantiate(&self, facts: Facts, instances: Lists<u32>, given: usize) -> Result<Task, NoPlan> {
        let rows = &facts.set.rows;
        let with_role = |role| (0..rows.len()).filter(move |&fact| self.roles[rows[fact][0] as usize] == role);
        let mut numbers = vec![STATIC; rows.len()];
        let basic = with_role(Role::Fluent).zip(0..).map(|(fact, atom)| numbers[fact] = atom).count();
        let first_derived = Layout::first_derived(basic);
        let derived =
            with_role(Role::Derived).zip(first_derived as u32..).map(|(fact, atom)| numbers[fact] = atom).count();

        let mut instantiator = Instantiator::new(self, &facts, &numbers, first_derived + derived);
        let rules = Lists::grouped(self.roles.len(), || self.domain.rules.iter().map(|rule| rule.predicate).zip(0..));
        for fact in with_role(Role::Derived) {
            let objects = &rows[fact][1..];
            for rule in rules[rows[fact][0] as usize].iter().map(|&rule: &usize| &self.domain.rules[rule]) {
                instantiator.step()?;
                if objects.iter().zip(&rule.parameters).all(|(&object, &kind)| self.has_type(object, kind)) {
                    instantiator.derive(numbers[fact] as usize, objects, &rule.body)?;
                }
            }
        }
        let mut instances: Vec<&[u32]> = instances.iter().collect();
        instances.sort_unstable();
        let mut operators = Vec::with_capacity(instances.len());
        for instance in instances {
            instantiator.step()?;
            operators.extend(instantiator.operator(instance[0] as usize, &instance[1..])?);
        }
        let goal = instantiator.goal()?;

        let Instantiator { atoms, rules, .. } = instantiator;
        let layout = Layout { basic, derived: first_derived..atoms };
        let initial = State::new(&layout, with_role(Role::Fluent).take_while(|&fact| fact < given).count());
        let mut names = vec![None; atoms];
        numbers
            .iter()
            .zip(0..)
            .filter(|(atom, _)| **atom != STATIC)
            .for_each(|(&atom, fact)| names[atom as usize] = Some(fact));
        Ok(Task::new(layout, initial, operators, rules, goal, (facts.set.rows, names)))
    }
}
