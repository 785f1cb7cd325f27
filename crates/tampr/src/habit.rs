//! Habits of arranging bodies, learned from a few plans.

mod facts;

use std::collections::BTreeSet;

use facts::{Arrangement, Place};
use tampr_operators::{Error, Skills};
use tampr_pddl::{Plan as Steps, Problem};
use tampr_scene::{Atom, Formula};

use crate::{InputError, Plan, Scene};

const SKILL: &str = "habit";

/// Rules that say where each body belongs, by tags, sizes and how the regions lie. This needs the cargo feature `learn`.
///
/// ```no_run
/// use tampr::{Habit, Plan, Planner, Scene};
///
/// let (shown, plan) = (Scene::load("shown.toml")?, Plan::load("shown.json")?);
/// let habit = Habit::learn(&[(&shown, &plan)])?;
/// let plan = Planner::new().plan(&habit.apply(&Scene::load("new.toml")?)?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Habit {
    /// The tags that its rules may speak of.
    tags: BTreeSet<String>,
    rules: String,
}

impl Habit {
    /// Learns from plans, each with its scene. Only where each body ends up counts, and in what order, and no goal does.
    pub fn learn(demonstrations: &[(&Scene, &Plan)]) -> Result<Self, InputError> {
        let tags = facts::usable(demonstrations.iter().flat_map(|(scene, _)| scene.tags.values().flatten()));
        let mut skills = Skills::new(&facts::domain(&tags)).map_err(fault)?;
        let shown = demonstrations.iter().zip(1..).map(|((scene, plan), number)| {
            let blame = |cause: String| InputError::new(format!("in demonstration {number}, {cause}"));
            let aimless =
                Scene::from(tampr_scene::Scene { goal: Formula::default(), ..tampr_scene::Scene::clone(scene) });
            aimless.check(plan).map_err(|violation| blame(violation.to_string()))?;
            let start = Arrangement::of(scene);
            let steps = Steps { steps: start.moves(scene, plan)?.into_iter().map(facts::step).collect() };
            let problem = Problem::parse(skills.domain(), &start.problem(scene, &tags)).map_err(fault)?;
            skills.plan_demonstration(&problem, &steps).map_err(|error| blame(error.to_string()))
        });
        let shown = shown.collect::<Result<Vec<_>, _>>()?;
        Self::parse(&skills.imitate(SKILL, &shown).map_err(fault)?.rules)
    }

    /// Reads the text of a habit's [`rules`](Self::rules). A predicate that is not built in stands for a tag.
    pub fn parse(rules: &str) -> Result<Self, InputError> {
        let words = rules.split('(').filter_map(|rest| rest.split(|c: char| c.is_whitespace() || c == ')').next());
        let habit = Self { tags: facts::usable(words), rules: rules.to_owned() };
        habit.skills().map(|_| habit)
    }

    /// Its rules, as text that a person can read and change.
    pub fn rules(&self) -> &str {
        &self.rules
    }

    /// The scene with one more thing in its goal: that each body ends up where the habit would put it.
    pub fn apply(&self, scene: &Scene) -> Result<Scene, InputError> {
        let (skills, mut places) = (self.skills()?, vec![None::<Place>; scene.movable_count]);
        let start = Arrangement::of(scene);
        let problem = Problem::parse(skills.domain(), &start.problem(scene, &self.tags)).map_err(fault)?;
        let steps = skills.follow(SKILL, &problem).map_err(fault)?;
        let steps =
            steps.ok_or_else(|| InputError::new("in this scene the habit would move bodies to and fro for ever"))?;
        steps.steps.iter().filter_map(facts::read_step).for_each(|(body, place)| places[body] = Some(place));
        // The planner may move any body that is in its way, so one that is to stay has to be asked for too.
        let wanted = (0..places.len()).filter_map(|body| Some(places[body].or(start.places[body])?.atom(body)));
        let bodies = |atom: Atom| [atom.subject(), if let Atom::On { below, .. } = atom { Some(below) } else { None }];
        let named = BTreeSet::from_iter(scene.goal.literals().into_iter().flat_map(|(atom, _)| bodies(atom)).flatten());
        let wanted =
            wanted.filter(|&atom| bodies(atom).iter().flatten().all(|it| !named.contains(it))).map(Formula::Atom);
        let goal = Formula::junction(true, scene.goal.conjuncts().into_iter().cloned().chain(wanted).collect());
        Ok(Scene::from(tampr_scene::Scene { goal, ..tampr_scene::Scene::clone(scene) }))
    }

    fn skills(&self) -> Result<Skills, InputError> {
        let mut skills = Skills::new(&facts::domain(&self.tags)).map_err(fault)?;
        match skills.register_rules(&format!("(:action {SKILL} :parameters ())"), &self.rules) {
            Err(Error::Text(error)) => Err(InputError::new(error.message).at(&self.rules, error.offset)),
            other => other.map(|()| skills).map_err(fault),
        }
    }
}

fn fault(error: impl ToString) -> InputError {
    InputError::new(error.to_string())
}
