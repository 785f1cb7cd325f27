use tampr_robot::Course;
use tampr_robot::math::{LANES, first_lanes};
use tampr_robot::{Config, config_lanes, interpolate};

use crate::checker::{sample_spacing, settle};
use crate::fast::{Batch, Scan, Stop, Surroundings};
use crate::robot::Movers;
use crate::{AttachedBody, BodySet, Clearance, Obstacles, Placed, Robot};

/// A very long line is sampled more coarsely, which bounds a sweep's memory.
const MAX_SAMPLES_PER_LINE: f64 = 4096.0;

/// The space that a robot and its load pass through along a path, as samples. It can be tested against bodies again
/// and again without any kinematics. Like all sampling, it is a guess for use in search.
#[derive(Clone, Debug)]
pub struct Sweep {
    load: Option<AttachedBody>,
    batches: Vec<Batch>,
}

impl Sweep {
    /// Samples `path`. Every later call must be given the same `robot`.
    pub fn new(robot: &Robot, load: Option<AttachedBody>, path: &[Config]) -> Self {
        let movers = Movers { robot, load: load.as_ref() };
        let mut samples: Vec<Config> = path.iter().take(1).cloned().collect();
        for line in path.windows(2) {
            let count = (movers.travel(&[&line[0][..], &line[1]].pace([0.0, 1.0])) / sample_spacing(movers))
                .round()
                .clamp(1.0, MAX_SAMPLES_PER_LINE);
            samples.extend((1..=count as usize).map(|step| interpolate(&line[0], &line[1], step as f64 / count)));
        }
        let batch = |chunk: &[Config]| {
            let lanes = config_lanes(|lane| chunk[lane.min(chunk.len() - 1)].clone());
            let mut batch = Batch::new(movers);
            batch.place(movers, &lanes, first_lanes(chunk.len()));
            batch
        };
        Self { batches: samples.chunks(LANES).map(batch).collect(), load }
    }

    /// Whether the sweep comes within `distance` of a body.
    pub fn is_within(&self, robot: &Robot, body: &Placed, distance: f64) -> bool {
        let bounds = body.bounds.grown(distance as f32);
        self.batches.iter().filter(|batch| batch.total.overlaps(&bounds)).any(|batch| {
            let mut scan = Scan::new(Movers { robot, load: self.load.as_ref() }, batch, None, Stop::All);
            scan.surroundings(Surroundings::Body(body, distance));
            scan.finds_any()
        })
    }

    /// The bodies of `among` that the sweep touches, in the order that it meets them.
    pub fn touched(
        &self,
        robot: &Robot,
        obstacles: &Obstacles,
        mut among: BodySet,
        clearance: &Clearance,
    ) -> Vec<usize> {
        let (mut bodies, solid) = (Vec::new(), BodySet::new());
        for batch in &self.batches {
            let mut touched = {
                let mut scan = Scan::new(Movers { robot, load: self.load.as_ref() }, batch, None, Stop::Lane);
                scan.surroundings(Surroundings::Obstacles { obstacles, solid: &solid, soft: &among, clearance });
                settle(&scan, true).touched
            };
            touched.sort_by_key(|(_, lanes)| lanes.trailing_zeros());
            for (body, _) in touched {
                among.remove(body);
                bodies.push(body);
            }
        }
        bodies
    }
}
