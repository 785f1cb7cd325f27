//! Chooses how wide the fingers open, and finds what is in the way of their travel.
//!
//! They open fully wherever that fits. A narrower opening is sampled only when the full one hits something that is not
//! worth moving, and each phase goes back to the full one if there turns out to be room when it is due.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tampr_robot::config_lanes;
use tampr_robot::math::{ALL_LANES, LANES, Lanes, Pose, first_lanes};
use tampr_scene::{Opening, Pinch};

use super::picks::GRASPS;
use super::{Context, TRIES, grasp};
use crate::{Candidate, Ending, FailureReason, SweptPath};

/// The gap between each finger and the body when the fingers are only partly open. With more effort it shrinks, down to
/// the second figure, which is still enough to count as having let go.
const NARROW_GAPS: [f64; 2] = [0.003, 0.001];
const WIDTHS_TRIED: usize = 2;

type Sampled = Result<Candidate, FailureReason>;

impl<'a> Context<'a> {
    /// Runs `sample`, which finds a candidate that handles `body`, with the fingers as wide open as will fit.
    pub fn fitting_fingers(&mut self, body: usize, mut sample: impl FnMut(&mut Self) -> Sampled) -> Sampled {
        let before = self.use_opening(self.rig.full_opening());
        // Narrow fingers leave the most room for the bodies to come, and reach deepest into a bin. They still open fully if
        // they can, once it is time.
        let starts_narrow = self.lookahead.is_cramped && self.aim().is_delivery() || self.bin().is_some();
        let mut best = Err(FailureReason::NoGrasp);
        if starts_narrow {
            best = self.sample_narrow(body, best, &mut sample);
        }
        if best.is_err() {
            self.use_opening(self.rig.full_opening());
            best = sample(self);
            // The fingers' travel is seldom obstructed, so at first it is tested only for the grasp that was chosen.
            let is_faulty = |it: &Candidate| {
                self.is_travel_obstructed(body, it)
                    || it.fetch_count > 0 && !self.closes_evenly(body, &it.grasp, self.opening)
            };
            if !self.tests_finger_travel && best.as_ref().is_ok_and(is_faulty) {
                self.tests_finger_travel = true;
                best = sample(self);
            }
            if !starts_narrow && self.needs_narrower_fingers(body, &best) {
                best = self.sample_narrow(body, best, &mut sample);
            }
        }
        self.use_opening(before);
        best
    }

    /// Samples with the fingers only a little wider than the body, and returns that if it has fewer blockers than `best`.
    fn sample_narrow(
        &mut self,
        body: usize,
        mut best: Sampled,
        sample: &mut impl FnMut(&mut Self) -> Sampled,
    ) -> Sampled {
        if self.rig.gripper.is_binary {
            return best;
        }
        for width in self.widths(body) {
            let gap = (NARROW_GAPS[0] / self.sampler.effort as f64).max(NARROW_GAPS[1]);
            self.use_opening(self.rig.opening(width + 2.0 * gap));
            (self.widest, self.tests_finger_travel) = (Some(width + gap / 2.0), true);
            let narrow = sample(self);
            best = if blockers(&narrow) < blockers(&best) { narrow } else { best };
            if blockers(&best) == 0 || (self.motion.is_halted)() {
                break;
            }
        }
        self.widest = None;
        best
    }

    /// The width between the fingers when they hold a body with this grasp, if the gripper has fingers that move.
    pub(super) fn width_of(&self, body: usize, grasp: &Pose) -> Option<f64> {
        self.rig.fingers.as_ref().and_then(|_| self.rig.grip(&self.scene.bodies[body], &grasp.inverse()).ok()?)
    }

    /// Whether both jaws come to rest on a body from an opening, and leave it again. A taper, or another part, may stop one
    /// of them early.
    pub(super) fn closes_evenly(&self, body: usize, grasp: &Pose, opening: &Opening) -> bool {
        let (rig, shape) = (self.rig, &self.scene.bodies[body]);
        rig.fingers.is_none()
            || shape.is_primitive()
            || rig.has_let_go(shape, grasp, opening.value) && rig.gripping_value(shape, grasp, opening.value).is_some()
    }

