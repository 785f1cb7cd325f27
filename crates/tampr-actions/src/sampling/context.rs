//! All that the sampling of one ground action has to go on.

use rand::SeedableRng;
use tampr_collision::AttachedBody;
use tampr_motion::{Library, MotionPlanner, Path};
use tampr_plan::StepKind;
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, InverseKinematics};
use tampr_scene::{Atom, Opening, Rig, Scene, Stroke};
use tampr_search::{Rng, Sampler};

use super::{Access, Place, Proposal, Question, Sequel, Surface, Trail, Transfer};
use crate::{Aim, Candidate, CollisionWorld, Ending, GroundAction, Motion, Phase, Snapshot, SweptPath};

/// The sampling of one ground action in one state.
pub struct Context<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// The gripper to use.
    pub rig: &'a Rig,
    /// The bodies. They show the `snapshot`.
    pub world: &'a CollisionWorld<'a>,
    /// Where everything is.
    pub snapshot: &'a Snapshot,
    /// What is to be done.
    pub ground: GroundAction,
    /// What else the search expects to do.
    pub lookahead: Lookahead<'a>,
    /// The source of random choices, and of the effort to spend.
    pub sampler: &'a mut Sampler,
    /// The planner of routes. Its checker says which bodies are solid and which soft.
    pub motion: MotionPlanner<'a>,
    /// What to try first.
    pub proposer: Option<&'a dyn Proposer>,
    /// Where the robot comes from, to the access that is being looked for.
    pub anchor: Config,
    /// If there are any, the body must be put down so that one of these grasps can take it.
    pub onward: Vec<Pose>,
    /// The way up that the body is to be put down, if that is not the one that it has.
    pub way: Option<Vector>,
    /// What a grasp has to be good for, besides taking the body from where it is.
    pub sequel: Option<Sequel>,
    /// While the body is being brought somewhere without being let go: how it leaves again.
    pub presenting: Option<Stroke>,
    /// Whether to look at only a few grasps and places, and take none that has any trouble.
    pub is_hasty: bool,
    /// Whether a route to a known end is taken on trust, and left to the proof.
    pub defers_routes: bool,
    pub(super) ik: InverseKinematics<'a>,
    /// How wide the fingers are in the checker.
    pub(super) opening: &'a Opening,
    /// While the fingers are only partly open: the widest grasp that they can take.
    pub(super) widest: Option<f64>,
    /// Whether each access has the fingers' travel tested, and not only the one that is chosen.
    pub(super) tests_finger_travel: bool,
}

/// What the search expects to do besides the action at hand.
pub struct Lookahead<'a> {
    /// The candidates of the other actions to come.
    pub reserved: Vec<&'a Candidate>,
    /// Where bodies are to go. Within one destination they go in this order.
    pub targets: &'a [(Aim, Pose)],
    /// What else must hold of the action's body once that is put down.
    pub also: &'a [Atom],
    /// Whether the action has to fail if its own target cannot be reached.
    pub keeps_target: bool,
    /// Whether the scene has turned out so cramped that an action should take up as little room as it can.
    pub is_cramped: bool,
    /// The penalty for having each body in the way. One is the price of moving a body.
    pub penalties: Vec<f64>,
    /// How many more bodies are to go to the same destination.
    pub companions: usize,
    /// Whether the action is to be taken now, before all that is reserved.
    pub is_due: bool,
    /// Whether its body is to stay where it is put, so that all which the goal says of that body should then hold.
    pub is_final: bool,
    /// The bodies that no way was found to move.
    pub immovable: &'a [usize],
    /// Grasps of the action's body to try first.
    pub grasps: Vec<Pose>,
    /// The routes of the last few moves.
    pub routes: Vec<&'a Path>,
    /// Choices that are made from outside.
    pub hint: Option<Hint>,
}

/// Choices that are made from outside, each as shares from 0 to 1. With them, quick motions are preferred.
#[derive(Clone, Copy)]
pub struct Hint {
    /// Among the best grasps.
    pub grasp: f64,
    /// The surface, the two coordinates on it, and the turn.
    pub place: [f64; 4],
    /// Whether that place is taken however badly it scores, and no other is tried.
    pub is_binding: bool,
}

/// A source of things to try first, such as experience. Whatever it proposes is tested like anything else.
pub trait Proposer {
    /// Paths that once worked for this robot.
    fn paths(&self) -> Option<&Library>;

    /// Grasps that may well take a body from a pose.
    fn recall_grasps(&self, context: &Context, body: usize, pose: &Pose) -> Vec<Proposal<'_>>;

