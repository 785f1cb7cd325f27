//! How one arm sees the scene: as a robot that is alone in it, with the other arms for obstacles.

use rand::{RngExt, SeedableRng};
use tampr_actions::sampling::{Context, Lookahead};
use tampr_actions::{Actions, Aim, Candidate, CollisionWorld, FailureReason, GroundAction, Snapshot, Timing, proved};
use tampr_collision::Placed;
use tampr_motion::{MotionPlanner, Path};
use tampr_plan::{Step, WorldState};
use tampr_robot::math::{Pose, first_lanes};
use tampr_robot::{Config, config_lanes};
use tampr_scene::{Arm, Atom, Formula, Scene, Stroke};
use tampr_search::{Rng, Sampler};

use super::{Failed, Team, Tried};

/// The aim of a motion that handles nothing.
pub(super) const NOTHING: Aim = Aim::Make(Atom::HandEmpty, true);

/// One arm's own scene.
pub(super) struct Member {
    pub(super) view: Scene,
    /// The places among the scene's joints of those that the view plans.
    pub(super) columns: Vec<usize>,
    /// For an arm that shares joints: whether the view plans those, and the values of what it holds still.
    made_for: Option<(bool, Vec<f64>)>,
}

/// The straight way out of the tight place that an arm may be in, and what the scene asks of that.
#[derive(Clone, Default)]
pub(super) struct Stance(Path, Stroke);

/// The world of one arm, and where everything is in it.
pub(super) type Outlook<'m> = (CollisionWorld<'m>, Snapshot);

impl Member {
    pub(super) fn new(scene: &Scene, arm: &Arm) -> Self {
        Self { view: scene.view_of(arm), columns: arm.columns.clone(), made_for: None }
    }

    /// Its own configuration, given the scene's.
    pub(super) fn config(&self, whole: &[f64]) -> Config {
        self.view.robot().config_in_team(whole, &self.columns)
    }

    /// Whether its view moves the joints that it shares with other arms.
    pub(super) fn is_leading(&self) -> bool {
        self.made_for.as_ref().is_some_and(|(leads, _)| *leads)
    }
}

