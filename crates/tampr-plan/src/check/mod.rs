//! Replays a plan by the format's rules. Collisions go to the exact layer alone, never to the planner's fast path.

mod events;
mod motion;
mod schedule;
mod surroundings;
mod team;
mod trajectory;
mod violation;

use tampr_scene::Scene;

pub use surroundings::appearing_contact;
pub use violation::{Contact, ContactTime, Violation, ViolationKind};

use crate::{Event, Plan, Segment, Status, Step, StepReader, WorldState};
use surroundings::Surroundings;

/// A step's `action`, with what the step really did.
pub struct Label<'a> {
    /// Its first word, in lower case.
    pub verb: &'a str,
    /// All that follows that word, without the closing bracket.
    pub arguments: &'a str,
    /// The step.
    pub segment: &'a Segment,
    /// The state before it.
    pub before: &'a WorldState,
    /// The state after it.
    pub after: &'a WorldState,
}

/// Says how a label contradicts its step. The actions supply this, so the checker need not know them.
pub type LabelRule<'a> = &'a dyn Fn(&Label) -> Result<(), String>;

/// Whether `plan` solves a scene, and if not, where and why.
pub fn check(scene: &Scene, plan: &Plan, labels: LabelRule) -> Result<(), Violation> {
    if plan.status != Status::Solved {
        return Err(Violation::new(ViolationKind::NotSolved, "the plan's status is not `solved`"));
    }
    if !plan.schedule.is_empty() {
        return schedule::check(scene, plan, labels);
    }
    let reader = StepReader::new(scene, &plan.joints, &plan.steps);
    let reader = reader.map_err(|cause| Violation::new(ViolationKind::Malformed, cause))?;
    let replay = |reader: &StepReader| {
        let mut checker = PlanChecker::new(scene, WorldState::start(scene), reader.clone(), labels);
        plan.steps.iter().try_for_each(|step| checker.take(step))?;
        checker.finish()
    };
    replay(&reader).or_else(|violation| {
        if reader.without_settling().is_some_and(|reader| replay(&reader).is_ok()) { Ok(()) } else { Err(violation) }
    })
}

/// Checks steps one at a time, from any state.
pub struct PlanChecker<'a> {
    scene: &'a Scene,
    state: WorldState,
    reader: StepReader<'a>,
    labels: LabelRule<'a>,
    surroundings: Surroundings,
    /// The velocities that the last trajectory ended with.
    velocities: Vec<f64>,
    taken: usize,
}

impl<'a> PlanChecker<'a> {
    /// A checker that is about to take the first step from `state`.
    pub fn new(scene: &'a Scene, state: WorldState, reader: StepReader<'a>, labels: LabelRule<'a>) -> Self {
        let (surroundings, velocities) = (Surroundings::new(scene, &state), vec![0.0; state.config.len()]);
        let moving = scene.measured.rates.clone().filter(|_| state.config == scene.start);
        let velocities = moving.map_or(velocities, |[velocities, _]| velocities);
        Self { scene, state, reader, labels, surroundings, velocities, taken: 0 }
    }

    /// The state after the steps so far.
    pub fn state(&self) -> &WorldState {
        &self.state
    }

    /// Checks one step, and takes it.
    pub fn take(&mut self, step: &Step) -> Result<(), Violation> {
        self.taken += 1;
        self.check_step(step).map_err(|violation| {
            let title = format!("step {} {}", self.taken, step.action.escape_debug());
            let message = format!("{}: {}", title.trim_end(), violation.message);
            Violation { step: Some(self.taken - 1), message, ..violation }
        })
    }

    /// Checks that the robot is at rest, and that the goal holds.
    pub fn finish(&self) -> Result<(), Violation> {
        trajectory::require_rest(&self.velocities, "at the end of the plan")?;
        let Some(part) = self.state.unmet(self.scene, &self.scene.goal) else { return Ok(()) };
        let message = format!("the goal needs {}, which is false at the end", part.text(self.scene));
        Err(Violation::new(ViolationKind::Goal, message))
    }

    fn check_step(&mut self, step: &Step) -> Result<(), Violation> {
        let (scene, before) = (self.scene, self.state.clone());
        let segment = self.reader.segment(step, &before).map_err(|it| Violation::new(ViolationKind::Malformed, it))?;
        self.surroundings.excuse_way_out(scene, &segment.path);
        if let Some((body, end)) = segment.pushed.zip(segment.path.last())
            && let Some(cause) = before.push_fault(scene, [segment.gripper, body], end)
        {
            return Err(Violation::new(ViolationKind::Constraint, format!("`{}` {cause}", scene.bodies[body].name)));
        }
        let mut guides = before.guides(scene, &segment);
        let guide = guides.next();
        if guides.next().is_some() {
            return Err(Violation::new(
                ViolationKind::Constraint,
                "only one door, drawer or pushed body may move at a time",
            ));
        }
        team::check_payloads(scene, &before, &segment.path)?;
        let setting =
            motion::Setting { scene, guide, state: &before, surroundings: &self.surroundings, reader: &self.reader };
        setting.check_path(step, &segment.path)?;
        self.velocities = trajectory::check(&setting, step, &segment.path, &self.velocities)?;
        self.state.travel(scene, &segment);
        if segment.events.iter().any(|event| !matches!(event, Event::Rule(_))) {
            let own = scene
                .arms
                .get(segment.gripper)
                .map(|arm| Vec::from_iter(arm.columns.iter().map(|&it| self.velocities[it])));
            trajectory::require_rest(own.as_ref().unwrap_or(&self.velocities), "when the gripper acts")?;
        }

        for &event in &segment.events {
            self.surroundings.show(scene, &self.state);
            let rules = events::Rules { scene, state: &self.state, surroundings: &self.surroundings, step };
            rules.check(event, self.reader.implies_fingers)?;
            self.state.trigger(scene, event);
        }
        self.surroundings.show(scene, &self.state);

        let contradiction = |cause: String| Violation::new(ViolationKind::Label, cause);
        if step.width.is_some() && step.attach.is_none() {
            return Err(contradiction("it has a `width`, but attaches nothing".to_owned()));
        } else if segment.events.iter().any(|event| matches!(event, Event::Rule(_))) {
            return Ok(());
        }
        let words = step.action.trim().trim_start_matches('(').trim_start();
        let (verb, arguments) = words.split_once(char::is_whitespace).unwrap_or((words.trim_end_matches(')'), ""));
        let (verb, arguments) = (&verb.to_lowercase(), arguments.strip_suffix(')').unwrap_or(arguments).trim());
        (self.labels)(&Label { verb, arguments, segment: &segment, before: &before, after: &self.state })
            .map_err(contradiction)
    }
}
