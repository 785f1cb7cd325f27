//! Finds the few places that the bodies of a puzzle can stand in, and how the robot gets at each.

use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;
use tampr_actions::sampling::{Context, Lookahead, Surface, heading};
use tampr_actions::{Aim, Destination, Snapshot};
use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Atom;
use tampr_search::Sampler;

use super::solve::{Base, CAPACITY, Position, Set, Site, set_of};
use crate::SearchState;
use crate::planning::Planning;

/// A region offers no more than this many sites along each side, besides those where bodies are or are to go.
const SITES_PER_SIDE: usize = 3;

/// The geometry behind a puzzle's pieces and sites.
pub(super) struct Board {
    /// The body that each piece is.
    pub(super) bodies: Vec<usize>,
    pub(super) spots: Vec<Spot>,
    pub(super) start: Position,
    /// The bodies that are not pieces, and stay where they are.
    pub(super) others: Vec<usize>,
}

/// Where a site is.
pub(super) struct Spot {
    /// What a body that is put there is in or at. If there is nothing, a body may only leave.
    pub(super) destination: Option<Destination>,
    /// The pose there of each piece that fits.
    pub(super) poses: Vec<Option<Pose>>,
    /// The piece that it was made for.
    pub(super) owner: usize,
    /// The shapes of the largest piece that fits.
    pub(super) envelope: Placed,
}