impl Team<'_> {
    /// The other arms of an arm's robot.
    pub(super) fn siblings(&self, arm: usize) -> impl Iterator<Item = usize> + use<> {
        let arms = &self.scene.arms;
        Vec::from_iter((0..arms.len()).filter(|&other| other != arm && arms[other].robot == arms[arm].robot))
            .into_iter()
    }

    /// Gives an arm a view for what is to come. If it `leads`, it moves the joints that it shares with other arms.
    pub(super) fn prepare(&mut self, arm: usize, leads: bool, goal: Formula) -> Tried {
        let (scene, state, own) = (self.scene, self.scheduler.state(), &self.scene.arms[arm]);
        if own.shared > 0 {
            let siblings =
                Vec::from_iter(self.siblings(arm).map(|other| (&scene.arms[other], state.grippers[other].fingers)));
            let carried = siblings
                .iter()
                .flat_map(|(it, fingers)| it.columns[it.shared..].iter().map(|&it| state.config[it]).chain([*fingers]));
            let still = if leads {
                carried.collect()
            } else {
                own.columns[..own.shared].iter().map(|&it| state.config[it]).collect()
            };
            let made_for = Some((leads, still));
            if self.members[arm].made_for != made_for {
                let rig = if leads {
                    own.carrying(siblings.into_iter(), &state.config)
                } else {
                    own.with_shared_joints_held(&state.config)
                };
                let columns = own.columns[if leads { 0 } else { own.shared }..].to_vec();
                self.members[arm] =
                    Member { view: scene.seen_by(rig.map_err(|_| Failed)?, &columns), columns, made_for };
            }
        }
        self.members[arm].view.goal = goal;
        Ok(())
    }

    /// One arm as an obstacle to another.
    pub(super) fn obstacle(&self, arm: usize, to: usize) -> Placed {
        let state = self.scheduler.state();
        self.scene.arms[arm].obstacle_to(&self.scene.arms[to], &state.config, state.grippers[arm].fingers)
    }

    /// The other arms that an arm's view has to have as obstacles.
    pub(super) fn neighbours(&self, arm: usize) -> impl Iterator<Item = usize> {
        let (arms, leads) = (&self.scene.arms, self.members[arm].is_leading());
        (0..arms.len()).filter(move |&other| other != arm && !(leads && arms[other].robot == arms[arm].robot))
    }

    /// The world as an arm sees it, without some `absent` arms.
    pub(super) fn outlook(&self, arm: usize, absent: &[usize]) -> Outlook<'_> {
        let (member, whole) = (&self.members[arm], self.scheduler.state());
        let state = WorldState {
            config: member.config(&whole.config),
            grippers: [whole.grippers[arm]].into(),
            ..whole.clone()
        };
        let present = self.neighbours(arm).filter(|other| !absent.contains(other));
        let others = Vec::from_iter(present.map(|other| (self.scene.bodies.len() + other, self.obstacle(other, arm))));
        let (world, mut snapshot) = (CollisionWorld::at(&member.view, &state, &others), Snapshot::new(state));

        // Another arm, or what it has put down, may have come into the retreat since.
        let Stance(retreat, stroke) = &self.stances[arm];
        let mut retreat = retreat.iter().filter(|it| it.len() == snapshot.config.len()).cloned().collect::<Path>();
        retreat.iter_mut().for_each(|config| member.view.kinematics().unwind(config, &snapshot.config));
        if retreat.len() > 1 {
            let shapes = snapshot.robot_shapes(&member.view);
            let configs = config_lanes(|lane| retreat[lane.min(retreat.len() - 1)].clone());
            retreat.truncate(
                world
                    .checker(&shapes, world.resting(&snapshot))
                    .clear_lanes(&configs, first_lanes(retreat.len()))
                    .max(1),
            );
            retreat[0].clone_from(&snapshot.config);
            (snapshot.retreat, snapshot.stroke) = (retreat, *stroke);
        }
        (world, snapshot)
    }

    /// The bodies that the other arms hold, and what those carry.
    pub(super) fn held_by_others(&self, arm: usize) -> Vec<usize> {
        let state = self.scheduler.state();
        let held = state.attachments().filter(|(other, _)| *other != arm).map(|(_, it)| it.body);
        held.flat_map(|body| state.contents(self.scene, body).into_iter().chain([body])).collect()
    }

    /// A source of random choices with the effort that is due.
    pub(super) fn sampler(&mut self) -> Sampler {
        Sampler { effort: 1 + self.level + self.setbacks, ..Sampler::new(self.rng.random()) }
    }

    /// A context for an aim, to which every body is solid.
    pub(super) fn context<'c>(
        &'c self,
        (world, snapshot): &'c Outlook,
        (aim, targets): (Aim, &'c [(Aim, Pose)]),
        sampler: &'c mut Sampler,
    ) -> Context<'c> {
        let ground = self.actions.serving(world.scene, aim).last().unwrap_or(GroundAction { action: 0, aim });
        let lookahead = Lookahead { targets, keeps_target: !targets.is_empty(), ..Lookahead::blank(world.scene) };
        let mut context = Context::new((world, snapshot), ground, lookahead, sampler, self.is_halted);
        context.harden();
        context
    }

    /// Has an arm carry out the candidate that `sample` gives, with nothing moved out of its way. It returns that candidate.
    pub(super) fn act(
        &mut self,
        (arm, reason): (usize, &str),
        aim: (Aim, &[(Aim, Pose)]),
        sample: impl FnOnce(&Actions, &mut Context) -> Result<Candidate, FailureReason>,
    ) -> Tried<Candidate> {
        self.progress.refinements += 1;
        let (mut sampler, outlook) = (self.sampler(), self.outlook(arm, &[]));
        let mut context = self.context(&outlook, aim, &mut sampler);
        let candidate = sample(self.actions, &mut context).and_then(|it| context.connect(it));
        let candidate = candidate
            .inspect_err(|reason| tracing::debug!(arm, aim = ?aim.0, ?reason, "failure"))
            .map_err(|_| Failed)?;
        let checker = outlook.0.checker(&outlook.0.scene.robot().shapes, outlook.0.fixed.clone());
        let mut motion = MotionPlanner {
            checker,
            rng: Rng::from_rng(&mut context.sampler.rng),
            effort: context.sampler.effort,
            is_halted: self.is_halted,
        };
        let (mut steps, after) =
            proved(&outlook.0, &outlook.1, &candidate, &mut motion, Timing::Flowing).ok_or(Failed)?;
        steps.iter_mut().for_each(|step| step.reason = Some(reason.to_owned()));
        drop((motion, context));
        self.commit(arm, steps, after).map(|()| candidate)
    }

    /// Adds an arm's proved steps to the schedule. `after` is where they lead, as the arm sees it.
    pub(super) fn commit(&mut self, arm: usize, steps: Vec<Step>, after: Snapshot) -> Tried {
        let joints = self.joints_at(&self.members[arm].columns);
        for mut step in steps {
            step.gripper = Some(self.scene.arms[arm].name.clone());
            let own = self.scheduler.push(step, joints.clone()).map_err(|_| Failed)?;
            tracing::debug!(arm, action = own.step.action, start = own.start, end = own.end(), "scheduled");
        }
        if self.members[arm].is_leading() {
            self.siblings(arm).for_each(|other| self.stances[other] = Stance::default());
        }
        self.stances[arm] = Stance(after.retreat, after.stroke);
        Ok(())
    }

    /// The names of some of the scene's joints.
    pub(super) fn joints_at(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.scene.kinematics().variables()[column].name.clone()).collect()
    }
}
