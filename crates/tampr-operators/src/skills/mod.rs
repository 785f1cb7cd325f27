//! Skills: each is an operator, which says when it applies and what it achieves, and a policy that achieves that.

mod discover;
mod execute;
mod imitate;
mod lift;

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Domain, Fact, Formula, Plan, Problem, Solution, Step, Term};

use crate::planning::solve;
use crate::text::{head, parameters, within};
use crate::{Error, Fault, Model, Vocabulary};
pub use discover::{LearnedSkill, Lesson};
pub use execute::Execution;
pub use imitate::{Demonstration, LearnedPolicy};

/// The states that a search may visit with every skill, and with the preferred ones alone.
const EFFORT: usize = 20_000;
const PREFERRED_EFFORT: usize = 2_000;
/// A sequence of skills comes to at most this many steps.
const MAX_SEQUENCE: usize = 1_000;
/// A policy is stopped after this many steps.
const MAX_POLICY_STEPS: usize = 10_000;

/// What a [`Policy`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The object for each of the skill's parameters.
    pub arguments: &'a [String],
    /// All that is true now, each fact written as `(on a b)` with its predicate in lower case.
    pub facts: &'a [String],
    /// How many steps the policy has taken since the skill began.
    pub steps: usize,
}

/// Gives a skill's next step, or `None` to give up. It is not asked once the skill's effects hold. A step that names
/// another skill runs that skill, and any other goes to the simulator.
pub type Policy = Box<dyn FnMut(&Turn) -> Result<Option<Step>, Fault> + Send>;

/// A set of skills, and a planner that chains them.
///
/// Operators may use `(goal-P …)` for each predicate `P`. It holds where the goal is a conjunction that has `(P …)`.
#[must_use]
pub struct Skills {
    /// With the `goal-` predicates.
    vocabulary: Vocabulary,
    /// An action for each skill.
    domain: Domain,
    bodies: Vec<Body>,
    /// The domains to plan with, in order, and the effort for each. Made when they are first needed.
    attempts: std::sync::OnceLock<Vec<(Domain, usize)>>,
    preferred: Vec<usize>,
    replans: usize,
    tries: usize,
}

enum Body {
    /// The simulator's action of the same name.
    Action,
    Policy(Policy),
    /// A policy that was learned from demonstrations, or written as one would be.
    Rules(Vec<imitate::Rule>),
    /// Earlier skills, each with the parameters that are its arguments.
    Sequence(Vec<(usize, Vec<usize>)>),
}

impl Skills {
    /// A skill for each action of a PDDL domain. Its policy is the simulator's action of that name.
    pub fn new(domain: &str) -> Result<Self, tampr_pddl::Error> {
        let operators = Domain::parse(domain)?;
        Ok(Self::with(&Vocabulary::parse(domain)?, operators))
    }

    /// A skill for each of a model's operators, with its likeliest outcome.
    pub fn from_model(model: &Model) -> Self {
        Self::with(&model.vocabulary, model.domain().clone())
    }

    fn with(vocabulary: &Vocabulary, mut domain: Domain) -> Self {
        let vocabulary = vocabulary.with_goal_predicates();
        domain.predicates.clone_from(&vocabulary.domain().predicates);
        let bodies = domain.actions.iter().map(|_| Body::Action).collect();
        Self { vocabulary, domain, bodies, attempts: Default::default(), preferred: Vec::new(), replans: 50, tries: 3 }
    }

    /// Sets how often [`achieve`](Self::achieve) may be surprised before it gives up; 50 by default.
    pub fn replans(self, replans: usize) -> Self {
        Self { replans, ..self }
    }

    /// Sets how often in a row a skill may fail with the same arguments before plans go around it; 3 by default.
    pub fn tries(self, tries: usize) -> Self {
        Self { tries, ..self }
    }

    /// Adds a skill whose operator is the text of a PDDL `(:action …)`.
    pub fn register(
        &mut self,
        operator: &str,
        policy: impl FnMut(&Turn) -> Result<Option<Step>, Fault> + Send + 'static,
    ) -> Result<(), Error> {
        self.add(self.extended(operator)?, Body::Policy(Box::new(policy)));
        Ok(())
    }

    /// Adds a skill that runs others in order. The arguments of `calls` are the operator's parameters, such as `?x`.
    pub fn register_sequence(&mut self, operator: &str, calls: &[Step]) -> Result<(), Error> {
        let (domain, parameters) = (self.extended(operator)?, parameters(&Sexpr::read(operator)?));
        let kinds = &domain.actions[self.bodies.len()].parameters;
        let resolve = |step: &Step| {
            let skill = self.named(&step.action)?;
            let place = |name: &String| parameters.iter().position(|parameter| *parameter == name.to_lowercase());
            let places: Option<Vec<usize>> = step.arguments.iter().map(place).collect();
            let needs = &self.domain.actions[skill].parameters;
            let fits = |places: &Vec<usize>| {
                places.len() == needs.len()
                    && places.iter().zip(needs).all(|(&at, &it)| domain.is_subtype(kinds[at], it))
            };
            let misfit = || Error::Input(format!("{step} needs one of the operator's parameters for each of its own"));
            Ok((skill, places.filter(fits).ok_or_else(misfit)?))
        };
        let calls: Vec<_> = calls.iter().map(resolve).collect::<Result<_, Error>>()?;
        if calls.iter().map(|(skill, _)| self.length(*skill)).sum::<usize>() > MAX_SEQUENCE || calls.is_empty() {
            return Err(Error::Input(format!("a sequence must come to between 1 and {MAX_SEQUENCE} steps")));
        }
        self.add(domain, Body::Sequence(calls));
        Ok(())
    }

