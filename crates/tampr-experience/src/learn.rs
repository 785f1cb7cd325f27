//! How a library grows from solved problems.

use rayon::prelude::*;
use tampr_motion::{Library, best_first};
use tampr_robot::InputError;

use crate::lesson::{Findings, Trials};
use crate::memory::Memory;
use crate::{Experience, Lesson, seeding};

/// Learning chooses among at most this many times as many candidates as it keeps.
const SURPLUS: usize = 3;

type IsHalted<'a> = &'a (dyn Fn() -> bool + Sync);

impl Experience {
    /// Learns from many solved problems at once, on every core, and keeps up to `budget` of each kind of candidate.
    /// If `is_halted` returns true, it stops soon and keeps what it has.
    pub fn learn(lessons: &[Lesson], budget: usize, is_halted: IsHalted) -> Result<Self, InputError> {
        Self::default().with_lessons(lessons, budget, is_halted)
    }

    /// The same, with what is here already among the candidates. Its guide and its contexts stay, and so do its paths
    /// for single motions, as far as new ones leave room.
    pub fn with_lessons(&self, lessons: &[Lesson], budget: usize, is_halted: IsHalted) -> Result<Self, InputError> {
        let robot = lessons.first().ok_or_else(|| InputError::new("there is no solved problem to learn from"))?.robot();
        Self::check_budget(budget)?;
        let (guide, contexts) = (self.guide.clone(), self.contexts.clone());
        let mut experience = Self { guide, contexts, ..Self::new(robot) };
        self.check(robot)?;
        lessons.iter().try_for_each(|lesson| experience.check(lesson.robot()))?;

        let findings = lessons.par_iter().enumerate().map(|(number, lesson)| lesson.findings(number));
        let mut findings = findings.collect::<Result<Vec<_>, _>>()?;
        let (arms, blank) = (findings.iter().map(Vec::len).fold(self.arms.len().max(1), usize::max), Memory::default());
        for arm in 0..arms {
            let own = findings.iter_mut().map(|arms| arms.get_mut(arm).map(std::mem::take).unwrap_or_default());
            let known = self.arms.get(arm).unwrap_or(&blank);
            experience.arms.push(known.with_findings((arm, lessons), own.collect(), budget, is_halted));
        }

        let examples = lessons.iter().enumerate().filter_map(|(number, lesson)| lesson.example(number).transpose());
        let mut examples = examples.collect::<Result<Vec<_>, _>>()?;
        thin(&mut examples, SURPLUS * budget);
        let paths = match self.library() {
            Some(known) if examples.is_empty() => known.clone(),
            known => {
                let mut paths = Library::learn(&robot.shapes, &examples, budget, is_halted);
                let older = known.into_iter().flat_map(Library::seeds).take(budget.saturating_sub(paths.seeds().len()));
                older.for_each(|path| paths.push(&robot.shapes, path.clone()));
                paths
            }
        };
        let learned = std::mem::replace(&mut experience.arms[0].motions, paths);
        experience.arms[0].motions.trajectories = learned.trajectories;
        Ok(experience)
    }

    /// Refuses a budget that is out of range.
    #[doc(hidden)]
    pub fn check_budget(budget: usize) -> Result<(), InputError> {
        let error = || InputError::new(format!("the budget must be from 1 to {}", Self::MAX_BUDGET));
        (1..=Self::MAX_BUDGET).contains(&budget).then_some(()).ok_or_else(error)
    }

    /// Adds one more solved problem, in less time than solving it took.
    pub fn add(&mut self, lesson: Lesson) -> Result<(), InputError> {
        self.check(lesson.robot())?;
        let (findings, example) = (lesson.findings(0)?, lesson.example(0)?);
        self.robot.get_or_insert_with(|| lesson.robot().identity.clone());
        self.arms.resize_with(self.arms.len().max(findings.len()).max(1), Memory::default);
        example.inspect(|example| self.arms[0].motions.add(&lesson.robot().shapes, example));
        self.arms.iter_mut().zip(findings).for_each(|(memory, findings)| memory.add(findings));
        Ok(())
    }
}

impl Memory {
    /// The best of its own candidates and of those that each of some lessons has for its arm.
    fn with_findings(
        &self,
        (arm, lessons): (usize, &[Lesson]),
        mut findings: Vec<Findings>,
        budget: usize,
        is_halted: IsHalted,
    ) -> Self {
        let stances = [0, 1].map(|kind| pool(&self.stances[kind].all, &findings, |it| &it.stances[kind], budget));
        let transfers = pool(&self.transfers.all, &findings, |it| &it.transfers, budget);
        let all = Self {
            stances: stances.each_ref().map(|pool| pool.iter().map(|(_, it)| (*it).clone()).collect()),
            transfers: transfers.iter().map(|(_, it)| (*it).clone()).collect(),
            ..Self::default()
        };
        let trials = |(lesson, own): (&Lesson, &Findings)| match is_halted() {
            true => Trials::default(),
            false => lesson.trials((arm, &all), &own.transfers),
        };
        let trials: Vec<Trials> = lessons.par_iter().zip(&findings).map(trials).collect();
        let stances = [0, 1].map(|kind| best(&stances[kind], trials.iter().map(|it| &it[kind]), budget));
        let transfers = best(&transfers, trials.iter().map(|it| &it[2]), budget);

        let mut detours = Vec::from_iter(findings.iter_mut().flat_map(|it| std::mem::take(&mut it.detours)));
        thin(&mut detours, SURPLUS * budget);
        let mut memory = Self { stances, transfers, ..Self::default() };
        memory.motions.trajectories = seeding::learn((self.motions.trajectories.seeds(), &detours), budget, is_halted);
        memory
    }
}

/// The candidates of one kind, each with the number of the lesson that it comes from, unless it was `known`.
fn pool<'a, T>(
    known: &'a [T],
    findings: &'a [Findings],
    of: impl Fn(&'a Findings) -> &'a Vec<T>,
    budget: usize,
) -> Vec<(Option<usize>, &'a T)> {
    let new = findings.iter().enumerate().flat_map(|(lesson, it)| of(it).iter().map(move |it| (Some(lesson), it)));
    let mut pool = Vec::from_iter(new.chain(known.iter().map(|it| (None, it))));
    thin(&mut pool, SURPLUS * budget);
    pool
}

/// Up to `budget` of a pool, in the order of greedy coverage of each lesson's trials.
fn best<'a, T: Clone, C: FromIterator<T>>(
    pool: &[(Option<usize>, &T)],
    trials: impl Iterator<Item = &'a Vec<Vec<usize>>>,
    budget: usize,
) -> C {
    // That a candidate works in the scene that it came from says nothing.
    let successes = trials.enumerate().flat_map(|(lesson, trials)| {
        trials.iter().map(move |working| working.iter().copied().filter(|&it| pool[it].0 != Some(lesson)).collect())
    });
    let mut successes = Vec::from_iter(successes);
    thin(&mut successes, SURPLUS * budget);
    best_first(&successes, pool.len(), budget).into_iter().map(|it| pool[it].1.clone()).collect()
}

/// Keeps at most `count` items, evenly spread.
fn thin<T>(items: &mut Vec<T>, count: usize) {
    let (total, mut seen) = (items.len(), 0);
    items.retain(|_| {
        seen += 1;
        seen * count / total > (seen - 1) * count / total
    });
}
