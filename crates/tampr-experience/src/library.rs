//! All that has been learned, and how it grows.

use rayon::prelude::*;
use tampr_motion::{Library, best_first};
use tampr_robot::InputError;
use tampr_scene::{Identity, PreparedRobot};

use crate::stance::{Kind, Stances};
use crate::{Contexts, Guide, Lesson};

/// Learning chooses among at most this many times as many candidates as it keeps.
const SURPLUS: usize = 3;

/// Any of three things: a *library* of paths, grasps, base poses and placements that worked for one robot; a [`Guide`]; and
/// [`Contexts`]. It only changes what is tried first, so a plan is as valid with it as without, and a problem as solvable.
#[derive(Clone, Debug, Default)]
pub struct Experience {
    /// Whose library it is. Without one, it suits every robot.
    pub(crate) robot: Option<Identity>,
    pub(crate) paths: Library,
    /// Of each [`Kind`].
    pub(crate) stances: [Stances; 2],
    /// Ranks the tasks, and proposes grasps and placements where the library has none.
    pub guide: Option<Guide>,
    /// Chooses the part of a scene to plan in first.
    pub contexts: Option<Contexts>,
}

impl From<Guide> for Experience {
    fn from(guide: Guide) -> Self {
        Self { guide: Some(guide), ..Self::default() }
    }
}

impl From<Contexts> for Experience {
    fn from(contexts: Contexts) -> Self {
        Self { contexts: Some(contexts), ..Self::default() }
    }
}

impl Experience {
    /// The usual limit on the paths that [`learn`](Self::learn) keeps, and on each kind of stance.
    pub const DEFAULT_BUDGET: usize = 4096;
    /// The greatest budget.
    pub const MAX_BUDGET: usize = 16_384;

    /// An empty library for a robot.
    pub fn new(robot: &PreparedRobot) -> Self {
        Self { robot: Some(robot.identity.clone()), ..Self::default() }
    }

    /// The library, the guide and the contexts of `newer`, and its own where that has none.
    #[must_use]
    pub fn and(self, newer: Self) -> Self {
        let has_library = newer.has_library();
        let (guide, contexts) = (newer.guide.or(self.guide), newer.contexts.or(self.contexts));
        match has_library {
            true => Self { guide, contexts, ..newer },
            false => Self { guide, contexts, ..self },
        }
    }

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

    /// Says how a robot differs from the one that this belongs to, if it does. Where it is mounted does not matter.
    pub fn check(&self, robot: &PreparedRobot) -> Result<(), InputError> {
        let difference = self.robot.as_ref().and_then(|own| own.difference(&robot.identity));
        difference.map_or(Ok(()), |it| Err(InputError::new(format!("this experience belongs to another robot: {it}"))))
    }

    /// Whether it holds any path, grasp or placement.
    pub fn has_library(&self) -> bool {
        self.paths() + self.grasps() + self.placements() > 0
    }

    /// How many paths it holds.
    pub fn paths(&self) -> usize {
        self.paths.seeds().len()
    }

    /// How many grasps it holds, each with its posture and base pose.
    pub fn grasps(&self) -> usize {
        self.stances[Kind::Pick as usize].all.len()
    }

    /// How many placements it holds.
    pub fn placements(&self) -> usize {
        self.stances[Kind::Release as usize].all.len()
    }

    /// Its paths, for a motion planner to start from.
    #[doc(hidden)]
    pub fn library(&self) -> &Library {
        &self.paths
    }

    pub(crate) fn suits(&self, robot: &PreparedRobot) -> bool {
        self.check(robot).is_ok()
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
