//! The scene's bodies and regions.

use tampr_robot::Inertia;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{Geometry, Skin};

use super::xml::Element;
use super::{Model, SOLID, STAND, body_name, geom, inertial, joint};
use crate::points::thinned;
use crate::{BODY_COLOR, REGION_COLOR};

/// The dry friction and the damping of a cupboard's hinge, in N m and N m s, and of a drawer's runners, in N and N s/m.
const HINGE_RESISTANCE: [f64; 2] = [0.3, 0.2];
const SLIDE_RESISTANCE: [f64; 2] = [5.0, 5.0];
/// A cloud becomes no more spheres than this.
const MOST_SPHERES: usize = 4000;
/// A region or a body with nothing this near under it gets a *stand*: a slab that only movable bodies touch.
const STAND_DEPTH: f64 = 0.02;

impl Model<'_> {
    /// What goes in the world: the bodies, with jointed ones inside their parents, and the regions that never move.
    pub(super) fn bodies(&mut self) -> Vec<Element> {
        let scene = self.scene;
        let mut bodies = Vec::from_iter((0..scene.bodies.len()).map(|body| Some(self.body(body))));
        for joint in scene.joints.iter().rev() {
            let Some(parent) = joint.parent else { continue };
            let child = bodies[joint.body].take();
            bodies[scene.joints[parent].body].iter_mut().for_each(|it| it.children.extend(child.clone()));
        }
        let stands = (0..scene.movable_count).filter_map(|body| self.stand_under(body));
        bodies.into_iter().flatten().chain(self.regions(None)).chain(stands).collect()
    }

    /// The pairs of bodies that may overlap.
    pub(super) fn exclusions(&self) -> Vec<Element> {
        let name = |body: usize| body_name(&self.scene.bodies[body].name);
        let pairs = self.scene.joints.iter().flat_map(|it| it.exempt.iter().map(|&other| (it.body, other)));
        let pairs = std::collections::BTreeSet::from_iter(pairs.filter(|(body, other)| body < other));
        pairs.into_iter().map(|(a, b)| Element::new("exclude").set("body1", name(a)).set("body2", name(b))).collect()
    }

    fn body(&mut self, index: usize) -> Element {
        let (scene, body) = (self.scene, &self.scene.bodies[index]);
        let (own, pose) = (scene.joint_of(index).map(|it| &scene.joints[it]), self.state.pose_of(scene, index));
        let pose = match own.and_then(|joint| joint.parent) {
            Some(parent) => self.state.poses[scene.joints[parent].body].inv_mul(&pose),
            None => self.in_world(&pose),
        };
        let mut element = Element::new("body").set("name", body_name(&body.name)).at(&pose);
        let name = format!("body:{}", body.name);
        if let Some(own) = own {
            let [friction, damping] = if own.slides { SLIDE_RESISTANCE } else { HINGE_RESISTANCE };
            let joint = joint(&name, own.slides, own.axis, own.start).numbers("range", own.range);
            // A spring is at rest at zero. With none, a jointed body stays where it is let go.
            let (spring, friction) =
                if own.is_self_closing { (2.0 * friction / own.far_end().abs(), 0.0) } else { (0.0, friction) };
            let joint = joint.set("stiffness", spring);
            element = element.set("gravcomp", 1).with([joint.set("frictionloss", friction).set("damping", damping)]);
        } else if index < scene.movable_count {
            element.children.push(Element::new("freejoint").set("name", name));
        }
        if !scene.is_fixed(index) {
            let (mass, squares) = (body.mass(), body.size().map(|side| side * side));
            let tensor = nalgebra::Matrix3::from_diagonal(&squares.map(|own| mass * (squares.sum() - own) / 12.0));
            let pose = body.centre_of_mass(&Pose::identity()).into();
            element.children.push(inertial(&Inertia { mass, pose, tensor }));
        }

        let bits = match index < scene.movable_count {
            _ if self.is_absent(index) => [0, 0],
            true => [SOLID, SOLID | STAND],
            false => [SOLID, SOLID],
        };
        let blank = geom(body.color.unwrap_or(BODY_COLOR), if self.is_absent(index) { 0.0 } else { 1.0 }, bits);
        for part in &body.parts {
            if let Geometry::Cloud(cloud) = &part.geometry {
                let (points, radius) = thinned(cloud, MOST_SPHERES);
                let points = points.into_iter().map(|it| part.pose.transform_point(&it.into()));
                let sphere = blank.clone().set("size", radius);
                element.children.extend(points.map(|it| sphere.clone().numbers("pos", [it.x, it.y, it.z])));
            }
            element.children.extend(part.solid().into_iter().flat_map(|solid| self.geoms(&solid, &blank, true)));
        }
        element.with(self.regions(Some(index)))
    }

    /// The regions in a body's frame, or in the world's. One with nothing under it stands for a surface itself.
    fn regions(&self, frame: Option<usize>) -> Vec<Element> {
        let mut elements = Vec::new();
        for (index, region) in self.scene.regions.iter().enumerate().filter(|(_, region)| region.frame == frame) {
            let pose = if frame.is_some() { region.local } else { self.in_world(&region.local) };
            let ([red, green, blue], [x, y]) = (region.color.unwrap_or(REGION_COLOR), region.size);
            let site = Element::new("site").set("name", &region.name).set("type", "box").at(&pose);
            elements.push(site.numbers("size", [x / 2.0, y / 2.0, 2e-4]).numbers("rgba", [red, green, blue, 0.4]));

            let top = self.state.region_pose(self.scene, index);
            let slab = region.slab(&(top * Pose::translation(0.0, 0.0, -STAND_DEPTH / 2.0)), STAND_DEPTH);
            let bears = |body: usize| {
                (body >= self.scene.movable_count || Some(body) == frame)
                    && self.is_solid(body)
                    && self.scene.bodies[body].heights(&self.state.pose_of(self.scene, body))[0]
                        < top.translation.z - 1e-3
                    && self.scene.bodies[body]
                        .form(Skin::None)
                        .at(&self.state.pose_of(self.scene, body))
                        .is_within(&slab, 0.0)
            };
            if region.floor.patches.is_none() && !(0..self.scene.bodies.len()).any(bears) {
                elements.push(stand(&pose, region.size));
            }
        }
        elements
    }

    /// The planner lets a body start in mid-air, where it would fall from.
    fn stand_under(&self, index: usize) -> Option<Element> {
        let (scene, body, pose) = (self.scene, &self.scene.bodies[index], self.state.poses[index]);
        let [x, y, z] = [0, 1, 2].map(|axis| body.span(&pose, Vector::ith(axis, 1.0)));
        let lowered = body.form(Skin::None).at(&(Pose::translation(0.0, 0.0, -STAND_DEPTH / 2.0) * pose));
        let bears = |other: usize| {
            let (below, at) = (&scene.bodies[other], self.state.pose_of(scene, other));
            other != index
                && (below.middle(&at) - body.middle(&pose)).norm()
                    < (below.diameter() + body.diameter()) / 2.0 + STAND_DEPTH
                && self.is_solid(other)
                && below.heights(&at)[0] < z[0]
                && below.form(Skin::None).at(&at).is_within(&lowered, 0.0)
        };
        let is_in = |region| self.state.holds(scene, tampr_scene::Atom::In { body: index, region });
        if self.state.is_held(index) || (0..scene.regions.len()).any(is_in) || (0..scene.bodies.len()).any(bears) {
            return None;
        }
        let top = Pose::translation(x[0].midpoint(x[1]), y[0].midpoint(y[1]), z[0]);
        Some(stand(&self.in_world(&top), [x[1] - x[0], y[1] - y[0]]))
    }

    /// Whether a body can bear others. A thinned cloud has gaps.
    fn is_solid(&self, body: usize) -> bool {
        !self.is_absent(body) && self.scene.bodies[body].parts.iter().all(|part| part.solid().is_some())
    }

    fn is_absent(&self, body: usize) -> bool {
        self.scene.conditional_bodies(&self.state.facts, false).any(|absent| absent == body)
    }
}

fn stand(top: &Pose, [x, y]: [f64; 2]) -> Element {
    let slab = geom(BODY_COLOR, 0.3, [STAND, 0]).set("type", "box").set("mass", 0).set("group", 3);
    slab.at(&(top * Pose::translation(0.0, 0.0, -STAND_DEPTH / 2.0)))
        .numbers("size", [x, y, STAND_DEPTH].map(|it| it / 2.0))
}
