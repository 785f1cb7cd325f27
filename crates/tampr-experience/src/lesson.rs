//! What one solved problem has to teach.

use std::collections::BTreeMap;

use tampr_actions::sampling::{Precedent, Transfer};
use tampr_plan::Plan;
use tampr_robot::{Config, InputError};
use tampr_scene::{PreparedRobot, Scene, Workspace};

use crate::memory::Memory;
use crate::recall;
use crate::replay::{Motion, replay};
use crate::seeding::Detour;
use crate::stance::{Kind, Situation, Stance};
use crate::transfer::Case;

/// A transfer does for another move if it is foreseen to take at most this many times as long as that did.
const NEARLY_AS_QUICK: f64 = 1.1;

/// A solved problem to learn from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Lesson<'a> {
    /// A scene, and a plan for it. The quicker the plan, the quicker are those that come of it.
    Plan(&'a Scene, &'a Plan),
    /// A robot among bodies, and a path there.
    Path(&'a Workspace<'a>, &'a [Vec<f64>]),
}

/// What a plan shows about one arm.
#[derive(Default)]
pub(crate) struct Findings {
    /// Of each [`Kind`].
    pub(crate) stances: [Vec<Stance>; 2],
    pub(crate) transfers: Vec<Case>,
    pub(crate) detours: Vec<Detour>,
    /// Where the arm last took a body or let one go, and the seconds that it has moved for since.
    last: Option<(Config, f64)>,
    /// How it took what it holds, and the delay on its way there.
    holding: Option<(Precedent, f64)>,
}

/// For each pick, each release and each transfer of one arm, the numbers of those in a memory that would have done for it.
pub(crate) type Trials = [Vec<Vec<usize>>; 3];

impl<'a> Lesson<'a> {
    pub(crate) fn robot(self) -> &'a PreparedRobot {
        match self {
            Self::Plan(scene, _) => scene.robot(),
            Self::Path(workspace, _) => workspace.robot,
        }
    }

    /// The motion problem that it solves, if it is a path. `number` tells this lesson from the others.
    pub(crate) fn example(self, number: usize) -> Result<Option<tampr_motion::Example>, InputError> {
        let Self::Path(workspace, [from, .., to]) = self else { return Ok(None) };
        Ok(Some(workspace.example([workspace.robot.inward(from)?, workspace.robot.inward(to)?], number)))
    }

    /// What it shows about each arm, if it is a plan.
    pub(crate) fn findings(self, number: usize) -> Result<Vec<Findings>, InputError> {
        let Self::Plan(scene, plan) = self else { return Ok(Vec::new()) };
        if plan.joints != scene.joints() {
            return Err(InputError::new("the plan's joints are not those of the scene, in that order"));
        }
        let mut arms = Vec::from_iter(scene.rigs.iter().map(|_| Findings::default()));
        replay(scene, plan, |motion| arms[motion.arm].note(&motion, number));
        Ok(arms)
    }

    /// How the memory of an arm would have served it. `own` are the transfers that the arm made.
    pub(crate) fn trials(self, (arm, memory): (usize, &Memory), own: &[Case]) -> Trials {
        let (mut trials, Self::Plan(scene, plan)) = (Trials::default(), self) else { return Trials::default() };
        let own = BTreeMap::from_iter(own.iter().map(|case| (bits(&case.transfer.ends[0].config), &case.transfer)));
        replay(scene, plan, |motion| {
            let Some((kind, body, grasp)) = motion.handling.filter(|_| motion.arm == arm) else { return };
            motion.rehearse(body, |context| {
                if body < scene.movable_count {
                    trials[kind as usize].push(match kind {
                        Kind::Pick => recall::grasps_that_work(memory, context, body),
                        Kind::Release => recall::places_that_work(memory, context, body, grasp),
                    });
                }
                if let Some(own) = own.get(&bits(&motion.path[motion.path.len() - 1])).filter(|_| kind == Kind::Pick) {
                    let target = context.scene.kinematics().mount() * own.ends[1].pose;
                    let seconds = |transfer: &Transfer| context.foresee(transfer, body, Some(&target));
                    let others = recall::transfers(memory, context, body, Some(&target));
                    let quick = others.filter(|(_, other)| seconds(other) <= NEARLY_AS_QUICK * seconds(own));
                    trials[2].push(quick.map(|(number, _)| number).collect());
                }
            });
        });
        trials
    }
}

impl Findings {
    fn note(&mut self, motion: &Motion, lesson: usize) {
        let (scene, end) = (motion.world.scene, &motion.path[motion.path.len() - 1]);
        self.detours.extend(Detour::new(motion, lesson));
        let (from, seconds) = self.last.get_or_insert_with(|| (motion.path[0].clone(), 0.0));
        *seconds += motion.trajectory.duration();
        let Some((kind, body, grasp)) = motion.handling else { return };
        let delay = (*seconds - scene.robot().timing.duration(from, end)).max(0.0);
        let is_next = |case: &&mut Case| case.transfer.ends[1].config == *from;
        if let Some(case) = self.transfers.last_mut().filter(is_next) {
            (case.transfer.next, case.transfer.delays[2]) = (Some(end.clone()), delay);
        }
        self.last = Some((end.clone(), 0.0));

        let pose = scene.kinematics().mount().inv_mul(&(scene.rig().tool_pose(end) * grasp));
        let (precedent, shape) = (Precedent { pose, grasp, config: end.clone() }, &scene.bodies[body]);
        if body < scene.movable_count {
            let situation = Situation::new(scene, shape, &motion.before.poses[body]);
            self.stances[kind as usize].push(Stance { situation, precedent: precedent.clone() });
        }
        // Without times nothing tells a quick transfer from a slow one, and a base's time is in its drives.
        let is_timed = !motion.trajectory.points.is_empty() && !scene.kinematics().is_mobile();
        match (kind, self.holding.take()) {
            (Kind::Pick, _) => self.holding = Some((precedent, delay)),
            (Kind::Release, Some((pick, coming))) if is_timed => {
                let transfer = Transfer { ends: [pick, precedent], next: None, delays: [coming, delay, coming] };
                self.transfers.push(Case::new(shape, transfer));
            }
            (Kind::Release, _) => {}
        }
    }
}

/// A configuration in a form that can be looked up.
fn bits(config: &Config) -> Vec<u64> {
    config.iter().map(|value| value.to_bits()).collect()
}
