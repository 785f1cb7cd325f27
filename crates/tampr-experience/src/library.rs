//! All that has been learned.

use tampr_motion::Library;
use tampr_robot::InputError;
use tampr_scene::{Identity, PreparedRobot};

use crate::memory::Memory;
use crate::stance::Kind;
use crate::{Contexts, Guide};

/// Any of three things: a *library* of the moves, paths, grasps, base poses and placements that worked for one robot; a [`Guide`]; and
/// [`Contexts`]. It only changes what is tried first, so a plan is as valid with it as without, and a problem as solvable.
#[derive(Clone, Debug, Default)]
pub struct Experience {
    /// Whose library it is. Without one, it suits every robot.
    pub(crate) robot: Option<Identity>,
    /// For each of the robot's arms.
    pub(crate) arms: Vec<Memory>,
    /// Spares the search some work, and proposes placements where the library has none.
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
    /// The usual limit on how many of each kind of candidate [`learn`](Self::learn) keeps for an arm.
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

    /// The same guide and contexts, with an empty library for the same robot.
    #[must_use]
    pub fn without_library(self) -> Self {
        Self { arms: Vec::new(), ..self }
    }

    /// Says how a robot differs from the one that this belongs to, if it does. Where it is mounted does not matter.
    pub fn check(&self, robot: &PreparedRobot) -> Result<(), InputError> {
        let difference = self.robot.as_ref().and_then(|own| own.difference(&robot.identity));
        difference.map_or(Ok(()), |it| Err(InputError::new(format!("this experience belongs to another robot: {it}"))))
    }

    /// Whether it holds any move, path, grasp or placement.
    pub fn has_library(&self) -> bool {
        self.moves() + self.paths() + self.grasps() + self.placements() > 0
    }

    /// How many whole moves of a body it holds.
    pub fn moves(&self) -> usize {
        self.arms.iter().map(|arm| arm.transfers.all.len()).sum()
    }

    /// How many paths and trajectories it holds.
    pub fn paths(&self) -> usize {
        self.arms.iter().map(|arm| arm.motions.seeds().len() + arm.motions.trajectories.seeds().len()).sum()
    }

    /// How many grasps it holds, each with its posture and base pose.
    pub fn grasps(&self) -> usize {
        self.arms.iter().map(|arm| arm.stances[Kind::Pick as usize].all.len()).sum()
    }

    /// How many placements it holds.
    pub fn placements(&self) -> usize {
        self.arms.iter().map(|arm| arm.stances[Kind::Release as usize].all.len()).sum()
    }

    /// The most that it holds of one kind for one arm, which is what a budget limits.
    #[doc(hidden)]
    pub fn fullness(&self) -> usize {
        let counts = |arm: &Memory| {
            let [picks, releases] = arm.stances.each_ref().map(|stances| stances.all.len());
            [picks, releases, arm.transfers.all.len(), arm.motions.trajectories.seeds().len()]
        };
        self.arms.iter().flat_map(counts).max().unwrap_or(0)
    }

    /// Its paths, for a motion planner to start from.
    #[doc(hidden)]
    pub fn library(&self) -> Option<&Library> {
        self.arms.first().map(|arm| &arm.motions)
    }

    pub(crate) fn suits(&self, robot: &PreparedRobot) -> bool {
        self.check(robot).is_ok()
    }
}
