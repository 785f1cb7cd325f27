//! Turns MoveIt's collision objects into bodies.

use tampr::{Body, Mesh, Part, PointCloud, Pose, Scene, pose_xyzw};
use tampr_plan::WorldState;
use tampr_plan::export::messages as wire;

use super::messages::{CollisionObject, Octomap, PlanningScene, SolidPrimitive};
use super::{Surroundings, octree};

/// A plane becomes a slab with this side and this thickness, which lies behind it.
const PLANE_SIDE: f64 = 200.0;
const PLANE_THICKNESS: f64 = 0.01;
const OCTOMAP: &str = "octomap";
/// The values of an object's `operation` that give its whole shape.
const ADDS: [u8; 2] = [0, 2];

pub(super) fn read(message: &PlanningScene, scene: &Scene) -> Result<Surroundings, String> {
    let known = |name: &str| scene.bodies.iter().position(|body| body.name == name);
    let start = WorldState::start(scene);
    let is_held = |name: &str| known(name).is_some_and(|body| start.is_held(body));
    if let Some(it) = message.attached.iter().find(|it| !is_held(&it.object.id)) {
        return Err(format!(
            "`{}` is attached to `{}`; detach it, or give the scene a body of that name that starts held",
            it.object.id, it.link
        ));
    }
    let mut surroundings = Surroundings::default();
    for object in &message.objects {
        let (name, about) = (&object.id, |cause: String| format!("the object `{}`: {cause}", object.id));
        let pose =
            frame(message, scene, &object.header.frame_id).map_err(about)? * pose(&object.pose).map_err(about)?;
        let parts = parts(object).map_err(about)?;
        match (known(name).map(|body| &scene.bodies[body].parts[..]), &parts[..]) {
            // MoveIt's users put an object's place in its own pose or in its one shape's, as they please.
            (Some([own]), [part]) => surroundings.poses.push((name.clone(), pose * part.pose * own.pose.inverse())),
            (Some(_), _) => surroundings.poses.push((name.clone(), pose)),
            (None, []) => {}
            (None, _) => {
                let color =
                    message.colors.iter().find(|(id, _)| id == name).map(|(_, it)| [0, 1, 2].map(|at| it[at].into()));
                surroundings.obstacles.push(color.into_iter().fold(Body::new(name, parts).posed(pose), Body::colored));
            }
        }
    }
    let octomap = cloud(&message.octomap).and_then(|cloud| {
        let place = || {
            Ok::<_, String>(frame(message, scene, &message.octomap.header.frame_id)? * pose(&message.octomap.origin)?)
        };
        cloud.map(|cloud| Ok(Body::cloud(OCTOMAP, cloud).posed(place()?))).transpose()
    });
    surroundings.obstacles.extend(octomap.map_err(|cause| format!("the octomap: {cause}"))?);
    Ok(surroundings)
}

/// Where a frame is. MoveIt's planning frame is the scene's world, unless it is a link.
fn frame(message: &PlanningScene, scene: &Scene, name: &str) -> Result<Pose, String> {
    let link = |name: &str| scene.robot().link_pose(name, &scene.robot().start()).ok();
    let name = name.trim_start_matches('/');
    // MoveIt gives each fixed frame in the header, and its planning frame as the child.
    let fixed = message.frames.iter().find(|it| it.header.frame_id == name);
    let planning = message.frames.first().map(|it| &*it.child_frame_id);
    match (link(name), fixed) {
        (Some(pose), _) => Ok(pose),
        (None, Some(fixed)) => Ok(link(&fixed.child_frame_id).unwrap_or_default() * pose(&fixed.transform)?),
        _ if name.is_empty() => Ok(planning.and_then(link).unwrap_or_default()),
        _ if name == planning.unwrap_or("world") => Ok(Pose::identity()),
        _ => Err(format!("its frame `{name}` is not `world`, a link, or among the message's fixed frames")),
    }
}

fn pose(pose: &wire::Pose) -> Result<Pose, String> {
    // As in MoveIt, a quaternion that was left at zero is no turn.
    let turn = if pose.orientation == [0.0; 4] { [0.0, 0.0, 0.0, 1.0] } else { pose.orientation };
    pose_xyzw(pose.position, turn).map_err(|error| error.message().to_owned())
}

fn parts(object: &CollisionObject) -> Result<Vec<Part>, String> {
    if !ADDS.contains(&object.operation) {
        return Err("a whole scene can only add objects".to_owned());
    }
    let mut parts = Vec::new();
    let mut add = |part: Part, poses: &[wire::Pose], index: usize| {
        let place = poses.get(index).map_or(Ok(Pose::identity()), pose)? * part.pose;
        parts.push(part.posed(place));
        Ok::<_, String>(())
    };
    for (index, shape) in object.primitives.iter().enumerate() {
        add(primitive(shape)?, &object.primitive_poses, index)?;
    }
    for (index, mesh) in object.meshes.iter().enumerate() {
        if mesh.triangles.iter().flatten().any(|&corner| corner as usize >= mesh.vertices.len()) {
            return Err("a triangle has a corner that its mesh lacks".to_owned());
        }
        let mesh = Mesh::new(mesh.triangles.iter().map(|it| it.map(|corner| mesh.vertices[corner as usize])));
        add(Part::mesh(mesh.map_err(|error| error.message().to_owned())?), &object.mesh_poses, index)?;
    }
    for (index, &[a, b, c, d]) in object.planes.iter().enumerate() {
        let length = Some(a.hypot(b).hypot(c)).filter(|length| *length > 0.0).ok_or("a plane has no normal")?;
        let facing = tampr::pose([0.0; 3], [0.0, (c / length).acos(), b.atan2(a)]);
        let behind = facing * Pose::translation(0.0, 0.0, -d / length - PLANE_THICKNESS / 2.0);
        add(Part::cuboid([PLANE_SIDE, PLANE_SIDE, PLANE_THICKNESS]).posed(behind), &object.plane_poses, index)?;
    }
    Ok(parts)
}

/// A cone becomes the cylinder around it, and a prism the box.
fn primitive(SolidPrimitive { kind, dimensions, polygon }: &SolidPrimitive) -> Result<Part, String> {
    Ok(match (kind, &dimensions[..]) {
        (1, &[x, y, z]) => Part::cuboid([x, y, z]),
        (2, &[radius, ..]) => Part::sphere(radius),
        (3 | 4, &[height, radius, ..]) => Part::cylinder(radius, height),
        (5, &[height, ..]) if !polygon.is_empty() => {
            let [x, y] = [0, 1].map(|axis| {
                let values = polygon.iter().map(|corner| f64::from(corner[axis]));
                [values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max)]
            });
            Part::cuboid([x[1] - x[0], y[1] - y[0], height]).at([x[0].midpoint(x[1]), y[0].midpoint(y[1]), 0.0])
        }
        _ => return Err(format!("there is no primitive of type {kind} with {} dimensions", dimensions.len())),
    })
}

/// A ball around each occupied cell.
fn cloud(octomap: &Octomap) -> Result<Option<PointCloud>, String> {
    if octomap.data.is_empty() {
        return Ok(None);
    } else if octomap.kind != "OcTree" && !octomap.is_binary {
        return Err(format!("only an `OcTree` can be read, and not a `{}`", octomap.kind));
    }
    let cells = octree::occupied(&octomap.data, octomap.is_binary)?;
    let points = cells.iter().map(|cell| cell.map(|it| it * octomap.resolution));
    let cloud = (!cells.is_empty()).then(|| PointCloud::new(points, octomap.resolution * 3f64.sqrt() / 2.0));
    cloud.transpose().map_err(|error| error.message().to_owned())
}
