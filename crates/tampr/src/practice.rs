//! A work cell that gets quicker by going over its past jobs.

use std::collections::VecDeque;

use crate::{Experience, InputError, Lesson, Plan, Planner, Scene, Status};

/// Jobs are kept for this many steps for each candidate of the budget, so that there is a choice.
const STEPS_PER_CANDIDATE: usize = 6;
/// A full library is reviewed this many times while its plans double.
const FULL_REVIEWS: usize = 4;

/// The past jobs of a running program, and the experience that comes of improving their plans while the robot is idle.
///
/// ```
/// use std::time::Duration;
/// use tampr::{Experience, Planner, Practice, Scene};
///
/// let scene = Scene::load("../../scenes/shelf.toml")?;
/// let mut practice = Practice::new(Experience::default(), Experience::DEFAULT_BUDGET)?;
/// let plan = Planner::new().experience(practice.experience()).plan(&scene)?;
/// practice.record(&scene, &plan)?;
/// practice.improve(Planner::new().improve(Duration::from_millis(100)))?;
/// assert!(practice.experience().moves() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Practice {
    /// What was known before the first of the jobs.
    known: Experience,
    experience: Experience,
    budget: usize,
    /// The oldest first.
    jobs: VecDeque<Job>,
    /// How many plans the experience was last chosen from, and how many have been added to it since.
    reviewed: usize,
    added: usize,
    /// Whether jobs have gone since then, so that only the experience still has what they taught.
    has_forgotten: bool,
}

#[derive(Clone, Debug)]
struct Job {
    scene: Scene,
    /// The quickest plan so far.
    plan: Plan,
    /// How often it has been gone over.
    turns: u64,
}

impl Practice {
    /// Goes on from what is `known`, and keeps up to `budget` of each kind of candidate for an arm.
    pub fn new(known: Experience, budget: usize) -> Result<Self, InputError> {
        Experience::check_budget(budget)?;
        Ok(Self {
            experience: known.clone(),
            known,
            budget,
            jobs: VecDeque::new(),
            reviewed: 0,
            added: 0,
            has_forgotten: false,
        })
    }

    /// What to plan the next job with.
    pub fn experience(&self) -> &Experience {
        &self.experience
    }

    /// How many past jobs it holds.
    pub fn jobs(&self) -> usize {
        self.jobs.len()
    }

    /// Notes a job for later, which takes no planning. Once there are far more than the budget has room for, the oldest go.
    pub fn record(&mut self, scene: &Scene, plan: &Plan) -> Result<(), InputError> {
        self.experience.check(scene.robot())?;
        self.jobs.front().map_or(Ok(()), |first| Experience::new(first.scene.robot()).check(scene.robot()))?;
        Self::check_job(scene, plan)?;
        self.jobs.push_back(Job { scene: scene.clone(), plan: plan.clone(), turns: 0 });
        let mut steps: usize = self.jobs.iter().map(|job| job.plan.steps.len().max(1)).sum();
        while steps > STEPS_PER_CANDIDATE * self.budget && self.jobs.len() > 1 {
            steps -= self.jobs.pop_front().map_or(0, |job| job.plan.steps.len().max(1));
            self.has_forgotten = true;
        }
        Ok(())
    }

    /// Plans the job that has had the fewest turns again, with the experience so far and the planner's time to
    /// [`improve`](Planner::improve). It returns the seconds that this takes off the job. Cancelling the planner ends it early.
    pub fn improve(&mut self, planner: Planner) -> Result<f64, InputError> {
        let Some((job, turn)) = self.due() else { return Ok(0.0) };
        let cancellation = planner.cancellation.clone();
        let seed = planner.seed.wrapping_add(turn);
        let plan = planner.seed(seed).experience(&self.experience).plan(&self.jobs[job].scene).ok();
        self.offer(job, plan, &|| cancellation.is_cancelled())
    }

    /// Chooses the contents of the experience anew from all jobs, and ranks them, on every core. [`improve`](Self::improve)
    /// does so whenever the plans have doubled, or the budget is full. If it is halted, the experience stays as it was.
    pub fn review(&mut self, is_halted: &(dyn Fn() -> bool + Sync)) -> Result<(), InputError> {
        if std::mem::take(&mut self.has_forgotten) {
            self.known.clone_from(&self.experience);
        }
        let practised = self.jobs.iter().filter(|job| job.turns > 0);
        let lessons = Vec::from_iter(practised.map(|job| Lesson::Plan(&job.scene, &job.plan)));
        if !lessons.is_empty() {
            let experience = self.known.with_lessons(&lessons, self.budget, is_halted)?;
            if !is_halted() {
                (self.experience, self.reviewed, self.added) = (experience, lessons.len(), 0);
            }
        }
        Ok(())
    }

    /// Goes on from an experience that has been added to from outside.
    #[doc(hidden)]
    pub fn adopt(&mut self, experience: Experience) {
        (self.known, self.experience) = (experience.clone(), experience);
    }

    /// Refuses a plan that cannot be one for a scene.
    #[doc(hidden)]
    pub fn check_job(scene: &Scene, plan: &Plan) -> Result<(), InputError> {
        let error = || InputError::new("a job needs a solved plan, with the scene's joints in the scene's order");
        (plan.status == Status::Solved && plan.joints == scene.joints()).then_some(()).ok_or_else(error)
    }

    /// The place, from the oldest, of the latest job of those with the fewest turns, and the number of its turn.
    #[doc(hidden)]
    pub fn due(&self) -> Option<(usize, u64)> {
        self.jobs.iter().map(|job| job.turns).enumerate().rev().min_by_key(|&(_, turns)| turns)
    }

    /// Ends a job's turn, in which this plan was found.
    #[doc(hidden)]
    pub fn offer(
        &mut self,
        job: usize,
        plan: Option<Plan>,
        is_halted: &(dyn Fn() -> bool + Sync),
    ) -> Result<f64, InputError> {
        let Some(Job { scene, plan: best, turns }) = self.jobs.get_mut(job) else { return Ok(0.0) };
        // A plan that is wrong for its scene could never be bettered.
        if *turns == 0 && scene.check(best).is_err() {
            *best = Plan::new(scene.joints(), Vec::new());
        }
        let before = best.duration();
        // A plan without trajectories only seems to take no time.
        let is_better = |plan: &Plan| plan.duration() > 0.0 && (before == 0.0 || plan.duration() < before);
        let is_new = plan.filter(is_better).map(|plan| *best = plan).is_some() || *turns == 0;
        let saved = (before - best.duration()).max(0.0);
        *turns += 1;
        if is_new {
            self.added += 1;
            let has_room = self.experience.fullness() + best.steps.len() <= self.budget;
            if has_room {
                self.experience.add(Lesson::Plan(scene, best))?;
            }
            // A review tries every seed on many motions, so a full library waits for a batch of plans.
            if self.added * if has_room { 1 } else { FULL_REVIEWS } > self.reviewed {
                self.review(is_halted)?;
            }
        }
        Ok(saved)
    }
}
