//! Queries that run the fast layer, and settle what it leaves open with the exact one.

mod glide;
mod proof;

use smallvec::SmallVec;
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Mask, lanes_of};
use tampr_robot::{Config, Course, Kinematics, Pace, distance};

pub use glide::Glide;

use crate::exact::Gaps;
use crate::fast::{Batch, Pressure, Scan, Stop, Surroundings, Suspect};
use crate::robot::{Movers, Strides};
use crate::{AttachedBody, BodySet, Obstacles, Placed, Robot};

/// How far a point may travel between two samples of a motion, as a share of the robot's reach.
const SAMPLE_SPACING: f64 = 0.05;
/// Bounds on that spacing, in metres.
const SPACING_RANGE: [f64; 2] = [0.005, 0.08];
/// A guess at whether a line is clear takes its samples this many spacings apart.
const GUESS_SPACINGS: f64 = 1.7;
/// A very long motion is sampled more coarsely. Its proof halves whatever that leaves open.
const MAX_BATCHES: f64 = 4096.0;

static NO_BODIES: BodySet = BodySet::new();

/// Tests one robot, with an optional load, among obstacles.
///
/// What cannot change is not tested, such as a fixed base against the obstacles: [`audit`](crate::audit) does that.
pub struct Checker<'a> {
    /// The bodies that must not be touched.
    pub solid: BodySet,
    /// The bodies whose contacts are reported, but block nothing.
    pub soft: BodySet,
    /// How near to a body counts as touching it.
    pub clearance: Clearance,
    /// What the robot carries.
    pub load: Option<AttachedBody>,
    /// The bounds on x and y within which to look for a mobile base's routes. They make nothing a collision.
    pub arena: [[f64; 2]; 2],
    robot: &'a Robot,
    obstacles: &'a Obstacles,
    batch: Batch,
    configs: Vec<Lanes>,
    strides: [Strides; 2],
    gaps: Gaps,
}

/// A distance to keep from bodies. It does not apply between a robot's own links. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Clearance {
    /// In metres.
    pub distance: f64,
    /// Bodies that may be approached all the same, such as the floor under a mobile base.
    pub exempt: BodySet,
}

impl Clearance {
    #[inline(always)]
    pub(crate) fn from(&self, body: usize) -> f64 {
        if self.exempt.contains(body) { 0.0 } else { self.distance }
    }
}

/// What a batch of configurations touches.
#[derive(Clone, Debug, Default)]
pub struct Contacts {
    /// The lanes that touch no solid body, nor the robot itself.
    pub free: Mask,
    /// Soft bodies, each with the free lanes that touch it.
    pub touched: SmallVec<[(usize, Mask); 4]>,
}

impl Contacts {
    /// The soft bodies that one of these lanes touches.
    pub fn touched_in(&self, lanes: Mask) -> impl Iterator<Item = usize> {
        self.touched.iter().filter(move |(_, touching)| touching & lanes != 0).map(|&(body, _)| body)
    }
}

impl<'a> Checker<'a> {
    /// A checker with no load, no soft bodies and no clearance.
    pub fn new(robot: &'a Robot, obstacles: &'a Obstacles, solid: BodySet) -> Self {
        let batch = Batch::new(Movers { robot, load: None });
        let configs = vec![Lanes::default(); robot.kinematics().variables().len()];
        let (soft, clearance, strides, gaps) = Default::default();
        let arena = [[f64::NEG_INFINITY, f64::INFINITY]; 2];
        Self { solid, soft, clearance, load: None, arena, robot, obstacles, batch, configs, strides, gaps }
    }

