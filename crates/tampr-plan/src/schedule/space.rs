//! The space that one arm takes up during a step, stretch by stretch.

use tampr_collision::{AttachedBody, Corridor};
use tampr_motion::{Curve, Trajectory};
use tampr_robot::{Config, Course, Pace};
use tampr_scene::Scene;
use tampr_scene::geometry::Skin;

use crate::{Attachment, WorldState};

/// A motion is cut into sections in which no point can travel much further than this, in metres. It mostly travels far less.
const SECTION: f64 = 0.04;
const MOST_SECTIONS: f64 = 256.0;

/// A corridor with a section for each equal stretch of a step's trajectory, and a last one for what its gripper then does.
#[derive(Clone, Default)]
pub(super) struct Space {
    pub(super) corridor: Corridor,
    /// When each section begins.
    pub(super) times: Vec<f64>,
}

impl Space {
    /// `columns` places the trajectory's joints among the scene's. They are all the arm's.
    pub(super) fn new(
        scene: &Scene,
        arm: usize,
        [before, after]: [&WorldState; 2],
        (trajectory, columns): (&Trajectory, &[usize]),
    ) -> Self {
        let (own, rig, [first, last]) =
            (&scene.arms[arm], &scene.arms[arm].rig, [before, after].map(|it| it.grippers[arm]));
        let shapes = rig.with_fingers_at(rig.robot.shapes.clone(), first.fingers);
        let load = |state: &WorldState, attached: Option<Attachment>| -> Option<AttachedBody> {
            let Attachment { body, grasp } = attached?;
            let form = |body: usize| scene.bodies[body].form(Skin::None);
            Some(rig.load(
                &shapes,
                &scene.bodies[body],
                &state.laden_form(scene, body, form).unwrap_or_else(|| form(body)),
                &grasp,
            ))
        };
        let carried = load(before, first.attached);
        let mut space = Self::default();
        if trajectory.points.len() > 1 {
            let places =
                Vec::from_iter(columns.iter().filter_map(|column| own.columns.iter().position(|it| it == column)));
            let paces = paces(trajectory, &places, &Vec::from_iter(shapes.metres_per_unit()));
            space
                .times
                .extend((0..paces.len()).map(|section| trajectory.duration() * section as f64 / paces.len() as f64));
            let start = own.config(&before.config);
            let config = |time: f64| {
                let mut config = start.clone();
                places
                    .iter()
                    .zip(trajectory.states_at(time))
                    .for_each(|(&it, state)| config[it] = state[0] - rig.robot.offset(it));
                config
            };
            let configs = Vec::from_iter(space.times.iter().copied().chain([trajectory.duration()]).map(config));
            space.corridor.extend((&shapes, own.shared), carried.as_ref(), &configs, &paces);
        }

        let (handled, end) = (carried.or_else(|| load(after, last.attached)), own.config(&after.config));
        let ends: [Config; 2] = [first, last].map(|it| end.iter().copied().chain([it.fingers]).collect());
        let moving = rig.fingers.as_ref().map_or(&*shapes, |fingers| &fingers.moving);
        space.corridor.extend(
            (moving, own.shared),
            handled.as_ref(),
            &ends,
            &[[&ends[0][..], &ends[1]].pace([0.0, 1.0])],
        );
        space.times.push(trajectory.duration());
        space
    }

    /// The time at which a section is over, unless it is the gripper's.
    pub(super) fn end_of(&self, section: usize) -> Option<f64> {
        self.times.get(section + 1).copied()
    }
}

/// The pace of each section. `places` has the place of each of the trajectory's joints among those that `levers` are of.
fn paces(trajectory: &Trajectory, places: &[usize], levers: &[f64]) -> Vec<Pace> {
    let curves =
        Vec::from_iter(trajectory.points.windows(2).map(|ends| Curve::between(&ends[0], &ends[1]).pace([0.0, 1.0])));
    let travel: f64 =
        curves.iter().flat_map(|pace| pace.speeds.iter().zip(places)).map(|(speed, &it)| speed * levers[it]).sum();
    let count = (travel / SECTION).ceil().clamp(1.0, MOST_SECTIONS);
    let (length, still) = (trajectory.duration() / count, Config::from_elem(0.0, levers.len()));
    let mut paces = vec![Pace { speeds: still.clone(), bends: still }; count as usize];
    for (curve, ends) in curves.iter().zip(trajectory.points.windows(2)) {
        let scale = length / (ends[1].time - ends[0].time);
        let [first, last] = [0, 1].map(|end| ((ends[end].time / length) as usize).min(count as usize - 1));
        for pace in &mut paces[first..=last] {
            for (joint, &place) in places.iter().enumerate() {
                pace.speeds[place] = pace.speeds[place].max(curve.speeds[joint] * scale);
                pace.bends[place] = pace.bends[place].max(curve.bends[joint] * scale * scale);
            }
        }
    }
    paces
}
