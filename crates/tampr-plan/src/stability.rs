//! Whether a body may be let go at a pose: it must stay where it is put, and so must the stack beneath it.

use std::collections::BTreeMap;

use ordered_float::OrderedFloat;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::{LEVEL, Point, Polygon, RigidBody, Skin, Turning, way_up};

use crate::bins::missed_bin;
use crate::support::{contact_patches, feet, hull_of, resting};
use crate::{RESTING_GAP, Resting, UPRIGHT_DEGREES, WorldState};

/// A body may rock by this much as it comes to rest, as a hammer does onto its handle.
const ROCKING_DEGREES: f64 = 10.0;
/// A fixture holds nothing that is further from it than this, in metres.
const FIXTURE_GAP: f64 = 0.01;

/// Whether a body that is let go on a level surface would fall over, and not only rock a little. A tilted body is
/// exempt, since a robot that cannot turn it flat could never move it at all.
pub fn tips_over(body: &RigidBody, pose: &Pose) -> bool {
    let (centre, base) = (body.centre_of_mass(pose), hull_of(feet(body, pose).iter()));
    if way_up(pose).amax() < LEVEL || base.is_empty() || base.depth(centre.xy()) >= *RESTING_GAP.start() {
        return false;
    }
    // It goes on falling for as long as that lowers its centre of mass.
    let towards = (centre.xy() - base.middle()).normalize().push(0.0);
    let height_after = |degrees: f64| {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let up = Vector::z() * cosine - towards * sine;
        centre.dot(&up) - body.span(pose, up)[0]
    };
    height_after(ROCKING_DEGREES + 1.0) < height_after(ROCKING_DEGREES)
}

/// Why a body may not be let go the way up that it has at `pose`. In a fixture it need not be able to stand.
fn way_fault(body: &RigidBody, pose: &Pose, is_fixed: bool) -> Option<&'static str> {
    let (start, flat) = (way_up(&body.pose), body.resting_way(&body.pose));
    let is_at = |way: &Vector| way_up(pose).angle(way) <= UPRIGHT_DEGREES.to_radians();
    match body.turning {
        _ if is_at(&flat) || is_at(&start) && (is_fixed || start.angle(&flat) <= ROCKING_DEGREES.to_radians()) => None,
        Turning::Free if is_fixed || body.is_stable(pose) => None,
        Turning::Free => Some("is not on a side that it can stand on"),
        _ if is_at(&start) => Some("is still tilted, and would fall over"),
        _ => Some("is not the same way up as it began"),
    }
}

/// Why the fixture at `pose` would not hold a body, in words that follow its name.
pub fn loose_fixture(scene: &Scene, body: usize, pose: &Pose) -> Option<String> {
    let (holders, placed) = (scene.fixture_at(pose)?.1, scene.bodies[body].form(Skin::None).at(pose));
    let is_near = |holder: &RigidBody| holder.form(Skin::None).at(&holder.pose).is_within(&placed, FIXTURE_GAP);
    (!holders.iter().any(|&holder| is_near(&scene.bodies[holder]))).then(|| {
        format!(
            "would be over {:.0} mm from `{}`, which is to hold it",
            1e3 * FIXTURE_GAP,
            scene.bodies[holders[0]].name
        )
    })
}

impl WorldState {
    /// What would hold a body up if it were let go at `pose`.
    pub fn resting(&self, scene: &Scene, body: usize, pose: &Pose) -> Resting {
        resting(scene, (&self.poses, &|other| self.is_held(other)), body, pose)
    }

    /// Why a body may not be released at `pose`, in words that follow its name. Each centre of mass must lie `margin`
    /// inside what supports it, where the body's own feet leave room for that.
    pub fn release_fault(&self, scene: &Scene, body: usize, pose: &Pose, margin: f64) -> Option<String> {
        match self.fall(scene, body, pose) {
            Some(_) if self.contents(scene, body).is_empty() => None,
            Some(_) => Some("would spill what is in it, if it were dropped".to_owned()),
            None => self.standing_fault(scene, body, pose, margin),
        }
    }

    /// The same for a body that is not dropped.
    pub(crate) fn standing_fault(&self, scene: &Scene, body: usize, pose: &Pose, margin: f64) -> Option<String> {
        let (shape, found) = (&scene.bodies[body], self.resting(scene, body, pose));
        let is_fixed = scene.fixture_at(pose).is_some();
        if let Some(cause) = way_fault(shape, pose, is_fixed) {
            return Some(cause.to_owned());
        } else if is_fixed {
            return loose_fixture(scene, body, pose);
        } else if !found.is_allowed {
            let nowhere = "rests neither in a region nor, with its centre of mass over it, on a stackable body";
            return missed_bin(scene, body, pose).or_else(|| Some(nowhere.to_owned()));
        }
        let contents = self.contents(scene, body);
        let centre = pose.transform_point(&self.laden_centre(scene, body, &contents).into()).coords.xy();
        if tips_over(shape, pose) || !contents.is_empty() && hull_of(feet(shape, pose).iter()).depth(centre) < 0.0 {
            return Some("would tip over, since its centre of mass is far from over its own feet".to_owned());
        }
        if let Some(base) = &found.base {
            // A body that began tilted is as steady as it can be once all of its feet are on something.
            let own = hull_of(feet(shape, pose).iter()).depth(centre);
            if base.is_empty() {
                return Some("has nothing under it there".to_owned());
            } else if base.depth(centre) < margin.min(own / 2.0).min(own) - 1e-9 {
                return Some("would fall, since its centre of mass is not over what it stands on".to_owned());
            }
        }
        found.supports.first()?;
        let mut after = self.clone();
        after.move_body(scene, body, *pose);
        after.supports.extend(found.supports.iter().map(|&below| [body, below]));
        let toppled = after.toppled_since(self, scene, body, margin)?;
        Some(format!("would topple `{}`, whose load is then not over what it stands on", scene.bodies[toppled].name))
    }

