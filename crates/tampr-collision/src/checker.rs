//! Queries that run the fast layer, and settle what it leaves open with the exact one.

use smallvec::SmallVec;
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Mask, lanes_of};
use tampr_robot::{Kinematics, interpolate};

use crate::fast::{Batch, Margin, Scan, Surroundings};
use crate::robot::Movers;
use crate::{BodySet, Collision, Load, Obstacles, Party, Placed, Robot};

/// How far a point may travel between two samples of a motion, as a share of the robot's reach.
const SAMPLE_SPACING: f64 = 0.05;
/// Bounds on that spacing, in metres.
const SPACING_RANGE: [f64; 2] = [0.005, 0.08];
/// A proof starts from intervals this many times shorter than the spacing.
const PROOF_REFINEMENT: f64 = 2.0;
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
    /// What the robot carries.
    pub load: Option<Load>,
    robot: &'a Robot,
    obstacles: &'a Obstacles,
    batch: Batch,
    configs: Vec<Lanes>,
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
    /// A checker with no load and no soft bodies.
    pub fn new(robot: &'a Robot, obstacles: &'a Obstacles, solid: BodySet) -> Self {
        let batch = Batch::new(Movers { robot, load: None });
        let configs = vec![Lanes::default(); robot.kinematics().variables().len()];
        Self { solid, soft: BodySet::new(), load: None, robot, obstacles, batch, configs }
    }

    /// The robot.
    pub fn robot(&self) -> &'a Robot {
        self.robot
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
        let mut scan = self.scan(Margin::Uniform(0.0), &self.soft, false);
        scan.own_pairs();
        settle(&scan, true)
    }

    /// Like [`contacts`](Self::contacts) but quicker: near misses may count as contacts, and the robot is not tested
    /// against itself.
    pub fn rough_contacts(&mut self, configs: &[Lanes]) -> Contacts {
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, configs, ALL_LANES);
        settle(&self.scan(Margin::Uniform(0.0), &self.soft, false), false)
    }

    /// Tests only the shapes that are fixed in one frame, such as a gripper, at these poses of that frame.
    pub fn frame_contacts(&mut self, frame: usize, poses: &Frame<Lanes>, live: Mask) -> Contacts {
        self.batch.place_frame(Movers { robot: self.robot, load: self.load.as_ref() }, frame, poses, live);
        settle(&self.scan(Margin::Uniform(0.0), &self.soft, false), true)
    }

    /// The lanes of the last batch in which no link touches `body`. The load does not count.
    pub fn links_clear_of(&self, body: &Placed) -> Mask {
        let mut scan = Scan::new(Movers { robot: self.robot, load: None }, &self.batch, Margin::Uniform(0.0), false);
        scan.surroundings(Surroundings::Body(body));
        settle(&scan, true).free
    }

    /// Whether one configuration is clear.
    pub fn is_clear(&mut self, config: &[f64]) -> bool {
        self.place_along([config; 2], 0.0, 0.0, 1);
        !self.scan_solids(Margin::Uniform(0.0)).finds_any(0.0)
    }

    /// Whether samples a few centimetres apart are clear, on the straight line after `from` up to `to`. This is a
    /// guess for use in search.
    pub fn looks_clear(&mut self, from: &[f64], to: &[f64]) -> bool {
        let batches = self.batches_along([from, to], 1.0);
        // Each batch spans the whole line, so the first one finds most collisions.
        (0..batches).all(|batch| {
            self.place_along([from, to], 1.0 - batch as f64 / (batches * LANES) as f64, -1.0 / LANES as f64, ALL_LANES);
            !self.scan_solids(Margin::Uniform(0.0)).finds_any(0.0)
        })
    }

    /// Proves the whole straight line between two configurations clear, or finds a collision on it.
    ///
    /// Each lane stands for an interval of the line, by its middle and a margin for the travel to either end.
    pub fn prove(&mut self, from: &[f64], to: &[f64]) -> Result<(), Collision> {
        let (line, kinematics) = ([from, to], self.kinematics());
        let batches = self.batches_along(line, PROOF_REFINEMENT);
        let width = 1.0 / (batches * LANES) as f64;
        for batch in 0..batches {
            let fraction = |lane: f64| ((batch * LANES) as f64 + lane) * width;
            self.place_along(line, fraction(0.5), width, ALL_LANES);
            let scan = self.scan_solids(Margin::Travel { line, share: width / 2.0 });
            if let Some(suspect) = scan.suspects.iter().find(|suspect| suspect.hit != 0) {
                let fraction = fraction(f64::from(suspect.hit.trailing_zeros()) + 0.5);
                return Err(Collision { parties: suspect.encounter.parties, fraction });
            }
            let mut frames: [Option<Vec<Frame<f64>>>; LANES + 1] = Default::default();
            for suspect in &scan.suspects {
                let ends = [suspect.unsure.trailing_zeros() as usize, LANES - suspect.unsure.leading_zeros() as usize];
                let span = ends.map(|end| fraction(end as f64));
                for (end, at) in ends.into_iter().zip(span) {
                    frames[end].get_or_insert_with(|| kinematics.frames(&interpolate(from, to, at)));
                }
                let frames_at = ends.map(|end| frames[end].as_deref().unwrap_or_default());
                if let Some(fraction) = suspect.encounter.contact(kinematics, line, span, frames_at) {
                    return Err(Collision { parties: suspect.encounter.parties, fraction });
                }
            }
        }
        Ok(())
    }

    fn movers(&self) -> Movers<'_> {
        Movers { robot: self.robot, load: self.load.as_ref() }
    }

    fn batches_along(&self, [from, to]: [&[f64]; 2], refinement: f64) -> usize {
        let samples = self.movers().travel(from, to) * refinement / sample_spacing(self.movers());
        (samples / LANES as f64).ceil().clamp(1.0, MAX_BATCHES) as usize
    }

    /// Fills lane `i` with the configuration at `first + i * step` of a line.
    fn place_along(&mut self, [from, to]: [&[f64]; 2], first: f64, step: f64, live: Mask) {
        for ((lanes, from), to) in self.configs.iter_mut().zip(from).zip(to) {
            let (start, stride) = ((from + (to - from) * first) as f32, ((to - from) * step) as f32);
            lanes.0 = std::array::from_fn(|lane| start + stride * lane as f32);
        }
        self.batch.place(Movers { robot: self.robot, load: self.load.as_ref() }, &self.configs, live);
    }

    fn scan<'s>(&'s self, margin: Margin<'s>, soft: &'s BodySet, stops_at_hit: bool) -> Scan<'s> {
        let mut scan = Scan::new(self.movers(), &self.batch, margin, stops_at_hit);
        scan.surroundings(Surroundings::Obstacles { obstacles: self.obstacles, solid: &self.solid, soft });
        scan
    }

    fn scan_solids<'s>(&'s self, margin: Margin<'s>) -> Scan<'s> {
        let mut scan = self.scan(margin, &NO_BODIES, true);
        scan.own_pairs();
        scan
    }
}

pub(crate) fn sample_spacing(movers: Movers) -> f64 {
    (movers.reach() * SAMPLE_SPACING).clamp(SPACING_RANGE[0], SPACING_RANGE[1])
}

/// Decides the scan's unsure lanes: exactly, or else as contacts.
pub(crate) fn settle(scan: &Scan, exactly: bool) -> Contacts {
    let confirmed = |suspect, lanes: Mask| {
        let touching = lanes_of(lanes).filter(|&lane| scan.confirms(suspect, lane, 0.0));
        if exactly { touching.fold(0, |mask, lane| mask | 1 << lane) } else { lanes }
    };
    let mut contacts = Contacts { free: scan.live, touched: SmallVec::new() };
    for suspect in scan.suspects.iter().filter(|suspect| !suspect.is_soft) {
        contacts.free &= !confirmed(suspect, suspect.unsure & contacts.free);
    }
    for suspect in scan.suspects.iter().filter(|suspect| suspect.is_soft) {
        let [_, Party::Body(body)] = suspect.encounter.parties else { continue };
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