    /// Plans with only these skills first, and with all but the sequences if that fails. No name ends the preference.
    pub fn prefer(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.preferred = names.iter().map(|name| self.named(name.as_ref())).collect::<Result<_, _>>()?;
        self.attempts.take();
        Ok(())
    }

    /// An action for each skill. [`Problem::parse`] needs it.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// The skills that would solve a problem, with each sequence written out. There is none if a bounded search fails.
    pub fn plan(&self, problem: &Problem) -> Option<Plan> {
        let problem = self.with_goal_facts(problem);
        self.attempts().iter().find_map(|(domain, effort)| Some(self.attempt(domain, &problem, *effort)?.plan))
    }

    fn attempts(&self) -> &[(Domain, usize)] {
        self.attempts.get_or_init(|| {
            let every: Vec<usize> = (0..self.bodies.len()).collect();
            let basic: Vec<usize> = every.iter().copied().filter(|&skill| !self.is_sequence(skill)).collect();
            let first = if self.preferred.is_empty() { &every } else { &self.preferred };
            let first = (*first != basic).then(|| (self.only(first), PREFERRED_EFFORT));
            first.into_iter().chain([(self.only(&basic), EFFORT)]).collect()
        })
    }

    /// A sequence's operator may be wrong, so a plan with one is checked by the operators of its parts.
    fn attempt(&self, domain: &Domain, problem: &Problem, effort: usize) -> Option<Solution> {
        let mut solution = solve(domain, problem, false, effort)?;
        let mut steps = Vec::new();
        for step in &solution.plan.steps {
            self.unfold(self.named(&step.action).ok()?, &step.arguments, &mut |skill, arguments| {
                steps.push(Step { action: self.domain.actions[skill].name.clone(), arguments: arguments.to_vec() });
            });
        }
        let is_direct = std::mem::replace(&mut solution.plan.steps, steps) == solution.plan.steps;
        (is_direct || solution.plan.validate(&self.domain, problem).is_ok()).then_some(solution)
    }

    /// Visits the skills that are not sequences, and that a skill comes to.
    fn unfold<T: Clone>(&self, skill: usize, arguments: &[T], visit: &mut impl FnMut(usize, &[T])) {
        let Body::Sequence(calls) = &self.bodies[skill] else { return visit(skill, arguments) };
        for (part, places) in calls {
            self.unfold(*part, &places.iter().map(|&place| arguments[place].clone()).collect::<Vec<_>>(), visit);
        }
    }

    fn length(&self, skill: usize) -> usize {
        let mut length = 0;
        self.unfold(skill, &vec![(); self.domain.actions[skill].parameters.len()], &mut |_, _| length += 1);
        length
    }

    fn with_goal_facts(&self, problem: &Problem) -> Problem {
        let mut problem = problem.clone();
        problem.initial.extend(self.goal_facts(&problem.goal));
        problem
    }

    fn goal_facts(&self, goal: &Formula) -> Vec<Fact> {
        let object = |term: &Term| if let Term::Object(object) = *term { Some(object) } else { None };
        match goal {
            Formula::And(parts) => parts.iter().flat_map(|part| self.goal_facts(part)).collect(),
            Formula::Atom(atom) => {
                let arguments: Option<_> = atom.arguments.iter().map(object).collect();
                let fact = self.vocabulary.goal_predicate(atom.predicate).zip(arguments);
                fact.map(|(predicate, arguments)| Fact { predicate, arguments }).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn only(&self, skills: &[usize]) -> Domain {
        let mut domain = self.domain.clone();
        domain.actions = skills.iter().map(|&skill| self.domain.actions[skill].clone()).collect();
        domain
    }

    fn is_sequence(&self, skill: usize) -> bool {
        matches!(self.bodies[skill], Body::Sequence(_))
    }

    fn named(&self, name: &str) -> Result<usize, Error> {
        let skill = self.domain.actions.iter().position(|action| action.name.eq_ignore_ascii_case(name));
        skill.ok_or_else(|| Error::Input(format!("there is no skill `{name}`")))
    }

    /// The domain with one more action.
    fn extended(&self, operator: &str) -> Result<Domain, tampr_pddl::Error> {
        let item = Sexpr::read(operator)?;
        if head(&item) != ":action" {
            return Err(item.error("expected `(:action …)`"));
        }
        within("(define (domain skill)", operator, ")", |text| self.domain.clone().extended(text))
    }

    fn add(&mut self, domain: Domain, body: Body) {
        self.domain = domain;
        self.bodies.push(body);
        self.attempts.take();
    }
}
