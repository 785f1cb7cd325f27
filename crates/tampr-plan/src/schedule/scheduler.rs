//! Works out what each step must wait for, given steps that are valid one at a time.
//!
//! Wherever the corridors of two arms' steps meet, the later step waits until the earlier has left that section behind. An
//! arm that stands between two steps needs no wait, since every step was proved with the other arms standing so. A corridor
//! holds the body that is handled too, so a body is never touched, stacked on or passed through before it has come or gone.

use std::sync::Arc;

use ordered_float::OrderedFloat;
use tampr_scene::{Atom, Scene};

use super::space::Space;
use super::{ScheduledStep, Wait, on_the_beat, widened};
use crate::{Event, Plan, Segment, Step, StepReader, WorldState, bins_around};

/// So many of an arm's latest steps are compared section by section. An older one is waited for whole if it is at all near,
/// which keeps the work for a step from growing with the plan.
const RECENT: usize = 8;
/// Stands for the user's facts among the bodies that a step depends on.
const FACTS: usize = usize::MAX;

/// Builds a schedule, one step after another.
#[derive(Clone)]
pub struct Scheduler<'a> {
    scene: &'a Scene,
    reader: Arc<StepReader<'a>>,
    joints: Arc<[String]>,
    state: WorldState,
    /// Clones share the steps, so that a search can keep several schedules.
    steps: Vec<Arc<ScheduledStep>>,
    records: Vec<Arc<Record>>,
}

/// A point that a [`Scheduler`] can go back to.
#[derive(Clone)]
pub struct Checkpoint(usize, WorldState);

/// How far an arm has come: the index of one of its steps, and how many of that step's sections are over.
type Progress = (usize, usize);

struct Record {
    arm: usize,
    /// There is none for a step that every other arm stands still for.
    space: Option<Space>,
    /// The bodies whose state its ending depends on or changes, besides those that it touches.
    stakes: Vec<usize>,
    /// The bin that it takes a body from or drops one into. A falling body leaves the corridor, so arms take turns there.
    bin: Option<usize>,
    /// How far each arm is known to have come by its end.
    awaited: Vec<Progress>,
}

impl<'a> Scheduler<'a> {
    /// An empty schedule at the start of a scene with several arms.
    pub fn new(scene: &'a Scene) -> Self {
        let (reader, state) = (Arc::new(StepReader::explicit(scene)), WorldState::start(scene));
        Self { scene, reader, joints: scene.joints().into(), state, steps: Vec::new(), records: Vec::new() }
    }

    /// The state after all the steps so far.
    pub fn state(&self) -> &WorldState {
        &self.state
    }

    /// The steps so far.
    pub fn steps(&self) -> &[Arc<ScheduledStep>] {
        &self.steps
    }

    /// When the last arm is done, if none is late.
    pub fn duration(&self) -> f64 {
        self.steps.iter().map(|step| step.end()).fold(0.0, f64::max)
    }