    /// The centre of mass of a body and its contents together, in the body's frame.
    fn laden_centre(&self, scene: &Scene, body: usize, contents: &[usize]) -> Vector {
        let own = scene.bodies[body].centre_of_mass(&Pose::identity());
        let masses = contents.iter().chain([&body]).map(|&it| scene.bodies[it].mass());
        let moments = contents.iter().map(|&it| {
            (scene.bodies[it].centre_of_mass(&self.poses[body].inv_mul(&self.poses[it])) - own)
                * scene.bodies[it].mass()
        });
        if contents.is_empty() { own } else { own + moments.sum::<Vector>() / masses.sum::<f64>() }
    }

    /// The body that would topple if `body` were lifted off, having been a counterweight.
    pub fn toppled_by_lifting(&self, scene: &Scene, body: usize) -> Option<usize> {
        let below = self.below(body);
        below.first()?;
        let mut after = self.clone();
        after.supports.retain(|&[above, _]| above != body);
        let unsteady = after.unsteady(scene, &below, 0.0);
        unsteady.first()?;
        let before = self.unsteady(scene, &below, 0.0);
        unsteady.into_iter().find(|body| !before.contains(body))
    }

    /// A body under `body` that is unsteady now, and was not in an earlier state.
    fn toppled_since(&self, earlier: &Self, scene: &Scene, body: usize, margin: f64) -> Option<usize> {
        let below = self.below(body);
        [margin, 0.0].into_iter().find_map(|margin| {
            let unsteady = self.unsteady(scene, &below, margin);
            unsteady.first()?;
            let before = earlier.unsteady(scene, &below, margin);
            unsteady.into_iter().find(|body| !before.contains(body))
        })
    }

    /// Those of `bodies` whose weight, with all that they bear, does not fall `margin` inside their contacts.
    pub(crate) fn unsteady(&self, scene: &Scene, bodies: &[usize], margin: f64) -> Vec<usize> {
        let mut stack: Vec<usize> =
            bodies.iter().flat_map(|&body| self.above(body)).chain(bodies.iter().copied()).collect();
        stack.retain(|&body| body < scene.movable_count);
        stack.sort_unstable();
        stack.dedup();
        let bottom = |body: usize| scene.bodies[body].heights(&self.poses[body])[0];
        stack.sort_by_cached_key(|&it| OrderedFloat(-bottom(it)));

        // From the top down, each body hands its weight and the point where that acts to those under it.
        let (mut loads, mut unsteady) = (BTreeMap::<usize, (f64, Point)>::new(), Vec::new());
        for body in stack {
            let (shape, pose) = (&scene.bodies[body], &self.poses[body]);
            let (borne, moment) = loads.remove(&body).unwrap_or_default();
            let mass = shape.mass() + borne;
            let centre = (shape.centre_of_mass(pose).xy() * shape.mass() + moment) / mass;
            let (outlines, heights) = (feet(shape, pose), f64::MIN..=bottom(body) - RESTING_GAP.start());
            let contact = |below: usize| {
                let patches = contact_patches(&outlines, &scene.bodies[below], &self.poses[below], heights.clone());
                let top = patches.iter().map(|(height, _)| *height).fold(f64::MIN, f64::max);
                let bearing = patches.iter().filter(|(height, _)| *height >= top - RESTING_GAP.end());
                Some((below, hull_of(bearing.map(|(_, patch)| patch)))).filter(|(_, patch)| !patch.is_empty())
            };
            let under = self.supports.iter().filter(|[above, _]| *above == body);
            let contacts: Vec<(usize, Polygon)> = under.filter_map(|&[_, below]| contact(below)).collect();
            // On a fixed body it is taken to stand on all of its feet.
            let base =
                if contacts.is_empty() { hull_of(outlines.iter()) } else { hull_of(contacts.iter().map(|it| &it.1)) };
            unsteady.extend((bodies.contains(&body) && base.depth(centre) < margin).then_some(body));
            for (below, patch) in &contacts {
                let is_sole = contacts.len() == 1 && patch.depth(centre) >= 0.0;
                let (share, at) =
                    if is_sole { (mass, centre) } else { (mass / contacts.len().max(2) as f64, patch.middle()) };
                let load = loads.entry(*below).or_default();
                *load = (load.0 + share, load.1 + at * share);
            }
        }
        unsteady
    }
}
