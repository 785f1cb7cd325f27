//! How a library grows from solved problems.

use rayon::prelude::*;
use tampr_motion::{Library, best_first};
use tampr_robot::InputError;

use crate::stance::Kind;
use crate::{Experience, Lesson};

/// Learning chooses among at most this many times as many candidates as it keeps.
const SURPLUS: usize = 3;

impl Experience {
    /// Learns from many solved problems at once, on every core, and keeps up to `budget` of each kind of candidate.
    /// If `is_halted` returns true, it stops soon and keeps what it has.
    pub fn learn(lessons: &[Lesson], budget: usize, is_halted: &(dyn Fn() -> bool + Sync)) -> Result<Self, InputError> {
        let robot = lessons.first().ok_or_else(|| InputError::new("there is no solved problem to learn from"))?.robot();
        if !(1..=Self::MAX_BUDGET).contains(&budget) {
            return Err(InputError::new(format!("the budget must be from 1 to {}", Self::MAX_BUDGET)));
        }
        let mut experience = Self::new(robot);
        lessons.iter().try_for_each(|lesson| experience.check(lesson.robot()))?;
        let notes = lessons.par_iter().enumerate().map(|(number, lesson)| lesson.findings(number));
        let (mut motions, mut stances) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (number, notes) in notes.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            motions.extend(notes.motions);
            for (all, new) in stances.iter_mut().zip(notes.stances) {
                all.extend(new.into_iter().map(|stance| (number, stance)));
            }
        }
        thin(&mut motions, SURPLUS * budget);
        stances.iter_mut().for_each(|stances| thin(stances, SURPLUS * budget));
        experience.stances = stances.each_ref().map(|all| all.iter().map(|(_, stance)| stance.clone()).collect());

        let trials = |(number, lesson): (usize, &Lesson)| {
            lesson.trials(&experience).into_iter().map(move |trial| (number, trial))
        };
        let mut trials: Vec<_> =
            lessons.par_iter().enumerate().filter(|_| !is_halted()).flat_map_iter(trials).collect();
        thin(&mut trials, 2 * SURPLUS * budget);
        experience.stances = [Kind::Pick, Kind::Release].map(|kind| {
            let all = &stances[kind as usize];
            // That a stance works in the scene that it came from says nothing.
            let successes = trials.iter().filter(|(_, trial)| trial.0 == kind).map(|(lesson, (_, working))| {
                working.iter().copied().filter(|&stance| all[stance].0 != *lesson).collect()
            });
            best_first(&Vec::from_iter(successes), all.len(), budget)
                .into_iter()
                .map(|stance| all[stance].1.clone())
                .collect()
        });
        experience.paths = Library::learn(&robot.shapes, &motions, budget, is_halted);
        Ok(experience)
    }

    /// Adds one more solved problem, in about the time that solving it took.
    pub fn add(&mut self, lesson: Lesson) -> Result<(), InputError> {
        self.check(lesson.robot())?;
        let notes = lesson.findings(0)?;
        self.robot.get_or_insert_with(|| lesson.robot().identity.clone());
        notes.motions.iter().for_each(|motion| self.paths.add(&lesson.robot().shapes, motion));
        for (stances, new) in self.stances.iter_mut().zip(notes.stances) {
            new.into_iter().for_each(|stance| stances.push(stance));
        }
        Ok(())
    }
}

/// Keeps at most `count` items, evenly spread.
fn thin<T>(items: &mut Vec<T>, count: usize) {
    let (total, mut seen) = (items.len(), 0);
    items.retain(|_| {
        seen += 1;
        seen * count / total > (seen - 1) * count / total
    });
}
