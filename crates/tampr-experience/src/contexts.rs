//! Contexts for a scene: a mobile base keeps to a *zone* about itself and what the goal names.
//!
//! A selector chooses the zone's margin. From the first failure on, the whole floor is searched.

use serde::{Deserialize, Serialize};
use tampr_actions::CollisionWorld;
use tampr_learning::networks::Selector;
use tampr_robot::MAX_MAGNITUDE;
use tampr_robot::math::Vector;
use tampr_scene::geometry::RigidBody;
use tampr_scene::{Atom, Scene};

/// In the tool's ranges. The first is the whole problem.
const MARGINS: [f64; 6] = [f64::INFINITY, 16.0, 8.0, 4.0, 2.0, 0.25];
/// In the radii of the base. With less there is no room to get round a body or to park it, so more would have to move.
const LEAST_MARGIN: f64 = 8.0;
/// A zone with more of the floor than this saves too little to be worth the risk of searching twice.
const GREATEST_SHARE: f64 = 0.25;
const FEATURES: usize = 2 * Contexts::COUNT + 4;

/// Chooses the part of a scene to plan in first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "an object for the contexts")]
pub enum Contexts {
    /// By the scene's [`features`](Self::features).
    Selected(Selector),
    /// Always the context of this index. The first is the whole problem, and each is smaller than the last.
    Fixed(usize),
}

/// The least and the greatest x and y.
#[derive(Clone, Copy)]
pub(crate) struct Zone(pub(crate) [[f64; 2]; 2]);

impl Contexts {
    /// How many contexts a scene has.
    pub const COUNT: usize = MARGINS.len();

    /// The size of the goal, and how many bodies of each kind lie in each context.
    pub fn features(scene: &Scene) -> Vec<f32> {
        let (literals, range) = (scene.goal.literals(), scene.rig().range.radius);
        let zone = Zone::about(scene, &literals);
        let (movable, fixed) = scene.bodies.split_at(scene.movable_count);
        let counts = |bodies: &[RigidBody]| {
            let gaps: Vec<f64> = bodies.iter().map(|body| zone.gap(&body.pose.translation.vector)).collect();
            MARGINS.map(|margin| gaps.iter().filter(|&&gap| gap <= margin * range).count() as f64)
        };
        let [long, short] = [f64::max, f64::min].map(|of| of(zone.side(0), zone.side(1)) / range);
        let sizes = [long, short, literals.len() as f64, f64::from(scene.kinematics().is_mobile())];
        counts(movable).into_iter().chain(counts(fixed)).chain(sizes).map(|size| size.ln_1p() as f32).collect()
    }

    /// Narrows a new world to the chosen context.
    pub(crate) fn confine(&self, world: &mut CollisionWorld) {
        let scene = world.scene;
        // The user's own actions may need any place.
        if !scene.kinematics().is_mobile() || !scene.rules.is_empty() {
            return;
        }
        let context = match self {
            Self::Selected(selector) => selector.select(&Self::features(scene)),
            Self::Fixed(context) => Some(*context),
        };
        let margin = context.and_then(|it| MARGINS.get(it)).filter(|it| it.is_finite());
        let Some(margin) = margin.map(|margin| margin * scene.rig().range.radius) else { return };
        let margin = margin.max(LEAST_MARGIN * scene.robot().shapes.base_radius());
        let zone = Zone(Zone::about(scene, &world.goals).0.map(|[low, high]| [low - margin, high + margin]));
        let share = |axis: usize| {
            let variable = &scene.kinematics().variables()[axis];
            let [zone, floor] =
                [zone.0[axis], [-MAX_MAGNITUDE, MAX_MAGNITUDE]].map(|ends| ends.map(|it| variable.clamp(it)));
            (zone[1] - zone[0]) / (floor[1] - floor[0])
        };
        if share(0) * share(1) <= GREATEST_SHARE {
            world.arena = zone.0;
        }
    }

    pub(crate) fn fits(&self) -> bool {
        match self {
            Self::Selected(selector) => selector.shape() == [FEATURES, Self::COUNT],
            Self::Fixed(context) => *context < Self::COUNT,
        }
    }
}

impl Zone {
    /// The least one that holds the robot's root, and the middle of everything that the goal names.
    fn about(scene: &Scene, literals: &[(Atom, bool)]) -> Self {
        let kinematics = scene.kinematics();
        let root = |config: &[f64]| kinematics.pose(config, &kinematics.link(0)).translation.vector;
        let place = |atom: Atom| match atom {
            Atom::In { region, .. } | Atom::RobotIn { region } => {
                Some(scene.regions[region].pose(|body| scene.bodies[body].pose).translation.vector)
            }
            Atom::At { pose, .. } | Atom::ToolAt { pose } => Some(scene.poses[pose].1.translation.vector),
            Atom::On { below, .. } => Some(scene.bodies[below].pose.translation.vector),
            Atom::Open { joint } | Atom::Closed { joint } => {
                Some(scene.bodies[scene.joints[joint].body].pose.translation.vector)
            }
            _ => None,
        };
        let subject = |atom: Atom| Some(scene.bodies[atom.subject()?].pose.translation.vector);
        let named = literals.iter().flat_map(|&(atom, _)| [place(atom), subject(atom)]).flatten();
        let start = root(&scene.start);
        let (low, high) = named.fold((start, start), |(low, high), point: Vector| (low.inf(&point), high.sup(&point)));
        Self([[low.x, high.x], [low.y, high.y]])
    }

    fn side(&self, axis: usize) -> f64 {
        self.0[axis][1] - self.0[axis][0]
    }

    /// How much it must grow on every side to hold a point.
    fn gap(&self, point: &Vector) -> f64 {
        (0..2).map(|axis| (self.0[axis][0] - point[axis]).max(point[axis] - self.0[axis][1])).fold(0.0, f64::max)
    }
}