    /// Where it is now.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.steps.len(), self.state.clone())
    }

    /// Takes back the steps since a checkpoint.
    pub fn restore(&mut self, Checkpoint(count, state): Checkpoint) {
        self.steps.truncate(count);
        self.records.truncate(count);
        self.state = state;
    }

    /// When an arm can begin its next step, if no arm is late.
    pub fn free_at(&self, arm: usize) -> f64 {
        self.records
            .iter()
            .rposition(|it| it.arm == arm || it.space.is_none())
            .map_or(0.0, |last| self.steps[last].end())
    }

    /// Adds a step that is valid after those so far, and whose rows have these `joints`.
    pub fn push(&mut self, step: Step, joints: Vec<String>) -> Result<&ScheduledStep, String> {
        let (scene, mut own) = (self.scene, ScheduledStep { step, joints, start: 0.0, waits: Vec::new() });
        let (arm, columns) = (self.reader.gripper(&own.step)?, own.columns(&self.joints)?);
        if scene.arms.get(arm).is_none_or(|it| Some(&it.name) != own.step.gripper.as_ref()) {
            return Err("it needs the `gripper` of one of the scene's arms".to_owned());
        } else if own.step.trajectory.points.last().is_some_and(|end| end.velocities.iter().any(|&it| it != 0.0)) {
            return Err("it does not end at rest".to_owned());
        }
        let trajectory = std::mem::take(&mut own.step.trajectory);
        let path = own.step.path.iter().map(|row| widened(&self.state.config, &columns, row)).collect();
        let segment = self.reader.segment(&Step { path, ..own.step.clone() }, &self.state)?;
        let before = self.state.clone();
        self.state.apply(scene, &segment);

        let is_own = |column: &usize| scene.arms[arm].columns[scene.arms[arm].shared..].contains(column);
        let is_alone = !columns.iter().all(is_own) || self.needs_stillness(&before, &segment);
        let space = (!is_alone).then(|| Space::new(scene, arm, [&before, &self.state], (&trajectory, &columns)));
        let last = self.records.iter().rfind(|it| it.arm == arm);
        let awaited = last.map_or(vec![(0, 0); scene.arms.len()], |last| last.awaited.clone());
        let handled = [&before, &self.state].map(|state| state.grippers[arm].attached.map(|it| it.body));
        let handled = handled[0].xor(handled[1]).filter(|&body| body < scene.movable_count);
        let bin = handled.and_then(|body| bins_around(scene, body, &self.state.poses[body]).next());
        let mut record = Record { arm, space, stakes: self.stakes(&before, &segment), bin, awaited };
        for other in (0..scene.arms.len()).filter(|&other| other != arm) {
            self.add_waits(&mut record, other, &mut own.waits);
        }
        own.waits.sort_by_cached_key(|it| OrderedFloat(it.before));
        own.step.trajectory = trajectory;
        own.start = on_the_beat(own.earliest_start(&self.steps, self.free_at(arm)));
        self.records.push(Arc::new(record));
        self.steps.push(Arc::new(own));
        Ok(&self.steps[self.steps.len() - 1])
    }

    /// The plan that the steps so far make.
    pub fn plan(&self) -> Plan {
        let plan = Plan::scheduled(
            self.joints.to_vec(),
            &self.scene.start,
            self.steps.iter().map(|it| ScheduledStep::clone(it)).collect(),
        );
        plan.unwrap_or_else(|error| Plan {
            reason: Some(error.message().to_owned()),
            ..Plan::unsolved(self.joints.to_vec(), crate::Status::Stuck, Vec::new())
        })
    }

    /// Whether a step has effects that its corridor would not hold: a body that is guided, or bodies that come and go.
    fn needs_stillness(&self, before: &WorldState, segment: &Segment) -> bool {
        let is_global = |rule: usize| {
            !self.scene.conditions.is_empty()
                || self
                    .atoms_of(rule)
                    .any(|atom| atom.is_about_robot() || atom.is_about_load() || atom == Atom::HandEmpty)
        };
        before.guides(self.scene, segment).next().is_some()
            || segment.events.iter().any(|&event| matches!(event, Event::Rule(rule) if is_global(rule)))
    }

    fn atoms_of(&self, rule: usize) -> impl Iterator<Item = Atom> {
        let rule = &self.scene.rules[rule];
        let conditions = rule.effects.iter().map(|(.., condition)| condition).chain([&rule.precondition]);
        conditions.flat_map(|formula| formula.literals()).map(|(atom, _)| atom)
    }

    /// A pile has to be built and taken down in order, since that decides whether it stands.
    fn stakes(&self, before: &WorldState, segment: &Segment) -> Vec<usize> {
        let mut bodies = Vec::new();
        for &event in &segment.events {
            match event {
                Event::Attach { body, .. } => bodies.push(body),
                Event::Release { gripper, .. } => bodies.extend(before.grippers[gripper].attached.map(|it| it.body)),
                Event::Rule(rule) => {
                    bodies.extend(self.atoms_of(rule).filter_map(|atom| match atom {
                        Atom::Closed { joint } | Atom::Open { joint } => Some(self.scene.joints[joint].body),
                        _ => atom.subject(),
                    }));
                    bodies.push(FACTS);
                }
                Event::Fingers { .. } => {}
            }
        }
        let under = |&body: &usize| [before.below(body), self.state.below(body), vec![body]].concat();
        bodies.iter().flat_map(under).collect()
    }

    /// Adds what a step must wait for of one other arm.
    fn add_waits(&self, own: &mut Record, other: usize, waits: &mut Vec<Wait>) {
        let theirs = (own.awaited[other].0..self.records.len()).rev().filter(|&step| self.records[step].arm == other);
        let theirs = Vec::from_iter(theirs.enumerate().filter(|&(_, step)| own.may_depend_on(&self.records[step])));
        let times = own.space.as_ref().map_or(&[0.0][..], |space| &space.times);
        for (section, &before) in times.iter().enumerate() {
            let known = own.awaited[other];
            let needed = theirs.iter().take_while(|(_, step)| *step >= known.0).find_map(|&(age, step)| {
                let (record, first) = (&self.records[step], if step == known.0 { known.1 } else { 0 });
                let whole = record.space.as_ref().map_or(1, |space| space.times.len());
                let done = match own.space.as_ref().zip(record.space.as_ref()).filter(|_| age < RECENT) {
                    Some(_) if own.shares_bin(record) => whole,
                    Some(_) if section + 1 == times.len() && own.shares_stakes(record) => whole,
                    Some((mine, space)) => mine.corridor.last_met(section, &space.corridor, first)? + 1,
                    None => whole,
                };
                Some((step, done))
            });
            if let Some((step, done)) = needed.filter(|&needed| needed > known) {
                own.awaited[other] = (step, done);
                waits.push(Wait {
                    before,
                    step,
                    until: self.records[step].space.as_ref().and_then(|it| it.end_of(done - 1)),
                });
            }
        }
    }
}

impl Record {
    fn shares_stakes(&self, other: &Self) -> bool {
        self.stakes.iter().any(|stake| other.stakes.contains(stake))
    }

    fn shares_bin(&self, other: &Self) -> bool {
        self.bin.is_some() && self.bin == other.bin
    }

    fn may_depend_on(&self, other: &Self) -> bool {
        let spaces = self.space.as_ref().zip(other.space.as_ref());
        spaces.is_none_or(|(own, theirs)| own.corridor.may_meet(&theirs.corridor))
            || self.shares_stakes(other)
            || self.shares_bin(other)
    }
}
