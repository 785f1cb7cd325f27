//! Shares a goal out among several arms.
//!
//! The goal is cut into *tasks*, most of which are about one body. Whichever arm can begin soonest takes one on, and searches
//! for its moves as though it were alone and the other arms stood still. The [`Scheduler`] then overlaps those steps with
//! the others'. What no one arm can do, two do together.
//!
//! - `tasks` cuts the goal up, and `dispatch` chooses who does what next.
//! - `member` is how one arm sees the scene, and `solo` its search.
//! - `aside` moves an idle arm out of the way, and `helping` has one hold a door or a lid.
//! - `process` shares out the steps that the user's own actions need.
//! - `relay` passes a body from arm to arm, and `lifting` has two carry one.

mod aside;
mod dispatch;
mod helping;
mod lifting;
mod member;
mod process;
mod relay;
mod solo;
mod tasks;

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng};
use tampr_actions::sampling::TRIES;
use tampr_actions::{Actions, Destination};
use tampr_plan::{Cause, CauseKind, Checkpoint, Plan, Scheduler, Status, Step};
use tampr_robot::math::Pose;
use tampr_scene::Scene;
use tampr_search::Rng;

use crate::{Advisor, Progress};

use helping::Duty;
use member::{Member, Stance};
use tasks::Task;

/// The search goes through this many *levels* of effort before it takes steps back.
const LEVELS: usize = 3;
/// A first plan in which an arm waits is planned again, as often as fits into this many tasks, and the quickest is kept.
const SPARE_TASKS: usize = 16;
/// An arm that moves for this share of a plan's time has hardly waited.
const BUSY: f64 = 0.97;
/// The most that such a pass shakes the order of the tasks, in the time that an arm takes to cover its reach.
const SHAKE: f64 = 0.5;

/// How to look for a plan for a scene with several arms.
pub struct Teamwork<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether to search on after much sampling has found no way to do something that the goal needs.
    pub persists: bool,
    /// What the arms can do.
    pub actions: &'a Actions,
    /// What each arm is to try first, if anything is known.
    pub advisors: &'a [&'a dyn Advisor],
    /// How the search is to end, once it has to.
    pub halt: &'a dyn Fn() -> Option<Status>,
}

/// Something that was tried has failed, and has been taken back.
struct Failed;

type Tried<T = ()> = Result<T, Failed>;

/// One search's working state.
struct Team<'a> {
    scene: &'a Scene,
    actions: &'a Actions,
    advisors: &'a [&'a dyn Advisor],
    is_halted: &'a dyn Fn() -> bool,
    tasks: &'a [Task],
    members: Vec<Member>,
    scheduler: Scheduler<'a>,
    stances: Vec<Stance>,
    /// What arms are holding out of the way.
    duties: Vec<Duty>,
    /// The bodies that are held where one of the user's actions needs them, while other arms get ready for that.
    presented: Vec<usize>,
    /// The places that are planned at each destination, in the order to fill them, each with a body that it suits.
    layouts: BTreeMap<Destination, Vec<(usize, Pose)>>,
    /// The arms that have failed at a task at this level, each with the task's index.
    failed: BTreeSet<[usize; 2]>,
    level: usize,
    /// How often steps have been taken back. The choices get wilder with it.
    setbacks: usize,
    /// How many ways to go on are tried before the best is kept.
    breadth: usize,
    /// How far the order of tasks is shaken for the sake of variety.
    shake: f64,
    rng: Rng,
    progress: Progress,
    /// The latest reason why each arm could not do something.
    causes: BTreeMap<usize, Vec<Cause>>,
}

/// A whole schedule, and the points of it from which it may be planned again.
struct Draft<'a> {
    cost: f64,
    scheduler: Scheduler<'a>,
    marks: Vec<Mark>,
}

/// A point that the search can go back to.
#[derive(Clone)]
struct Mark(Checkpoint, Vec<Stance>, Vec<Duty>);

