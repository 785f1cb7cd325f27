//! What happened when a robot acted, and what it believed meanwhile.

use tampr_robot::math::{Pose, Vector};

use super::action::HANDLING;
use super::{Finding, Handover, Storyboard, Verdict};
use crate::acting::{Setting, Situation};
use crate::{Camera, Step};

/// A storyboard of steps that were taken, with what a plan's has no need of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chronicle {
    /// The steps and the bodies. Its verdict is `Valid` if the goal was reached, and else `Unsolved`.
    pub board: Storyboard,
    /// The start, and then the end of each of the board's clips.
    pub entries: Vec<Entry>,
    /// The cameras.
    pub lenses: Vec<Lens>,
    /// The seconds that went into planning.
    pub planning_time: f64,
}

/// How things stood after a step.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where to show everything.
    pub situation: Situation,
    /// Where the hidden bodies were thought to be.
    pub specks: Vec<Speck>,
    /// What was learned, in words.
    pub news: String,
    /// Whether the step was taken only to see.
    pub is_look: bool,
}

/// One place where a body may be.
#[derive(Clone, Copy, Debug)]
pub struct Speck {
    /// The body.
    pub body: usize,
    /// Its middle.
    pub position: Vector,
    /// The chance that it is there.
    pub weight: f64,
}

/// A camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lens {
    /// The link that carries it.
    pub link: Option<usize>,
    /// Its pose on that link, or else in the world. It looks along x.
    pub pose: Pose,
    /// The full width and height of its view, in radians.
    pub field_of_view: [f64; 2],
}

impl Chronicle {
    /// There must be one more entry than there are steps. `failure` says why the goal was not reached, if it was not.
    pub fn new(setting: &Setting, steps: &[Step], entries: Vec<Entry>, failure: Option<String>, seconds: f64) -> Self {
        let start = entries.first().map_or_else(|| setting.start(), |entry| entry.situation.clone());
        let mut scene = setting.started_in(&start, &[]);
        // A body whose place was never learned is not shown, but it must be somewhere near.
        for body in (0..start.poses.len()).filter(|&body| start.poses[body].is_none()) {
            scene.bodies[body].clone_from(&setting.scene().bodies[body]);
        }
        let was_held = |(step, after): (&Step, &Entry)| Step {
            attach: step.attach.clone().filter(|_| after.situation.held.is_some()),
            ..step.clone()
        };
        let taken: Vec<Step> = steps.iter().zip(entries.iter().skip(1)).map(was_held).collect();
        let mut board = Storyboard::new(&scene, None);
        (board.motion, board.handovers) = Default::default();
        board.bodies.iter_mut().for_each(|body| body.absences.clear());
        board.act(&scene, (&scene.joints(), &taken));
        board.retell(setting, &entries);

        board.verdict = if failure.is_some() { Verdict::Unsolved } else { Verdict::Valid };
        let ending = failure.map(|message| Finding { message, ..board.last_fault(setting, steps, &entries) });
        board.findings.extend(ending);
        let lenses = scene.uncertainty.cameras.iter().map(|camera| board.lens(setting, &start, camera)).collect();
        Self { board, entries, lenses, planning_time: seconds }
    }
}

impl Storyboard {
    /// Puts the bodies where the entries have them, and not where the steps alone would.
    fn retell(&mut self, setting: &Setting, entries: &[Entry]) {
        self.handovers.clear();
        self.goal.iter_mut().for_each(|condition| condition.changes.clear());
        let ends = std::iter::once(0.0).chain(self.clips.iter().map(|clip| clip.span[1]));
        for (index, (end, Entry { situation: now, .. })) in ends.zip(entries).enumerate() {
            let (before, time) = (index.checked_sub(1).map(|it| &entries[it].situation), (end - HANDLING).max(0.0));
            if let Some((body, grasp)) = now.held.filter(|_| before.is_none_or(|before| before.held != now.held)) {
                self.handovers.push(Handover { time, body, link: Some(self.tool.0), pose: self.tool.1 * grasp });
            }
            for (body, &pose) in now.poses.iter().enumerate() {
                let moved = pose.filter(|_| before.is_some_and(|before| before.poses[body] != pose));
                self.handovers.extend(moved.map(|pose| Handover { time, body, link: None, pose }));
                let (absences, is_held) = (&mut self.bodies[body].absences, now.held.is_some_and(|it| it.0 == body));
                absences.extend(((pose.is_none() && !is_held) == absences.len().is_multiple_of(2)).then_some(time));
            }
            for (condition, holds) in self.goal.iter_mut().zip(setting.goal_parts(now)) {
                condition.changes.extend((holds != condition.holds_at_last()).then_some(end));
            }
        }
    }

    /// The contact in the last step, if it has one, or else the end.
    fn last_fault(&self, setting: &Setting, steps: &[Step], entries: &[Entry]) -> Finding {
        let contact =
            steps.last().zip(entries.iter().nth_back(1)).zip(self.clips.last()).and_then(|((step, before), clip)| {
                let (scene, plan) = setting.alone(&before.situation, &[], step);
                let finding = Self::new(&scene, Some(&plan)).findings.pop()?;
                Some(Finding { time: clip.span[0] + finding.time, ..finding })
            });
        contact.unwrap_or_else(|| Finding { time: self.motion.duration(), ..Finding::default() })
    }

    fn lens(&self, setting: &Setting, start: &Situation, camera: &Camera) -> Lens {
        let link = camera.link.as_ref().and_then(|name| self.links.iter().rposition(|link| link.name == *name));
        let pose = setting.kinematics().pose(&start.exit[0], &setting.mounting(camera));
        Lens {
            link,
            pose: link.map_or(pose, |link| self.links[link].pose.inv_mul(&pose)),
            field_of_view: camera.field_of_view,
        }
    }
}
