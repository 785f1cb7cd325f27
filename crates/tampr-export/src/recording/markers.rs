//! The shapes of the links, the bodies and the regions, each fixed to its frame.

use serde::Serialize;
use tampr_plan::WorldState;
use tampr_plan::export::messages::{self, Header, Time};
use tampr_robot::math::Pose;
use tampr_robot::{Part, Shape};
use tampr_scene::Scene;
use tampr_scene::geometry::Geometry;

use super::{WORLD, body_frame, link_frame};
use crate::linkage::{Linkage, in_world};
use crate::points::thinned;
use crate::{BODY_COLOR, REGION_COLOR};

const MOST_POINTS: usize = 50_000;
/// The values of a marker's `type`, and of its `action`.
const CUBE: i32 = 1;
const SPHERE: i32 = 2;
const CYLINDER: i32 = 3;
const CUBE_LIST: i32 = 6;
const TRIANGLE_LIST: i32 = 11;
const DELETE: i32 = 2;

/// `visualization_msgs/Marker`.
#[derive(Clone, Default, Serialize)]
pub(super) struct Marker {
    header: Header,
    ns: String,
    id: i32,
    kind: i32,
    action: i32,
    pose: messages::Pose,
    scale: [f64; 3],
    color: [f32; 4],
    lifetime: Time,
    frame_locked: bool,
    points: Vec<[f64; 3]>,
    colors: Vec<[f32; 4]>,
    texture_resource: String,
    texture: (Header, String, Vec<u8>),
    uv_coordinates: Vec<[f32; 2]>,
    text: String,
    mesh_resource: String,
    mesh_file: (String, Vec<u8>),
    mesh_use_embedded_materials: bool,
}

/// Every marker. Those of the bodies that do not exist in this state are deleted.
pub(super) fn of_scene(scene: &Scene, linkage: &Linkage, state: &WorldState, stamp: Time) -> Vec<Marker> {
    let blank = |ns: &str, frame_id: String, color: [f64; 3], alpha: f32| Marker {
        header: Header { stamp, frame_id },
        ns: ns.to_owned(),
        color: [color[0] as f32, color[1] as f32, color[2] as f32, alpha],
        frame_locked: true,
        ..Marker::default()
    };
    let mut markers = Vec::new();
    for (index, link) in linkage.model.links().iter().enumerate() {
        let blank = blank("robot", link_frame(&link.name), linkage.color(index), 1.0);
        markers.extend(link.parts.iter().flat_map(|part| of_part(part, &blank)));
    }
    for (index, body) in scene.bodies.iter().enumerate() {
        let mut blank = blank(&body.name, body_frame(scene, index), body.color.unwrap_or(BODY_COLOR), 1.0);
        if scene.conditional_bodies(&state.facts, false).any(|absent| absent == index) {
            blank.action = DELETE;
        }
        for part in &body.parts {
            if let Geometry::Cloud(cloud) = &part.geometry {
                let (points, radius) = thinned(cloud, MOST_POINTS);
                let points = points.into_iter().map(Into::into).collect();
                let scale = [2.0 * radius; 3];
                markers.push(Marker { kind: CUBE_LIST, pose: part.pose.into(), scale, points, ..blank.clone() });
            }
            markers.extend(part.solid().iter().flat_map(|solid| of_part(solid, &blank)));
        }
    }
    for region in &scene.regions {
        let (frame, pose) = match region.frame {
            Some(body) => (body_frame(scene, body), region.local),
            None => (WORLD.to_owned(), in_world(scene, &region.local)),
        };
        let slab = Part { shape: Shape::Box([region.size[0], region.size[1], 0.001]), pose };
        markers.extend(of_part(&slab, &blank(&region.name, frame, region.color.unwrap_or(REGION_COLOR), 0.4)));
    }
    markers.into_iter().zip(0..).map(|(marker, id)| Marker { id, ..marker }).collect()
}

fn of_part(Part { shape, pose }: &Part, blank: &Marker) -> Vec<Marker> {
    let marker = |kind: i32, scale: [f64; 3], height: f64| Marker {
        kind,
        scale,
        pose: (pose * Pose::translation(0.0, 0.0, height)).into(),
        ..blank.clone()
    };
    let rod = |radius: f64, length: f64| marker(CYLINDER, [2.0 * radius, 2.0 * radius, length], 0.0);
    let ball = |radius: f64, height: f64| marker(SPHERE, [2.0 * radius; 3], height);
    match *shape {
        Shape::Box(size) => vec![marker(CUBE, size, 0.0)],
        Shape::Cylinder { radius, length } => vec![rod(radius, length)],
        Shape::Sphere(radius) => vec![ball(radius, 0.0)],
        Shape::Capsule { radius, length } => {
            vec![rod(radius, length), ball(radius, length / 2.0), ball(radius, -length / 2.0)]
        }
        Shape::Mesh(ref mesh) => {
            let corners = mesh.triangles().iter().flatten().map(|&corner| mesh.vertices()[corner as usize].into());
            vec![Marker { points: corners.collect(), ..marker(TRIANGLE_LIST, [1.0; 3], 0.0) }]
        }
    }
}