impl Teamwork<'_> {
    /// The plan, or the causes of there being none. It has no `reason` or `seconds` yet.
    pub fn run(&self, scene: &Scene, mut on_progress: impl FnMut(&Progress)) -> Plan {
        let (tasks, is_halted) = (tasks::of(scene), &|| (self.halt)().is_some());
        let mut team = Team::new((scene, &tasks), self, is_halted);
        if let Some(cause) = team.unfinished_step() {
            return Plan::unsolved(scene.joints(), Status::Stuck, vec![cause]);
        } else if let Some(causes) = team.impossibility() {
            return Plan::unsolved(scene.joints(), Status::Impossible, causes);
        }
        let (mut marks, mut furthest) = (vec![team.mark()], (usize::MAX, team.scheduler.clone()));
        let mut plan = loop {
            let left = team.work(&mut marks, &mut on_progress);
            if left == 0 {
                // Experience leaves another pass nothing to gain but the time that is lost in waiting.
                let waits = match self.advisors.iter().any(|advisor| advisor.paths().is_some()) {
                    true => team.busiest() < BUSY * team.scheduler.duration(),
                    false => team.scheduler.steps().iter().any(|step| !step.waits.is_empty()),
                };
                let passes =
                    if waits { (SPARE_TASKS / tasks.len().max(1)).min(TRIES + 1).saturating_sub(1) } else { 0 };
                let first = Draft {
                    cost: team.scheduler.duration(),
                    scheduler: team.scheduler.clone(),
                    marks: marks[..1].to_vec(),
                };
                break (0..passes).fold(first, |best, _| team.replan(best, &Scheduler::duration)).scheduler.plan();
            } else if left < furthest.0 {
                (furthest, team.setbacks) = ((left, team.scheduler.clone()), 0);
            }
            if let Some(status) = (self.halt)().or((team.setbacks >= TRIES && !self.persists).then_some(Status::Stuck))
            {
                let mut plan = Plan::unsolved(scene.joints(), status, team.difficulties());
                plan.partial = furthest.1.plan().one_at_a_time().map_or(Vec::new(), |it| it.steps);
                break plan;
            }
            team.go_back(&mut marks);
        };
        (plan.stats.refinements, plan.stats.restarts) = (team.progress.refinements, team.progress.restarts);
        plan
    }

    /// Plans again and again until it is halted, each time from some point of the best plan on and with a wider look at
    /// each choice. It returns the cheapest plan, which may be the `first`.
    pub fn improve(&self, scene: &Scene, first: Plan, cost: &dyn Fn(&Step) -> f64) -> Plan {
        let (tasks, is_halted) = (tasks::of(scene), &|| (self.halt)().is_some());
        let total = |plan: &Plan| plan.steps.iter().map(cost).sum::<f64>();
        let mut team = Team::new((scene, &tasks), self, is_halted);
        let mut best = Draft { cost: f64::INFINITY, scheduler: team.scheduler.clone(), marks: vec![team.mark()] };
        while !is_halted() && !tasks.is_empty() {
            team.breadth = 1 << team.rng.random_range(0..=TRIES);
            best = team.replan(best, &|scheduler| total(&scheduler.plan()));
        }
        Some(best.scheduler.plan())
            .filter(|plan| best.cost < total(&first) && plan.status == Status::Solved)
            .unwrap_or(first)
    }
}

impl<'a> Team<'a> {
    fn new((scene, tasks): (&'a Scene, &'a [Task]), search: &Teamwork<'a>, is_halted: &'a dyn Fn() -> bool) -> Self {
        let (duties, layouts, failed, progress, causes) = Default::default();
        Self {
            scene,
            actions: search.actions,
            advisors: search.advisors,
            is_halted,
            tasks,
            members: scene.arms.iter().map(|arm| Member::new(scene, arm)).collect(),
            scheduler: Scheduler::new(scene),
            stances: vec![Stance::default(); scene.arms.len()],
            duties,
            presented: Vec::new(),
            layouts,
            failed,
            level: 0,
            setbacks: 0,
            breadth: 1,
            shake: 0.0,
            rng: Rng::seed_from_u64(search.seed),
            progress,
            causes,
        }
    }

