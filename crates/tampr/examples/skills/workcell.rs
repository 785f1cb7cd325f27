//! The geometric world as a simulator. Whether a skill works is up to the motion planner alone, and the facts are read
//! off the poses.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use tampr::operators::{Fault, Simulator, Step};
use tampr::{Body, Cancellation, Plan, Planner, Pose, PreparedRobot, Robot, Scene, pose};

use crate::layout::{Layout, SPOT_SIZE, Spot, TIN_HEIGHT, TIN_RADIUS, tin, tin_name};

/// A skill gives up after this many attempts to refine its one action.
const PATIENCE: usize = 6;

pub(crate) struct Workcell {
    layout: Layout,
    pub(crate) spots: Vec<Spot>,
    arm: Robot,
    kinematics: PreparedRobot,
    start: Moment,
    now: Moment,
    /// The motions of this episode.
    motions: Vec<tampr::Step>,
}

#[derive(Clone, Default)]
struct Moment {
    joints: Vec<f64>,
    /// A tin that is held has its pose in the tool's frame.
    poses: Vec<Pose>,
    held: Option<usize>,
}

impl Workcell {
    pub(crate) fn new(layout: Layout) -> Result<Self, Fault> {
        let (arm, start, now, motions) = (Robot::arm(), Moment::default(), Moment::default(), Vec::new());
        Ok(Self { layout, spots: layout.spots(), kinematics: arm.prepare()?, arm, start, now, motions })
    }

    /// Whether all the motions of this episode together are a valid plan for a goal.
    pub(crate) fn check(&self, goal: &str) -> Result<(), Fault> {
        let scene = self.scene(&self.start, goal, |_| true)?;
        Ok(scene.check(&Plan::new(scene.joints(), self.motions.clone()))?)
    }

    fn blocks(&self, front: usize, back: usize) -> bool {
        self.spot_of(front).zip(self.spot_of(back)).is_some_and(|(front, back)| is_before(front, back))
    }

    fn scene(&self, moment: &Moment, goal: &str, is_movable: impl Fn(usize) -> bool) -> Result<Scene, Fault> {
        let joints = self.kinematics.joints();
        let arm =
            joints.iter().zip(&moment.joints).fold(self.arm.clone(), |arm, (name, &value)| arm.start(name, value));
        let mut builder = self.layout.furniture().into_iter().fold(Scene::builder(arm), |it, body| it.fixed(body));
        builder = self.spots.iter().fold(builder, |it, spot| it.region(spot.region()));
        for (index, pose) in moment.poses.iter().enumerate() {
            let placed = |body: Body| body.at(pose.translation.into()).rotated(pose.rotation.euler_angles().into());
            builder = match () {
                () if moment.held == Some(index) => builder.movable(placed(tin(index)).stackable().held()),
                () if is_movable(index) => builder.movable(placed(tin(index)).stackable()),
                () => builder.fixed(placed(Body::cylinder(tin_name(index), TIN_RADIUS, TIN_HEIGHT))),
            };
        }
        Ok(builder.goal(goal).build()?)
    }

    /// The height of a resting tin's base, and where it stands.
    fn base(&self, tin: usize) -> Option<[f64; 3]> {
        let [x, y, z] = self.now.poses[tin].translation.into();
        (self.now.held != Some(tin)).then_some([x, y, z - TIN_HEIGHT / 2.0])
    }

    fn stands_at(&self, tin: usize, [x, y, z]: [f64; 3]) -> bool {
        self.base(tin).is_some_and(|it| (it[0] - x).hypot(it[1] - y) < SPOT_SIZE / 2.0 && (it[2] - z).abs() < 0.01)
    }

    fn spot_of(&self, tin: usize) -> Option<&Spot> {
        self.spots.iter().find(|spot| self.stands_at(tin, spot.position))
    }

    fn is_on(&self, tin: usize, below: usize) -> bool {
        self.base(below).is_some_and(|[x, y, z]| self.stands_at(tin, [x, y, z + TIN_HEIGHT]))
    }
}