    /// The robot.
    pub fn robot(&self) -> &'a Robot {
        self.robot
    }

    /// Changes to the same robot with [some links moved](Robot::with_links_at).
    pub fn set_robot(&mut self, robot: &'a Robot) {
        self.robot = robot;
    }

    /// The robot's kinematics.
    pub fn kinematics(&self) -> &'a Kinematics {
        self.robot.kinematics()
    }

    /// All the bodies, whether solid, soft or neither.
    pub fn obstacles(&self) -> &'a Obstacles {
        self.obstacles
    }

    /// Tests the `live` lanes of `configs`, which has an entry for each joint.
    pub fn contacts(&mut self, configs: &[Lanes], live: Mask) -> Contacts {
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, configs, live);
        let mut scan = self.scan(&self.soft, Stop::Lane);
        scan.own_pairs();
        settle(&scan, true)
    }

    /// Tests only the shapes that are fixed in one frame, such as a gripper, at these poses of that frame.
    pub fn frame_contacts(&mut self, frame: usize, poses: &Frame<Lanes>, live: Mask) -> Contacts {
        self.batch.place_frame(Movers { robot: self.robot, load: self.load.as_ref() }, frame, poses, live);
        settle(&self.scan(&self.soft, Stop::Lane), true)
    }

    /// The lanes of the last batch in which no link touches `body`. The load does not count.
    pub fn links_clear_of(&self, body: &Placed) -> Mask {
        let mut scan = Scan::new(Movers { robot: self.robot, load: None }, &self.batch, None, Stop::Lane);
        scan.surroundings(Surroundings::Body(body, self.clearance.distance));
        settle(&scan, true).free
    }

    /// Whether one configuration is clear. This is a proof.
    pub fn is_clear(&mut self, config: &[f64]) -> bool {
        self.place_along(&[config; 2], 0.0, 0.0, 1);
        let movers = Movers { robot: self.robot, load: self.load.as_ref() };
        let pace = [config; 2].pace([0.0; 2]);
        movers.rates().zip(&mut self.strides).for_each(|(rates, strides)| rates.measure(&pace, 0.0, strides));
        let mut scan = Scan::new(movers, &self.batch, Some(&self.strides), Stop::All);
        scan.surroundings(self.surroundings(&NO_BODIES));
        scan.own_pairs();
        // The batch's own frames are rounded, so what it leaves open is decided at the exact ones.
        let frames = std::cell::LazyCell::new(|| self.kinematics().frames(config));
        let touches = |it: &Suspect| it.encounter.touches(it.encounter.frames.map(|frame| frames[frame]));
        scan.live != 0 && !scan.suspects.iter().any(touches)
    }

    /// Whether samples a few centimetres apart are clear, on the straight line after `from` up to `to`. This is a
    /// guess for use in search.
    pub fn looks_clear(&mut self, from: &[f64], to: &[f64]) -> bool {
        self.looks_clear_along(&[from, to])
    }

    /// The same, along any course.
    pub fn looks_clear_along(&mut self, course: &impl Course) -> bool {
        let batches = batches_for(self.spacings(&course.pace([0.0, 1.0])) / GUESS_SPACINGS);
        // Each batch spans the whole course, so the first one finds most collisions.
        (0..batches).all(|batch| {
            self.place_along(course, 1.0 - batch as f64 / (batches * LANES) as f64, -1.0 / LANES as f64, ALL_LANES);
            !self.scan_solids(Stop::All).finds_any()
        })
    }

    /// How much of the straight line looks clear, as the share up to the last clear sample. It tests sixteen samples,
    /// however long the line is.
    pub fn clear_share(&mut self, from: &[f64], to: &[f64]) -> f64 {
        self.place_along(&[from, to], 1.0 / LANES as f64, 1.0 / LANES as f64, ALL_LANES);
        self.count_clear() as f64 / LANES as f64
    }

    /// How many of the first lanes of `configs` are clear, of those that are `live`.
    pub fn clear_lanes(&mut self, configs: &[Lanes], live: Mask) -> usize {
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, configs, live);
        self.count_clear()
    }

    fn count_clear(&self) -> usize {
        let scan = self.scan_solids(Stop::Onward);
        let mut clear = scan.live.trailing_ones() as usize;
        for suspect in &scan.suspects {
            clear = lanes_of(suspect.unsure)
                .take_while(|&lane| lane < clear)
                .find(|&lane| scan.confirms(suspect, lane))
                .unwrap_or(clear);
        }
        clear
    }

    /// Whether sixteen samples, evenly spread between the ends of a path, are clear.
    pub fn glances_clear(&mut self, path: &[Config]) -> bool {
        let lines = || path.windows(2).map(|line| (line, distance(&line[0], &line[1]).max(1e-12)));
        let step = lines().map(|(_, length)| length).sum::<f64>() / (LANES + 1) as f64;
        let mut passed = 0.0;
        for (line, length) in lines() {
            let (first, by) = (((step - passed) / length) as f32, (step / length) as f32);
            let shares: [f32; LANES] = std::array::from_fn(|lane| first + by * lane as f32);
            for ((lanes, &from), &to) in self.configs.iter_mut().zip(&line[0]).zip(&line[1]) {
                let (from, change) = (from as f32, (to - from) as f32);
                lanes.0 =
                    std::array::from_fn(
                        |lane| if shares[lane] >= 0.0 { from + change * shares[lane] } else { lanes.0[lane] },
                    );
            }
            passed += length;
        }
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, &self.configs, ALL_LANES);
        !self.scan_solids(Stop::All).finds_any()
    }

    /// Measures how the solid bodies and the robot's own links press on sixteen samples of a line, of which sample `i`
    /// is `(i + 0.5) / 16` of the way along.
    pub fn press(&mut self, from: &[f64], to: &[f64], margins: Lanes, pressure: &mut Pressure) {
        self.place_along(&[from, to], 0.5 / LANES as f64, 1.0 / LANES as f64, ALL_LANES);
        pressure.measure((self.movers(), &self.batch), (self.obstacles, &self.solid, &self.clearance), margins);
    }

    /// Like [`press`](Self::press), for any sixteen configurations.
    pub fn press_lanes(&mut self, configs: &[Lanes], margins: Lanes, pressure: &mut Pressure) {
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, configs, ALL_LANES);
        pressure.measure((self.movers(), &self.batch), (self.obstacles, &self.solid, &self.clearance), margins);
    }

    fn movers(&self) -> Movers<'_> {
        Movers { robot: self.robot, load: self.load.as_ref() }
    }

    /// How many sample spacings any point can travel along a course.
    fn spacings(&self, pace: &Pace) -> f64 {
        self.movers().travel(pace) / sample_spacing(self.movers())
    }

    fn place_along(&mut self, course: &impl Course, first: f64, step: f64, live: Mask) {
        course.fill(&mut self.configs, first, step);
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, &self.configs, live);
    }

    fn scan<'s>(&'s self, soft: &'s BodySet, stop: Stop) -> Scan<'s, 's> {
        let mut scan = Scan::new(self.movers(), &self.batch, None, stop);
        scan.surroundings(self.surroundings(soft));
        scan
    }

    fn surroundings<'s>(&'s self, soft: &'s BodySet) -> Surroundings<'s> {
        Surroundings::Obstacles { obstacles: self.obstacles, solid: &self.solid, soft, clearance: &self.clearance }
    }

    fn scan_solids(&self, stop: Stop) -> Scan<'_, '_> {
        let mut scan = self.scan(&NO_BODIES, stop);
        scan.own_pairs();
        scan
    }
}

