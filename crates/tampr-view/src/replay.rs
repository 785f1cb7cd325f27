//! A plan or an episode as the page shows it: what there is, how it moves, and what went wrong.

use tampr_plan::WorldState;
use tampr_robot::math::Vector;
use tampr_scene::{Atom, Formula, Scene};

use crate::links::LinkTree;
use crate::trace::Trace;

/// Everything that a page shows. Positions are relative to the robot's origin, as the scene's are.
pub(crate) struct Replay<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) robot: LinkTree,
    /// The conjuncts of the goal.
    pub(crate) goal: Vec<GoalPart>,
    /// The first state. A body with no known place is where the scene has it, so that the opening view is framed well.
    pub(crate) start: WorldState,
    pub(crate) trace: Trace,
    pub(crate) verdict: Verdict,
    /// Why there is no plan, or why it is invalid.
    pub(crate) findings: Vec<Finding>,
}

/// How a plan or an episode turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// There is only a scene.
    NoPlanGiven,
    /// The scene is refused, because things overlap at its start.
    Colliding,
    Valid,
    /// The plan claims to be solved, but the checker refuses it.
    Invalid,
    /// The planner found no plan.
    Unsolved,
    /// The episode reached its goal.
    Reached,
    /// The episode ended short of its goal.
    Failed,
}

/// One cause of a failure, with what is to blame for it.
#[derive(Default)]
pub(crate) struct Finding {
    pub(crate) message: String,
    /// The moment that shows it.
    pub(crate) time: f64,
    pub(crate) bodies: Vec<usize>,
    pub(crate) links: Vec<usize>,
    pub(crate) regions: Vec<usize>,
    /// The step that is at fault.
    pub(crate) step: Option<usize>,
    /// A place to mark, and a few words on what is wrong there.
    pub(crate) mark: Option<(Vector, &'static str)>,
}

/// One conjunct of the goal, with the bodies and regions that it names.
pub(crate) struct GoalPart {
    pub(crate) text: String,
    pub(crate) bodies: Vec<usize>,
    pub(crate) regions: Vec<usize>,
}

impl<'a> Replay<'a> {
    /// A scene in one state, with no steps. The `unknown` bodies are not shown.
    pub(crate) fn still(scene: &'a Scene, mut start: WorldState, unknown: &[usize]) -> Self {
        let trace = Trace::new(scene, &start, unknown);
        unknown.iter().for_each(|&body| start.poses[body] = scene.bodies[body].pose);
        Self {
            scene,
            robot: LinkTree::new(scene),
            goal: scene.goal.conjuncts().into_iter().map(|formula| GoalPart::new(scene, formula)).collect(),
            trace,
            start,
            verdict: Verdict::NoPlanGiven,
            findings: Vec::new(),
        }
    }
}

impl GoalPart {
    fn new(scene: &Scene, formula: &Formula) -> Self {
        let (mut bodies, mut regions) = (Vec::new(), Vec::new());
        for (atom, _) in formula.literals() {
            bodies.extend(atom.subject());
            match atom {
                Atom::In { region, .. } | Atom::RobotIn { region } => regions.push(region),
                Atom::On { below, .. } => bodies.push(below),
                Atom::Open { joint } | Atom::Closed { joint } => bodies.push(scene.joints[joint].body),
                _ => {}
            }
        }
        Self { text: formula.text(scene), bodies, regions }
    }
}