impl Simulator for Workcell {
    /// Each tin stands in a random spot, or on one of those on the pads.
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        let mut rng = Rng::seed_from_u64(seed);
        let mut spots: Vec<&Spot> = self.spots.iter().collect();
        spots.shuffle(&mut rng);
        let (mut poses, mut tops) = (Vec::new(), Vec::new());
        for spot in &spots[..self.layout.tins] {
            let top = tops.choose(&mut rng).copied().filter(|_| rng.random_bool(0.4));
            let [x, y, z] = top.unwrap_or(spot.position);
            tops.retain(|&other| Some(other) != top);
            tops.extend((top.is_none() && spot.slot.is_none()).then_some([x, y, z + TIN_HEIGHT]));
            poses.push(pose([x, y, z + TIN_HEIGHT / 2.0], [0.0; 3]));
        }
        self.start = Moment { joints: self.kinematics.start(), poses, held: None };
        (self.now, self.motions) = (self.start.clone(), Vec::new());
        Ok(())
    }

    fn objects(&mut self) -> Result<Vec<(String, String)>, Fault> {
        let tins = (0..self.layout.tins).map(|tin| (tin_name(tin), "tin".to_owned()));
        Ok(tins.chain(self.spots.iter().map(|spot| (spot.name.clone(), "spot".to_owned()))).collect())
    }

    fn facts(&mut self) -> Result<Vec<String>, Fault> {
        let tins = || 0..self.layout.tins;
        let mut facts =
            vec![self.now.held.map_or("(hand-empty)".to_owned(), |it| format!("(holding {})", tin_name(it)))];
        let mut say = |is_true: bool, fact: String| facts.extend(is_true.then_some(fact));
        for (tin, name) in tins().map(|tin| (tin, tin_name(tin))) {
            say(self.now.held != Some(tin) && !tins().any(|other| self.is_on(other, tin)), format!("(clear {name})"));
            for other in tins() {
                say(self.is_on(tin, other), format!("(on {name} {})", tin_name(other)));
                say(self.blocks(tin, other), format!("(blocks {name} {})", tin_name(other)));
            }
        }
        for spot @ Spot { name, position, slot } in &self.spots {
            let occupant = tins().find(|&tin| self.stands_at(tin, *position));
            say(true, occupant.map_or(format!("(free {name})"), |tin| format!("(in {} {name})", tin_name(tin))));
            say(slot.is_some(), format!("(shelved {name})"));
            self.spots.iter().for_each(|back| say(is_before(spot, back), format!("(before {name} {})", back.name)));
        }
        Ok(facts)
    }

    /// Plans the one pick or placement, with the other tins where they are. If that takes more, nothing happens.
    fn act(&mut self, Step { action, arguments }: &Step) -> Result<(), Fault> {
        let predicate = match action.as_str() {
            "pick" => "holding",
            "place" => "in",
            "stack" if arguments[0] == arguments[1] => return Ok(()),
            _ => "on",
        };
        let is_named = |tin: usize| arguments.contains(&tin_name(tin));
        // A tin that is fixed would not count as resting on another.
        let is_movable = |tin| is_named(tin) || (0..self.layout.tins).any(|it| is_named(it) && self.is_on(tin, it));
        let scene = self.scene(&self.now, &format!("({predicate} {})", arguments.join(" ")), is_movable)?;
        let stop = Cancellation::new();
        let mut planner = Planner::new().time_limit(std::time::Duration::MAX).cancellation(&stop).on_progress(|it| {
            if it.refinements > PATIENCE {
                stop.cancel();
            }
        });
        let Ok(Ok([motion])) = planner.plan(&scene).map(|plan| <[_; 1]>::try_from(plan.steps)) else { return Ok(()) };

        self.now.joints.clone_from(motion.path.last().unwrap_or(&self.now.joints.clone()));
        let tool = self.kinematics.link_pose("tool", &self.now.joints)?;
        match self.now.held.take() {
            Some(tin) => self.now.poses[tin] = tool * self.now.poses[tin],
            None => self.now.held = (0..self.layout.tins).find(|&tin| motion.attach == Some(tin_name(tin))),
        }
        if let Some(tin) = self.now.held {
            self.now.poses[tin] = tool.inv_mul(&self.now.poses[tin]);
        }
        self.motions.push(motion);
        Ok(())
    }
}

fn is_before(front: &Spot, back: &Spot) -> bool {
    front.slot.zip(back.slot).is_some_and(|(front, back)| front.0 == back.0 && front.1 < back.1)
}