impl Planning<'_> {
    /// A board of the bodies nearest to a point. A stack is taken whole, or not at all if it branches.
    pub(super) fn board(&self, state: &SearchState, point: Vector) -> Board {
        let (scene, snapshot) = (self.world.scene, &state.snapshot);
        let movable =
            |bodies: Vec<usize>| Vec::from_iter(bodies.into_iter().filter(|&body| body < scene.movable_count));
        let mut bases =
            Vec::from_iter(self.world.movable.ones().filter(|&body| movable(snapshot.below(body)).is_empty()));
        let distance = |body: &usize| (snapshot.poses[*body].translation.vector - point).norm();
        bases.sort_by_cached_key(|it| OrderedFloat(distance(it)));
        let mut board = Board { bodies: Vec::new(), spots: Vec::new(), start: Position::new(), others: Vec::new() };
        let mut owners = Vec::new();
        for base in bases {
            let mut stack = Vec::from_iter([base].into_iter().chain(snapshot.above(base)));
            stack.sort_by_cached_key(|&body| snapshot.below(body).len());
            let is_plain = stack.iter().enumerate().all(|(level, &body)| {
                movable(snapshot.below(body)).len() == level && !self.troubles.immovable.contains(&body)
            });
            if is_plain && 2 * (board.bodies.len() + stack.len()) <= CAPACITY {
                let first = board.bodies.len();
                let above = (first..first + stack.len() - 1).map(|below| Base::Piece(below as u8));
                board.start.extend([Base::Site(owners.len() as u8)].into_iter().chain(above));
                board.bodies.extend(stack);
                owners.push(first);
            }
        }
        board.others = self.world.removable(snapshot).ones().filter(|body| !board.bodies.contains(body)).collect();

        for owner in owners {
            let body = board.bodies[owner];
            let region = self.region_of(snapshot, body, &snapshot.poses[body]);
            board.spots.push(self.spot(snapshot, &board, (owner, snapshot.poses[body]), region));
        }
        for (owner, destination, pose) in self.places(state, &board.bodies, point) {
            let body = board.bodies[owner];
            let least = match state.batch.wish(body).is_some_and(|it| {
                matches!(destination, Destination::Pose(_)) || state.targets.contains(&(it.aim, pose))
            }) {
                true => tampr_plan::POSE_GRACE,
                false => scene.bodies[body].size().min() / 4.0,
            };
            let is_known = |spot: &Spot| {
                spot.poses[owner].is_some_and(|known| {
                    (known.translation.vector - pose.translation.vector).norm() < least
                        && (least > tampr_plan::POSE_GRACE || known.rotation.angle_to(&pose.rotation) < 0.01)
                })
            };
            if board.spots.len() < CAPACITY && !board.spots.iter().any(is_known) {
                let spot = self.spot(snapshot, &board, (owner, pose), Some(destination));
                board.spots.extend(spot.poses.iter().any(Option::is_some).then_some(spot));
            }
        }
        board
    }

    /// Places to make sites of, each for one piece: those that the batch asks for, and then a grid over each region.
    fn places(&self, state: &SearchState, bodies: &[usize], point: Vector) -> Vec<(usize, Destination, Pose)> {
        let (scene, snapshot, mut places) = (self.world.scene, &state.snapshot, Vec::new());
        for (piece, &body) in bodies.iter().enumerate() {
            let Some(aim) = state.batch.wish(body).map(|wish| wish.aim) else { continue };
            let planned = state.targets.iter().find(|(other, _)| *other == aim).map(|(_, pose)| *pose);
            match aim.destination() {
                Some(named @ Destination::Pose(_)) => {
                    let pose =
                        Surface::new(scene, snapshot, body, named).and_then(|it| it.pose_across([0.5; 2], 0.0, false));
                    places.extend(pose.map(|pose| (piece, named, pose)));
                }
                Some(region @ Destination::Region(_)) => places.extend(planned.map(|pose| (piece, region, pose))),
                _ => {}
            }
        }
        let mut widest_first = Vec::from_iter(0..bodies.len());
        let width = |piece: &usize| scene.bodies[bodies[*piece]].size().xy().norm();
        widest_first.sort_by_cached_key(|it| OrderedFloat(-width(it)));
        let narrowest = bodies.iter().map(|&body| scene.bodies[body].size().xy().min()).fold(f64::MAX, f64::min);
        let mut grids = Vec::new();
        for region in (0..scene.regions.len()).map(Destination::Region).filter(|it| it.bin(scene).is_none()) {
            let fitting = widest_first.iter().find_map(|&piece| {
                let surface = Surface::new(scene, snapshot, bodies[piece], region)?;
                let yaw = [0.0, std::f64::consts::FRAC_PI_2]
                    .into_iter()
                    .find(|&yaw| surface.pose_across([0.5; 2], yaw, false).is_some())?;
                Some((piece, surface, yaw))
            });
            let Some((piece, surface, yaw)) = fitting else { continue };
            let counts = [0, 1].map(|axis| {
                let [low, high] = surface.footprint(yaw)[axis];
                let beside = (2.0 * surface.half[axis] - (high - low)) / (narrowest + surface.gap());
                (1 + beside as usize).min(SITES_PER_SIDE * self.effort())
            });
            for cell in 0..counts[0] * counts[1] {
                let share =
                    |index: usize, count: usize| if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
                let shares = [share(cell % counts[0], counts[0]), share(cell / counts[0], counts[1])];
                let is_wished = state.pending().any(|it| it.aim.destination() == Some(region));
                grids.extend(surface.pose_across(shares, yaw, false).map(|pose| (!is_wished, (piece, region, pose))));
            }
        }
        let distance = |place: &(usize, Destination, Pose)| (place.2.translation.vector - point).norm();
        grids.sort_by(|a, b| a.0.cmp(&b.0).then(distance(&a.1).total_cmp(&distance(&b.1))));
        places.into_iter().chain(grids.into_iter().map(|(_, place)| place)).collect()
    }

    /// The smallest region that a body is in at a pose.
    fn region_of(&self, snapshot: &Snapshot, body: usize, pose: &Pose) -> Option<Destination> {
        let scene = self.world.scene;
        let regions =
            (0..scene.regions.len()).filter(|&region| snapshot.would_hold(scene, Atom::In { body, region }, pose));
        let area = |region: &usize| scene.regions[*region].size.iter().product::<f64>();
        regions.min_by(|a, b| area(a).total_cmp(&area(b))).map(Destination::Region)
    }

    /// The site where one piece stands at a pose. Each of the others stands as near to that as it fits.
    fn spot(
        &self,
        snapshot: &Snapshot,
        board: &Board,
        (owner, pose): (usize, Pose),
        destination: Option<Destination>,
    ) -> Spot {
        let (scene, own) = (self.world.scene, board.bodies[owner]);
        let region = destination
            .filter(|it| matches!(it, Destination::Region(_)))
            .or_else(|| self.region_of(snapshot, own, &pose));
        let mut solid = self.world.fixed.clone();
        solid.extend(board.others.iter().copied());
        let pose_of = |body: usize| {
            let surface = Surface::new(scene, snapshot, body, if body == own { destination? } else { region? })?;
            let is_free =
                |pose: &Pose| self.world.obstacles.near(&self.world.placed(body, pose), &solid, 0.0).next().is_none();
            if scene.bodies[body].is_like(&scene.bodies[own]) {
                return Some(surface.rest(pose)).filter(is_free);
            }
            // A smaller body stands as near to the edges as the owner does, which leaves the most room beside it.
            let (local, width) = (surface.frame.inv_mul(&pose), scene.bodies[body].size().xy().min());
            let centre = [0, 1].map(|axis| {
                let [low, high] = scene.bodies[own].span(&local, Vector::ith(axis, 1.0));
                let [play, own_play] = [width, high - low].map(|width| surface.half[axis] - width / 2.0);
                low.midpoint(high) * play / own_play.max(play / 2.0).max(f64::EPSILON)
            });
            let square = (heading(surface.frame.inverse() * pose * Vector::x()) / std::f64::consts::FRAC_PI_2).round();
            let yaws = [square, square + 1.0].map(|quarters| quarters * std::f64::consts::FRAC_PI_2);
            yaws.into_iter().filter_map(|yaw| surface.pose_near(centre, yaw)).find(is_free)
        };
        // Like bodies stand in the same pose, so that is worked out once for each kind.
        let mut poses: Vec<Option<Pose>> = Vec::new();
        for (piece, &body) in board.bodies.iter().enumerate() {
            let like = (0..piece)
                .find(|&other| other != owner && scene.bodies[board.bodies[other]].is_like(&scene.bodies[body]));
            poses.push(like.filter(|_| piece != owner).map_or_else(|| pose_of(body), |other| poses[other]));
        }
        let fitting = board.bodies.iter().zip(&poses).filter_map(|(&body, pose)| Some((body, (*pose)?)));
        let width = |body: usize| scene.bodies[body].diameter();
        let (largest, at) = fitting.max_by(|a, b| width(a.0).total_cmp(&width(b.0))).unwrap_or((own, pose));
        Spot { destination: region.or(destination), poses, owner, envelope: self.world.placed(largest, &at) }
    }

    /// Samples a pick at each site, with every other one taken to be occupied, to find which of those are in its way.
    pub(super) fn survey(&mut self, snapshot: &Snapshot, board: &Board, sampler: &mut Sampler) -> Vec<Site> {
        let _span = tracing::trace_span!("survey").entered();
        let envelopes = Vec::from_iter(board.spots.iter().map(|spot| spot.envelope.clone()));
        let first = self.world.set_extra_obstacles(envelopes);
        // The robot may stand among the sites now, and its way out would then seem to be a part of every way in.
        let mut solid = self.world.obstacles.set_of(first..first + board.spots.len());
        solid.extend(self.world.fixed.ones().chain(board.others.iter().copied()));
        let mut snapshot = snapshot.clone();
        if self.world.checker(&self.world.scene.robot().shapes, solid).is_clear(self.initial.standoff()) {
            snapshot.retreat = vec![self.initial.standoff().clone()];
        }
        let mut sites = Vec::new();
        for (index, spot) in board.spots.iter().enumerate() {
            let is_near =
                |other: &usize| *other != index && board.spots[*other].envelope.is_within(&spot.envelope, 0.0);
            let neighbours = set_of((0..board.spots.len()).filter(is_near));
            let (mut supposed, body) = (snapshot.clone(), board.bodies[spot.owner]);
            supposed.poses[body] = spot.poses[spot.owner].unwrap_or(snapshot.poses[body]);
            supposed.supports.clear();
            self.world.show(&supposed);
            let mut penalties: FxHashMap<usize, f64> = FxHashMap::default();
            let mut ways: Vec<Set> = Vec::new();
            // A second look avoids what the first went through, in case the gripper can come from another side.
            for _ in 0..1 + usize::from(self.world.scene.rig().is_parallel() || sampler.effort > 1) {
                if (self.is_halted)() {
                    break;
                }
                let others = (0..board.spots.len()).filter(|&other| other != index && neighbours >> other & 1 == 0);
                let soft = others.map(|other| (first + other, penalties.get(&other).copied().unwrap_or(1.0)));
                let way = self.blockers_of_pick((&supposed, body), &board.others, soft.collect(), sampler);
                let way = way.map(|blockers| set_of(blockers.into_iter().map(|blocker| blocker - first)));
                penalties.extend(super::solve::members(way.unwrap_or(0)).map(|other| (other, 4.0)));
                ways.extend(way.filter(|way| !ways.contains(way)));
                if way == Some(0) {
                    break;
                }
            }
            let capacity = if ways.is_empty() { 0 } else { u8::MAX };
            sites.push(Site { ways, neighbours, capacity, hindrances: Vec::new() });
        }
        self.world.set_extra_obstacles(Vec::new());
        sites
    }

    /// Which of the `soft` obstacles are in the way of picking a body up. Each is given with its penalty.
    fn blockers_of_pick(
        &self,
        (snapshot, body): (&Snapshot, usize),
        solid: &[usize],
        soft: Vec<(usize, f64)>,
        sampler: &mut Sampler,
    ) -> Option<Vec<usize>> {
        let (world, ground) = (&self.world, self.serving(Aim::hold(body))?);
        let mut lookahead =
            Lookahead { penalties: vec![1.0; world.obstacles.count()], ..Lookahead::blank(world.scene) };
        soft.iter().for_each(|&(obstacle, penalty)| lookahead.penalties[obstacle] = penalty);
        let mut context = Context::new((world, snapshot), ground, lookahead, sampler, self.is_halted);
        context.motion.checker.solid = world.obstacles.set_of(world.fixed.ones().chain(solid.iter().copied()));
        context.motion.checker.soft = world.obstacles.set_of(soft.iter().map(|&(obstacle, _)| obstacle));
        Some(self.repertoire.actions.sample(&mut context, None).ok()?.blockers().collect())
    }
}