    /// Takes tasks on until the goal holds or nothing more helps, and returns how many are left. It adds a mark for each.
    fn work(&mut self, marks: &mut Vec<Mark>, on_progress: &mut dyn FnMut(&Progress)) -> usize {
        let (mut least, mut idling) = (usize::MAX, 0);
        loop {
            let open = self.open_tasks();
            let left = open.len() + self.duties.len();
            if left < least {
                (least, idling, self.level) = (left, 0, 0);
            }
            self.progress.deepest = self.progress.deepest.max(marks.len() - 1);
            on_progress(&self.progress);
            // Tasks may undo each other for ever.
            if left == 0 || self.level == LEVELS || idling > TRIES * (TRIES + left) || (self.is_halted)() {
                return left;
            }
            idling += 1;
            match self.advance(&open) {
                Ok(()) => marks.push(self.mark()),
                Err(Failed) => {
                    self.level += 1;
                    self.failed.clear();
                }
            }
        }
    }

    /// Plans again from a random point of a draft, and returns the cheaper of the two.
    fn replan(&mut self, draft: Draft<'a>, cost: &dyn Fn(&Scheduler<'a>) -> f64) -> Draft<'a> {
        let mut marks = draft.marks[..=self.rng.random_range(0..draft.marks.len())].to_vec();
        self.scheduler.clone_from(&draft.scheduler);
        self.restore(marks[marks.len() - 1].clone());
        self.failed.clear();
        (self.setbacks, self.shake) = (0, SHAKE * self.rng.random::<f64>());
        let cost =
            (self.work(&mut marks, &mut |_| {}) == 0).then(|| cost(&self.scheduler)).filter(|&cost| cost < draft.cost);
        marks.truncate(marks.len().max(2) - 1);
        cost.map_or(draft, |cost| Draft { cost, scheduler: self.scheduler.clone(), marks })
    }

    /// Takes back a random number of tasks. The more setbacks there have been, the likelier that is all of them.
    fn go_back(&mut self, marks: &mut Vec<Mark>) {
        (self.setbacks, self.progress.restarts) = (self.setbacks + 1, self.progress.restarts + 1);
        let count = self.rng.random_range(1..=4usize.saturating_pow(self.setbacks as u32));
        marks.truncate(marks.len().saturating_sub(count).max(1));
        self.restore(marks[marks.len() - 1].clone());
        self.failed.clear();
        self.layouts.clear();
    }

    /// The longest that any one arm moves for.
    fn busiest(&self) -> f64 {
        let mut seconds = vec![0.0; self.members.len()];
        for own in self.scheduler.steps() {
            seconds[own.step.arm(self.scene).unwrap_or_default()] += own.step.trajectory.duration();
        }
        seconds.into_iter().fold(0.0, f64::max)
    }

    fn mark(&self) -> Mark {
        Mark(self.scheduler.checkpoint(), self.stances.clone(), self.duties.clone())
    }

    fn restore(&mut self, Mark(checkpoint, stances, duties): Mark) {
        self.scheduler.restore(checkpoint);
        (self.stances, self.duties) = (stances, duties);
    }

    /// Does all of something, or none of it.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Tried<T>) -> Tried<T> {
        let mark = self.mark();
        work(self).inspect_err(|_| self.restore(mark))
    }

    /// The arms' latest causes of failure, each with its arm's name, and the first delivery that no one arm spans.
    fn difficulties(&self) -> Vec<Cause> {
        let latest = self.causes.iter().filter_map(|(&arm, causes)| Some(self.about_arm(arm, causes.first()?.clone())));
        let is_too_far = |task: &&Task| (0..self.members.len()).all(|arm| self.stretch(arm, task) > 1.0);
        let far = self.tasks.iter().filter(|task| task.delivery.is_some() && !self.is_done(task)).find(is_too_far);
        let far = far.map(|task| {
            let goal = task.goal.text(self.scene);
            let message =
                format!("no arm reaches both ends of the move for {goal}, and no way to pass it on was found");
            Cause::new(CauseKind::OutOfReach, message)
        });
        latest.chain(far).collect()
    }

    fn about_arm(&self, arm: usize, mut cause: Cause) -> Cause {
        cause.message = format!("for `{}`, {}", self.scene.arms[arm].name, cause.message);
        cause
    }
}