    /// How bodies like this one were moved from near where it is and, if a `target` is given, to near that.
    fn recall_transfers(&self, context: &Context, body: usize, target: Option<&Pose>) -> Vec<&Transfer>;

    /// Poses on the `surfaces` to try before any are drawn, the best first.
    fn propose_places(
        &self,
        context: &mut Context,
        body: usize,
        surfaces: &[Surface],
        picks: &[Access],
        trail: &Trail,
    ) -> Vec<Place<'_>>;

    /// Is told whether a place that it proposed, and had no precedent for, was within reach.
    fn note_place(&self, is_reached: bool);

    /// A number by which to hear how some work went, unless that is to be left out.
    fn allow(&self, question: &Question) -> Option<usize>;

    /// Is told whether the work with this number has paid.
    fn note_outcome(&self, number: usize, has_paid: bool);
}

impl Lookahead<'_> {
    /// Nothing else is to be done, and every body has the same penalty.
    pub fn blank(scene: &Scene) -> Self {
        let (reserved, grasps, penalties) = (Vec::new(), Vec::new(), vec![1.0; scene.bodies.len()]);
        Self {
            reserved,
            targets: &[],
            also: &[],
            penalties,
            companions: 0,
            is_due: true,
            is_final: true,
            keeps_target: false,
            is_cramped: false,
            immovable: &[],
            grasps,
            routes: Vec::new(),
            hint: None,
        }
    }
}

