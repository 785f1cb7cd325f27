//! A scene as a MuJoCo model, in one file.

mod bodies;
mod convex;
mod robot;
mod xml;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use tampr_plan::WorldState;
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Mesh, Part, Shape};
use tampr_scene::Scene;

use crate::linkage::{Linkage, in_world};
use xml::Element;

/// A load creeps between moving fingers by an error of integration, which is in proportion to the step.
const TIMESTEP: f64 = 0.001;
/// Constraints are about as stiff as that step allows.
const STIFF: [f64; 2] = [2.5 * TIMESTEP, 1.0];
/// The bits of `contype`. Each robot has one of those above them, so that it touches the others but not itself.
const SOLID: i32 = 1;
const STAND: i32 = 2;

/// The MJCF of a scene at its start.
///
/// Bodies and joints keep their names, and a link's has `link:` before it. There is a position servo for each planned
/// joint, in order, and then one for each gripper's fingers. The keyframe `start` has their first targets.
pub fn to_mjcf(scene: &Scene) -> String {
    let mut model = Model {
        scene,
        linkage: Linkage::new(scene),
        state: WorldState::start(scene),
        meshes: Vec::new(),
        pieces: HashMap::new(),
    };
    let world = Element::new("worldbody")
        .with([Element::new("light").set("directional", true).set("dir", "0.3 0.2 -1").set("castshadow", false)])
        .with([model.robot()])
        .with(model.bodies())
        .with(model.cameras(None));
    let (servos, targets): (Vec<_>, Vec<_>) = model.servos().into_iter().unzip();
    let sections = [
        Element::new("compiler")
            .set("angle", "radian")
            .set("balanceinertia", true)
            .set("boundmass", 1e-3)
            .set("boundinertia", 1e-9),
        // Without the elliptic cone and its ratio, soft contacts let any load creep out of the fingers.
        Element::new("option")
            .set("timestep", TIMESTEP)
            .set("integrator", "implicitfast")
            .set("cone", "elliptic")
            .set("impratio", 10),
        Element::new("size").set("nuser_cam", 4),
        Element::new("default").with([
            Element::new("geom").numbers("solref", STIFF).set("friction", "0.5 0.005 0"),
            Element::new("joint").numbers("solreflimit", STIFF).numbers("solreffriction", STIFF),
            Element::new("equality").numbers("solref", STIFF),
        ]),
        world,
        Element::new("contact").with(model.exclusions()),
        Element::new("equality").with(model.gearing()),
        Element::new("actuator").with(servos),
        Element::new("keyframe").with([Element::new("key").set("name", "start").numbers("ctrl", targets)]),
        Element::new("asset").with(model.meshes),
    ];
    Element::new("mujoco").set("model", scene.robot().model.name()).with(sections).to_text()
}

/// What the MJCF calls one of a scene's bodies. MuJoCo keeps the name `world` for itself.
pub fn body_name(name: &str) -> String {
    if name == "world" || name.starts_with("link:") { format!("body:{name}") } else { name.to_owned() }
}

struct Model<'a> {
    scene: &'a Scene,
    linkage: Linkage<'a>,
    state: WorldState,
    /// The convex pieces so far.
    meshes: Vec<Element>,
    /// Those of them that make up each mesh, finely or coarsely.
    pieces: HashMap<(*const Mesh, bool), Range<usize>>,
}

impl Model<'_> {
    /// The geoms of a part, which are like `blank` in all but their shapes and poses.
    fn geoms(&mut self, Part { shape, pose }: &Part, blank: &Element, is_touched: bool) -> Vec<Element> {
        let geom = |kind: &str| blank.clone().set("type", kind).at(pose);
        match *shape {
            Shape::Box(size) => vec![geom("box").numbers("size", size.map(|side| side / 2.0))],
            Shape::Cylinder { radius, length } => vec![geom("cylinder").numbers("size", [radius, length / 2.0])],
            Shape::Capsule { radius, length } => vec![geom("capsule").numbers("size", [radius, length / 2.0])],
            Shape::Sphere(radius) => vec![geom("sphere").numbers("size", [radius])],
            Shape::Mesh(ref mesh) => {
                let meshes = &mut self.meshes;
                let pieces = self.pieces.entry((Arc::as_ptr(mesh), is_touched)).or_insert_with(|| {
                    let first = meshes.len();
                    for corners in convex::pieces(mesh, is_touched) {
                        let piece = Element::new("mesh").set("name", format!("piece{}", meshes.len()));
                        meshes.push(piece.numbers("vertex", corners.iter().flatten().copied()));
                    }
                    first..meshes.len()
                });
                pieces.clone().map(|piece| geom("mesh").set("mesh", format!("piece{piece}"))).collect()
            }
        }
    }

    /// The cameras on a link, or those in the world. Each has its field of view and its range as `user` data.
    fn cameras(&self, link: Option<&str>) -> Vec<Element> {
        let cameras = self.scene.uncertainty.cameras.iter().enumerate();
        let own = cameras.filter(|(_, camera)| camera.link.as_deref() == link).map(|(index, camera)| {
            // MuJoCo's cameras look along -z, with y up.
            let optical = Pose::face_towards(&[0.0; 3].into(), &[-1.0, 0.0, 0.0].into(), &Vector::z());
            Element::new("camera")
                .set("name", format!("camera{index}"))
                .at(&(tampr_robot::math::pose(camera.position, camera.rpy) * optical))
                .numbers("fovy", [camera.field_of_view[1].to_degrees()])
                .numbers("user", camera.field_of_view.into_iter().chain(camera.range))
        });
        own.collect()
    }

    fn in_world(&self, pose: &Pose) -> Pose {
        in_world(self.scene, pose)
    }
}

fn geom([red, green, blue]: [f64; 3], alpha: f64, [kind, affinity]: [i32; 2]) -> Element {
    Element::new("geom").numbers("rgba", [red, green, blue, alpha]).set("contype", kind).set("conaffinity", affinity)
}

/// A joint whose body is placed where it is at the value `start`.
fn joint(name: &str, slides: bool, axis: Vector, start: f64) -> Element {
    let joint = Element::new("joint").set("name", name).set("type", if slides { "slide" } else { "hinge" });
    joint.numbers("axis", axis.iter().copied()).numbers("ref", [start])
}

fn inertial(inertia: &tampr_robot::Inertia) -> Element {
    // Many URDFs have tensors that no solid could have, and that MuJoCo refuses unless they are given by their axes.
    let mut principal = inertia.tensor.symmetric_eigen();
    principal.eigenvectors *= principal.eigenvectors.determinant().signum();
    let axes = nalgebra::Rotation3::from_matrix_unchecked(principal.eigenvectors);
    Element::new("inertial")
        .at(&(inertia.pose * nalgebra::UnitQuaternion::from(axes)))
        .set("mass", inertia.mass)
        .numbers("diaginertia", principal.eigenvalues.iter().map(|moment| moment.abs().max(1e-9)))
}