    /// How far apart the fingers stop. A tapered body is wider somewhere along them than at the tool point, and the pads of a
    /// linkage may not stay quite parallel.
    fn closed_width(&self, body: usize, grasp: &Pose) -> Option<f64> {
        let (rig, shape, width) = (self.rig, &self.scene.bodies[body], self.width_of(body, grasp)?);
        let fingers = rig.fingers.as_ref()?;
        let closed = rig.gripping_value(shape, grasp, fingers.open());
        Some(closed.map_or(width, |value| fingers.width_at(value).max(width)))
    }

    /// The soft bodies that the fingers pass through as they close from `opening` onto a body, with the robot at `config`.
    /// There is no list if they hit something solid.
    pub(super) fn finger_blockers(
        &self,
        (body, grasp): (usize, &Pose),
        config: &[f64],
        opening: &Opening,
    ) -> Option<SmallVec<[usize; 4]>> {
        let Some((fingers, width)) = self.rig.fingers.as_ref().zip(self.width_of(body, grasp)) else {
            return Some(SmallVec::new());
        };
        let lanes = finger_lanes(config, [opening.value, fingers.value_at(width)]);
        let mut checker = self.world.checker(&fingers.moving, self.motion.checker.solid.clone());
        checker.soft.clone_from(&self.motion.checker.soft);
        let contacts = checker.contacts(&lanes, ALL_LANES);
        (contacts.free == ALL_LANES).then(|| contacts.touched_in(ALL_LANES).collect())
    }

    /// Lets each phase that was sampled with narrow fingers open them fully, if nothing is in the way of that now.
    pub(super) fn open_fully_where_possible(&mut self, candidate: &mut Candidate) {
        let (full, grasp) = (self.rig.full_opening(), candidate.grasp);
        let Some(body) = self.aim().handled(self.scene) else { return };
        let mut stays_narrow = false;
        for phase in candidate.phases.iter_mut().filter(|it| it.grips() && it.opening.value != full.value) {
            // What is picked with narrow fingers for a bin mostly has others beside it that need them too.
            if std::mem::replace(&mut stays_narrow, self.bin().is_some()) {
                continue;
            }
            let (Some(retreat), None) = (&phase.retreat, &phase.approach) else { continue };
            let path = retreat.path().clone();
            let placed = self.world.placed(body, &(self.rig.tool_pose(&path[0]) * grasp));
            let (configs, lanes) =
                (config_lanes(|lane| path[lane.min(path.len() - 1)].clone()), first_lanes(path.len()));
            let pile = self.pile(body).filter(|_| phase.ending == Ending::Release);
            let before = self.use_opening(full);
            self.motion.checker.load = None;
            let contacts = self.motion.checker.contacts(&configs, lanes);
            let fits = contacts.free & self.motion.checker.links_clear_of(&placed) == lanes
                && pile.is_none_or(|pile| self.motion.checker.links_clear_of(&pile) & lanes == lanes)
                && contacts.touched.is_empty()
                && self.finger_blockers((body, &grasp), &path[0], full).is_some_and(|blockers| blockers.is_empty())
                && (phase.ending == Ending::Release || self.is_untouched(self.snapshot.standoff()));
            self.use_opening(before);
            if fits {
                stays_narrow = false;
                let widened =
                    SweptPath::new(&full.shapes, self.load(Some(body), &grasp), path, retreat.blockers.clone());
                (phase.retreat, phase.opening) = (Some(widened), full.clone());
                if let (crate::Motion::Free(route), Ending::Attach(_)) = (&mut phase.motion, phase.ending) {
                    *route = None;
                }
            }
        }
    }

    fn is_untouched(&mut self, config: &tampr_robot::Config) -> bool {
        self.target(config.clone()).is_some_and(|target| target.penalty == 0.0)
    }