impl<'a> Context<'a> {
    /// `world` must show `snapshot`, and the ghosts of the lookahead's targets.
    pub fn new(
        (world, snapshot): (&'a CollisionWorld<'a>, &'a Snapshot),
        ground: GroundAction,
        lookahead: Lookahead<'a>,
        sampler: &'a mut Sampler,
        is_halted: &'a dyn Fn() -> bool,
    ) -> Self {
        let (scene, rig) = (world.scene, world.scene.rig());
        let opening = rig.opening_around(snapshot.grippers[0].fingers);
        let mut checker = world.checker(&opening.shapes, world.fixed.clone());
        checker.soft = world.removable(snapshot);
        checker.solid.extend(lookahead.immovable.iter().copied());
        checker.solid.extend(snapshot.dropped.iter().copied());
        let mut absent = Vec::from_iter(
            ground.aim.handled(scene).into_iter().chain(snapshot.held_body()).chain(snapshot.carried(scene)),
        );
        if let Some(body) = ground.aim.body() {
            checker.solid.extend([snapshot.below(body), world.bearers(snapshot, ground.aim)].concat());
            absent.extend(snapshot.above(body));
        }
        checker.soft.difference_with(&checker.solid);
        for body in absent {
            checker.solid.remove(body);
            checker.soft.remove(body);
        }
        Self {
            scene,
            rig,
            world,
            snapshot,
            ground,
            lookahead,
            motion: MotionPlanner { checker, rng: Rng::from_rng(&mut sampler.rng), effort: sampler.effort, is_halted },
            proposer: None,
            anchor: snapshot.standoff().clone(),
            onward: Vec::new(),
            way: None,
            sequel: None,
            presenting: None,
            is_hasty: false,
            defers_routes: world.caution.defers_routes,
            ik: InverseKinematics::new(rig.kinematics(), &rig.tool),
            opening,
            widest: None,
            tests_finger_travel: sampler.is_retry,
            sampler,
        }
    }

    /// What is to be brought about.
    pub fn aim(&self) -> Aim {
        self.ground.aim
    }

    /// The pose that a layout has planned for the aim, if one has.
    pub fn planned_pose(&self) -> Option<Pose> {
        self.lookahead.targets.iter().find(|(aim, _)| *aim == self.aim()).map(|(_, pose)| *pose)
    }

    /// The access to the body that is in the gripper already, if there is one.
    pub fn held_access(&self) -> Option<Access> {
        let (_, grasp) = self.snapshot.held()?;
        Some(Access::held(self.rig.tool_pose(self.snapshot.standoff()) * grasp, grasp, self.snapshot.retreat.clone()))
    }

    /// Keeps the candidate out of the soft bodies too.
    pub fn harden(&mut self) {
        let checker = &mut self.motion.checker;
        checker.solid.union_with(&checker.soft);
        checker.soft.clear();
    }

    /// Lets the candidate pass through solid bodies too, so that its blockers say what shuts the action out.
    pub fn ignore_what_is_solid(&mut self) {
        let checker = &mut self.motion.checker;
        checker.soft.union_with(&checker.solid);
        checker.solid.clear();
    }

    /// Never passes through the `solid` bodies, and takes no notice of those that will have `gone`.
    pub fn given(&mut self, solid: &[usize], gone: &[usize]) {
        let checker = &mut self.motion.checker;
        checker.solid.extend(solid.iter().copied().filter(|&body| checker.soft.contains(body)));
        solid.iter().chain(gone).for_each(|&body| checker.soft.remove(body));
    }

    /// Runs `sample` with some solid bodies made soft.
    pub fn softening<T>(&mut self, bodies: &[usize], sample: impl FnOnce(&mut Self) -> T) -> T {
        let swap = |context: &mut Self, bodies: &[usize], is_soft: bool| {
            let checker = &mut context.motion.checker;
            bodies.iter().for_each(|&body| checker.solid.set(body, !is_soft));
            bodies.iter().for_each(|&body| checker.soft.set(body, is_soft));
        };
        let solid = Vec::from_iter(bodies.iter().copied().filter(|&body| self.motion.checker.solid.contains(body)));
        swap(self, &solid, true);
        let result = sample(self);
        swap(self, &solid, false);
        result
    }

    /// Runs `sample` with the robot handling another body than the aim's, which is solid meanwhile.
    pub fn handling<T>(&mut self, body: usize, sample: impl FnOnce(&mut Self) -> T) -> T {
        let (own, checker) = (self.aim().body(), &mut self.motion.checker);
        let before = (checker.solid.clone(), checker.soft.clone());
        checker.solid.extend(own);
        checker.solid.remove(body);
        checker.soft.remove(body);
        let result = sample(self);
        (self.motion.checker.solid, self.motion.checker.soft) = before;
        result
    }

    /// Whether proposals are welcome. They are for the first attempt alone, so they can never keep a search from anything.
    pub fn takes_proposals(&self) -> bool {
        self.sampler.effort == 1 && !self.stays_close()
    }

    /// Whether to look near where the robot comes from: to save time, or because an upright body rules out turning the
    /// wrist over on the way.
    pub fn stays_close(&self) -> bool {
        let carried = self.aim().body().or(self.snapshot.held_body());
        self.lookahead.hint.is_some() || carried.is_some_and(|body| self.scene.bodies[body].is_upright)
    }

    /// The penalty for having some bodies in the way.
    pub fn penalty(&self, bodies: impl IntoIterator<Item = usize>) -> f64 {
        bodies.into_iter().map(|body| self.lookahead.penalties[body]).sum()
    }

    /// What the robot carries when it holds `body` with this grasp or, with no body, what it holds already. A jointed body
    /// is never carried.
    pub fn load(&self, body: Option<usize>, grasp: &Pose) -> Option<AttachedBody> {
        let carried = body.map(|body| (body, *grasp)).or(self.snapshot.held());
        carried.filter(|(body, _)| *body < self.scene.movable_count).map(|(body, grasp)| self.world.load(body, &grasp))
    }

    /// A phase with the fingers as they are now, and no retreat.
    pub fn phase(&self, (label, kind): (String, StepKind), motion: Motion, ending: Ending) -> Phase {
        Phase {
            label,
            kind,
            motion,
            retreat: None,
            approach: None,
            strokes: Default::default(),
            pushes: None,
            ending,
            opening: self.opening.clone(),
        }
    }

    /// A phase that ends with an access to a body, or with no body to a pose of the tool.
    pub fn accessing(&self, mut phase: Phase, body: Option<usize>, access: &Access) -> Phase {
        (phase.retreat, phase.strokes) = (Some(self.swept(body, access)), access.strokes);
        phase.approach =
            access.approach.clone().map(|way| self.swept(body, &Access::held(access.pose, access.grasp, way)));
        // A route that was found with the access leads to its retreat.
        if let (Motion::Free(route), Some(_)) = (&mut phase.motion, &phase.approach) {
            *route = None;
        }
        phase
    }

    /// The retreat of an access to a body, or with no body to a pose of the tool, as a path of a candidate.
    pub fn swept(&self, body: Option<usize>, access: &Access) -> SweptPath {
        SweptPath::new(
            &self.opening.shapes,
            self.load(body, &access.grasp),
            access.retreat.clone(),
            access.blockers.clone(),
        )
    }

    /// Has the checker use the fingers at another opening, and returns the one that it had.
    pub(crate) fn use_opening(&mut self, opening: &'a Opening) -> &'a Opening {
        self.motion.checker.set_robot(&opening.shapes);
        std::mem::replace(&mut self.opening, opening)
    }
}