fn batches_for(samples: f64) -> usize {
    (samples / LANES as f64).ceil().clamp(1.0, MAX_BATCHES) as usize
}

pub(crate) fn sample_spacing(movers: Movers) -> f64 {
    (movers.reach() * SAMPLE_SPACING).clamp(SPACING_RANGE[0], SPACING_RANGE[1])
}

/// Decides the scan's unsure lanes: exactly, or else as contacts.
pub(crate) fn settle(scan: &Scan, exactly: bool) -> Contacts {
    let confirmed = |suspect, lanes: Mask| {
        let touching = lanes_of(lanes).filter(|&lane| scan.confirms(suspect, lane));
        if exactly { touching.fold(0, |mask, lane| mask | 1 << lane) } else { lanes }
    };
    let mut contacts = Contacts { free: scan.live, touched: SmallVec::new() };
    for suspect in scan.suspects.iter().filter(|suspect| suspect.soft.is_none()) {
        contacts.free &= !confirmed(suspect, suspect.unsure & contacts.free);
    }
    for suspect in &scan.suspects {
        let Some(body) = suspect.soft else { continue };
        let entry = contacts.touched.iter().position(|&(touched, _)| touched == body);
        let known = entry.map_or(0, |entry| contacts.touched[entry].1) | suspect.hit & contacts.free;
        let lanes = known | confirmed(suspect, suspect.unsure & contacts.free & !known);
        match entry {
            Some(entry) => contacts.touched[entry].1 = lanes,
            None if lanes != 0 => contacts.touched.push((body, lanes)),
            None => {}
        }
    }
    contacts
}
