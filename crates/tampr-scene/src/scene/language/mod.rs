//! The PDDL that a scene holds: its goal, its facts and its own domain.
//!
//! `tampr-pddl` reads and grounds it. `vocabulary` tells that crate what a scene's names and built-in predicates are, and
//! `atoms` turns the ground atoms that come back into the model's own.

mod atoms;
mod vocabulary;

use tampr_collision::BodySet;
use tampr_pddl::embedded::{Expander, GroundAction, Reader};

use super::{Atom, Formula, Rule, SceneBuilder};

use crate::fault::Fault;
use atoms::{Atoms, call_text};
use vocabulary::Vocabulary;

/// How many atoms and bindings may be looked at in all.
const MAX_EXPANSION: usize = 2_000_000;
const MAX_RULES: usize = 10_000;
const MAX_GOAL_ATOMS: usize = 2_000;
/// The planner's own steps begin with these words, so no action of the user's may.
const BUILT_IN_ACTIONS: [&str; 9] = ["pick", "place", "stack", "park", "enter", "leave", "reach", "assume", "withdraw"];
/// The same for steps that move jointed bodies. In a scene that has none, these names are free.
const JOINTED_ACTIONS: [&str; 2] = ["grasp", "operate"];
/// The same for steps that push.
const PUSHING_ACTIONS: [&str; 2] = ["approach", "push"];

/// A scene's PDDL once it is ground. The fields are those of [`Scene`](super::Scene).
pub(super) struct Task {
    pub(super) goal: Formula,
    pub(super) conditions: Vec<(usize, Formula)>,
    pub(super) rules: Vec<Rule>,
    pub(super) rule_names: Vec<String>,
    pub(super) facts: Vec<String>,
    pub(super) initial_facts: BodySet,
}

/// Reads and grounds conditions and actions.
struct Grounding<'a> {
    reader: &'a Reader<'a>,
    expander: Expander<'a, Atoms<'a>>,
}

impl<S> SceneBuilder<S> {
    pub(super) fn task(&self, is_mobile: bool) -> Result<Task, Fault> {
        let vocabulary = Vocabulary::new(self, is_mobile);
        let mut reader = vocabulary.reader()?;
        self.read_domain(&mut reader).map_err(|error| Fault::in_pddl("domain", error))?;
        for (index, fact) in self.facts.iter().enumerate() {
            let path = vec![index.to_string(), "facts".to_owned()];
            reader.read_fact(fact).map_err(|error| Fault { path, ..Fault::in_pddl("facts", error) })?;
        }

        let expander = Expander::new(&reader, Atoms::new(&vocabulary), MAX_EXPANSION);
        let mut grounding = Grounding { reader: &reader, expander };
        let rules = grounding.rules().map_err(|error| Fault::in_pddl("domain", error))?;
        let (conditions, goal) = (self.conditions(&mut grounding)?, self.ground_goal(&mut grounding)?);

        let (domain, facts) = (reader.domain(), grounding.expander.interpretation().facts());
        let mut initial_facts = BodySet::with_capacity(facts.len());
        initial_facts.extend((0..facts.len()).filter(|&fact| reader.is_initial(&facts[fact])));
        let facts = facts.iter().map(|it| call_text(domain, &domain.predicates[it.predicate].name, &it.arguments));
        let rule_names = domain.actions.iter().map(|action| action.name.clone()).collect();
        Ok(Task { goal, conditions, rules, rule_names, facts: facts.collect(), initial_facts })
    }

    fn read_domain(&self, reader: &mut Reader) -> Result<(), tampr_pddl::Error> {
        self.domain.iter().try_for_each(|text| reader.read_domain(text))?;
        for (index, name) in reader.domain().actions.iter().map(|action| action.name.as_str()).enumerate() {
            let message = if BUILT_IN_ACTIONS.contains(&name) {
                format!("there is an action named `{name}` already")
            } else if !self.jointed.is_empty() && JOINTED_ACTIONS.contains(&name) {
                format!("there is an action named `{name}` already, since the scene has jointed bodies")
            } else if PUSHING_ACTIONS.contains(&name) && self.movable.iter().any(|body| body.rigid.is_pushable) {
                format!("there is an action named `{name}` already, since the scene has pushable bodies")
            } else {
                continue;
            };
            return Err(reader.action_error(index, message));
        }
        Ok(())
    }

    /// Each fixed body that has a `while`, with that condition.
    fn conditions(&self, grounding: &mut Grounding) -> Result<Vec<(usize, Formula)>, Fault> {
        let texts = self.fixed.iter().enumerate().filter_map(|(index, body)| Some((index, body.condition.as_ref()?)));
        let conditions = texts.map(|(index, text)| {
            let fault = match grounding.condition(text) {
                Ok(condition) if condition.literals().iter().all(|(atom, _)| matches!(atom, Atom::Fact(_))) => {
                    return Ok((self.movable.len() + self.jointed.len() + index, condition));
                }
                Ok(_) => Fault::new("`while` may use only the domain's own predicates").under("while"),
                Err(error) => Fault { offset: Some(error.offset), ..Fault::new(error.message).under("while") },
            };
            Err(fault.about(self.fixed[index].name()).under(index).under("fixed"))
        });
        conditions.collect()
    }

    fn ground_goal(&self, grounding: &mut Grounding) -> Result<Formula, Fault> {
        let text = self.goal.as_ref().ok_or_else(|| Fault::new("the scene has no `goal`"))?;
        let goal = grounding.condition(text).map_err(|error| Fault::in_pddl("goal", error))?;
        if goal.literals().len() > MAX_GOAL_ATOMS {
            return Err(Fault::new(format!("the goal has more than the limit of {MAX_GOAL_ATOMS} atoms")).under("goal"));
        }
        Ok(goal)
    }
}

impl Grounding<'_> {
    fn condition(&mut self, text: &str) -> Result<Formula, tampr_pddl::Error> {
        self.expander.condition(&self.reader.read_condition(text)?)
    }

    /// Every binding of the user's actions that the unchanging facts allow.
    fn rules(&mut self) -> Result<Vec<Rule>, tampr_pddl::Error> {
        let (domain, mut rules) = (self.reader.domain(), Vec::new());
        for (index, action) in domain.actions.iter().enumerate() {
            let room = MAX_RULES + 1 - rules.len();
            for GroundAction { arguments, precondition, effects } in self.expander.action(index, room)? {
                let atoms = self.expander.interpretation();
                let effects =
                    effects.into_iter().map(|(fact, value, when)| (atoms.number(fact), value, when)).collect();
                let name = call_text(domain, &action.name, &arguments);
                let arguments = arguments.iter().map(|&object| domain.constants[object].name.clone()).collect();
                rules.push(Rule { name, action: action.name.clone(), arguments, precondition, effects });
            }
            if rules.len() > MAX_RULES {
                let message = format!("the actions have more than the limit of {MAX_RULES} bindings");
                return Err(self.reader.action_error(index, message));
            }
        }
        Ok(rules)
    }
}