    /// Whether the fingers, as they close or open, hit something that the candidate does not list as in its way.
    pub fn is_travel_obstructed(&self, body: usize, candidate: &Candidate) -> bool {
        let grips = candidate.phases.iter().filter(|phase| phase.grips());
        grips.filter_map(|phase| Some((phase.retreat.as_ref()?, &phase.opening))).any(|(retreat, opening)| {
            let blockers = self.finger_blockers((body, &candidate.grasp), &retreat.path()[0], opening);
            blockers.is_none_or(|blockers| blockers.iter().any(|blocker| !retreat.blockers.contains(blocker)))
        })
    }

    /// Whether the open fingers seem to be what is in the way. Bodies that can be moved aside are moved, until that has
    /// failed for a while, so that a gripper which can only open fully serves wherever it can.
    fn needs_narrower_fingers(&mut self, body: usize, sampled: &Sampled) -> bool {
        let is_insistent = self.sampler.effort >= TRIES;
        let candidate = match sampled {
            _ if self.is_hasty || self.rig.fingers.is_none() => return false,
            Ok(candidate) if is_insistent => candidate,
            Err(FailureReason::GraspsObstructed) => return true,
            Err(FailureReason::OutOfReach | FailureReason::PlaceOutOfReach) => {
                return is_insistent || self.rig.is_far_wider_than(&self.scene.bodies[body]);
            }
            _ => return false,
        };
        let retreats = candidate.phases.iter().filter(|phase| phase.grips()).filter_map(|phase| phase.retreat.as_ref());
        retreats.filter(|retreat| !retreat.blockers.is_empty()).any(|retreat| {
            let frame = self.rig.tool_pose(&retreat.path()[0]) * self.rig.tool.offset.inverse();
            self.motion.checker.load = None;
            let contacts = self.motion.checker.frame_contacts(self.rig.tool.frame, &super::pose_lanes(|_| frame), 1);
            contacts.touched_in(1).next().is_some()
        })
    }

    /// The widths of the held grasp, or else of a few of a body's grasps, that leave the fingers room to be narrower.
    fn widths(&mut self, body: usize) -> Vec<f64> {
        let (shape, pose) = (&self.scene.bodies[body], &self.snapshot.poses[body]);
        let mut grasps: Vec<Pose> = match self.snapshot.held() {
            Some((_, grasp)) => vec![grasp],
            None => (0..GRASPS)
                .filter_map(|_| grasp::draw(self.rig, shape, pose, Pinch::Usual, &mut self.sampler.rng))
                .collect(),
        };
        // Grasps of a primitive that are equally wide stop the fingers at the same place.
        let mut seen = FxHashSet::default();
        let micrometres = |grasp: &Pose| self.width_of(body, grasp).map(|width| (1e6 * width).round() as i64);
        grasps.retain(|grasp| !shape.is_primitive() || seen.insert(micrometres(grasp)));
        let mut widths: Vec<f64> = Vec::new();
        let wanted = WIDTHS_TRIED * self.sampler.effort.min(TRIES + 1);
        for width in grasps.iter().filter_map(|grasp| self.closed_width(body, grasp)) {
            let is_narrower = self.rig.opening(width + 2.0 * NARROW_GAPS[1]).value != self.rig.full_opening().value;
            widths.extend(
                (is_narrower && widths.iter().all(|known| (known - width).abs() > NARROW_GAPS[0] / 2.0))
                    .then_some(width),
            );
            if widths.len() == wanted {
                break;
            }
        }
        widths.sort_by(f64::total_cmp);
        widths
    }
}

fn blockers(sampled: &Sampled) -> usize {
    sampled.as_ref().map_or(usize::MAX, |candidate| candidate.blockers().count())
}

/// Sixteen configurations of a robot that stands at `config` while its fingers travel between two values.
pub(crate) fn finger_lanes(config: &[f64], [from, to]: [f64; 2]) -> SmallVec<[Lanes; 12]> {
    let travel = Lanes(std::array::from_fn(|lane| (from + (to - from) * lane as f64 / (LANES - 1) as f64) as f32));
    config.iter().map(|&value| Lanes::splat(value)).chain([travel]).collect()
}
