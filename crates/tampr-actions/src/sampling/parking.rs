//! Parks a body that stands on the floor. Most of a floor is behind walls, so the places come from the lattice of poses
//! that the loaded robot can drive to, and the route comes with them.

use rand::RngExt;
use tampr_motion::{Lattice, Path, Stop, append, distance};
use tampr_robot::math::{ALL_LANES, LANES, Pose, Vector, lanes_of};

use super::route::FAR;
use super::{Access, Context, Proposal, Surface};

/// The lattice is searched until so many places in a row have not been better than the best by the second figure. It also ends
/// once it offers half as many for each body that is still to be parked.
const PATIENCE: usize = 200;
const LEAST_GAIN: f64 = 0.05;
/// The distance from the reserved routes that is worth one more metre of driving.
const DRIVING: f64 = 0.12;
/// How far above or below a surface a carried body may be, for the arm to make up the rest.
const HEIGHT_TOLERANCE: f64 = 0.03;

struct Place<'a> {
    score: f64,
    stop: Stop,
    heading: usize,
    surface: &'a Surface<'a>,
    pose: Pose,
    /// Whether it is too near a reserved route, but with room all round for that to go another way.
    is_on_a_route: bool,
}

impl Context<'_> {
    /// A place far from the reserved routes, which leaves the nearer ones for the bodies that follow, and the way there.
    pub(super) fn park_on_floor(&mut self, body: usize, surfaces: &[Surface], pick: &Access) -> Option<(Access, Path)> {
        let _span = tracing::trace_span!("parking").entered();
        let mut lattice = Lattice::new(&self.motion.checker, pick.standoff(), self.sampler.effort);
        let mut places = self.floor_places(body, surfaces, pick, &mut lattice);
        places.sort_by(|a, b| a.is_on_a_route.cmp(&b.is_on_a_route).then(b.score.total_cmp(&a.score)));
        places.into_iter().take(2 * PATIENCE * self.sampler.effort).find_map(
            |Place { stop, heading, surface, pose, is_on_a_route, .. }| {
                let appraisal = self.appraise(body, surface, &pose).filter(|appraisal| appraisal.penalty == 0.0)?;
                let placed = self.world.placed(body, &pose);
                let mut fixed = self.lookahead.reserved.iter().flat_map(|candidate| candidate.fixed_paths());
                (appraisal.score >= 0.0 || is_on_a_route && !fixed.any(|path| path.is_within(&placed, 0.0)))
                    .then_some(())?;
                let proposal = Proposal::new(pose, pick.grasp);
                let place = self
                    .lead_out(Some(body), &proposal, &lattice.config(stop, heading))
                    .filter(|place| place.cost - self.delay(&place.retreat[0]) < 0.1)?;
                let mut carry = lattice.path(stop, heading);
                append(self.scene.kinematics(), &mut carry, &place.retreat);
                Some((place, carry))
            },
        )
    }

    /// Whether the bodies that have been delivered shut a place in. The search heads from there for where the robot comes from.
    /// To find that out by looking for the whole route would flood the floor.
    pub(super) fn is_in_a_pocket(&mut self, body: usize, place: &Access) -> bool {
        let (far, checker) = (FAR * self.scene.robot().shapes.reach(), &self.motion.checker);
        let mut beside = self.world.obstacles.around(&self.world.placed(body, &place.pose), &checker.soft, far / 2.0);
        if beside.all(|other| self.lookahead.penalties[other] <= 1.0) {
            return false;
        }
        let (mut lattice, anchor) = (Lattice::new(checker, place.standoff(), 1), self.anchor.clone());
        let left = |at: [f64; 2]| distance(&at, &anchor[..2]);
        let out = (left([place.standoff()[0], place.standoff()[1]]) - 2.0 * far).max(far / 2.0);
        self.motion.checker.load = self.load(Some(body), &place.grasp);
        self.motion.crossing(&[], |motion| {
            let is_over = |_| match lattice.next(&motion.checker, &|at| 2.0 * left(at), &|_| 0.0) {
                Some(stop) => (left(lattice.position(stop)) <= out).then_some(false),
                None => Some(true),
            };
            (0..LANES * PATIENCE).find_map(is_over).unwrap_or(false)
        })
    }

    fn floor_places<'s>(
        &mut self,
        body: usize,
        surfaces: &'s [Surface],
        pick: &Access,
        lattice: &mut Lattice,
    ) -> Vec<Place<'s>> {
        let (rig, shape) = (self.rig, &self.scene.bodies[body]);
        let base = |config: &[f64]| Pose::new(Vector::new(config[0], config[1], 0.0), Vector::z() * config[2]);
        let carried = base(pick.standoff()).inv_mul(&(rig.tool_pose(pick.standoff()) * pick.grasp));
        let [x, y, z] = [0, 1, 2].map(|axis| shape.span(&carried, Vector::ith(axis, 1.0)));
        let aside = (x[1] - x[0]).min(y[1] - y[0]) / 2.0 + rig.robot.shapes.base_radius();
        let bodies = 1 + self.lookahead.companions.min(LANES);
        let trail = self.reserved_trail();
        let driving = DRIVING + self.lookahead.hint.map_or(0.0, |hint| 3.0 * hint.place[0]);

        let (rng, effort) = (&mut self.sampler.rng, self.sampler.effort);
        let (mut places, mut makeshifts, mut best, mut idle) = (Vec::new(), Vec::new(), f64::NEG_INFINITY, 0);
        self.motion.checker.load = Some(self.world.load(body, &pick.grasp));
        self.motion.checker.clearance.distance = self.world.required_clearance();
        self.motion.crossing(&[], |motion| {
            for _ in 0..LANES * PATIENCE * bodies * effort.pow(2) {
                let is_done =
                    places.len() >= PATIENCE / 2 * bodies * effort || idle >= PATIENCE * effort || (motion.is_halted)();
                let Some(stop) = lattice.next(&motion.checker, &|_| 0.0, &|_| f64::INFINITY).filter(|_| !is_done)
                else {
                    break;
                };
                let headings = lattice.headings(stop);
                for _ in 0..2 {
                    let Some(heading) = lanes_of(headings).nth(rng.random_range(0..headings.count_ones()) as usize)
                    else {
                        continue;
                    };
                    let pose = base(&lattice.config(stop, heading)) * carried;
                    let is_under = |surface: &&Surface| {
                        let local = surface.frame.inverse_transform_point(&pose.translation.vector.into());
                        (surface.frame.translation.z - z[0]).abs() < HEIGHT_TOLERANCE
                            && (0..2).all(|axis| local[axis].abs() < surface.half[axis])
                    };
                    if let Some(surface) = surfaces.iter().find(is_under)
                        && let remoteness =
                            trail.remoteness(&pose.translation.vector, [aside / 2.0, aside * (1 + bodies) as f64])
                        && remoteness > aside / 2.0
                    {
                        let (score, is_on_a_route) = (remoteness - driving * lattice.cost(stop), remoteness <= aside);
                        let place = Place { score, stop, heading, surface, pose: surface.rest(pose), is_on_a_route };
                        if !is_on_a_route {
                            (best, idle) = if score > best + LEAST_GAIN { (score, 0) } else { (best, idle + 1) };
                            places.push(place);
                        } else if headings == ALL_LANES && effort == 1 {
                            idle += usize::from(places.is_empty());
                            makeshifts.push(place);
                        }
                    }
                }
            }
        });
        self.motion.checker.clearance.distance = 0.0;
        places.extend(makeshifts);
        places
    }
}
