//! The definitions that a recording carries, so that it can be read with no ROS installed.

pub(super) const JOINT_STATE: &str = "sensor_msgs/JointState";
pub(super) const TRANSFORMS: &str = "tf2_msgs/TFMessage";
pub(super) const MARKERS: &str = "visualization_msgs/MarkerArray";
pub(super) const TEXT: &str = "std_msgs/String";

/// Each message's fields, as in ROS 2 Jazzy.
const DEFINITIONS: &[(&str, &str)] = &[
    ("builtin_interfaces/Duration", "int32 sec, uint32 nanosec"),
    ("builtin_interfaces/Time", "int32 sec, uint32 nanosec"),
    ("geometry_msgs/Point", "float64 x, float64 y, float64 z"),
    ("geometry_msgs/Pose", "geometry_msgs/Point position, geometry_msgs/Quaternion orientation"),
    ("geometry_msgs/Quaternion", "float64 x, float64 y, float64 z, float64 w"),
    ("geometry_msgs/Transform", "geometry_msgs/Vector3 translation, geometry_msgs/Quaternion rotation"),
    (
        "geometry_msgs/TransformStamped",
        "std_msgs/Header header, string child_frame_id, geometry_msgs/Transform transform",
    ),
    ("geometry_msgs/Vector3", "float64 x, float64 y, float64 z"),
    ("sensor_msgs/CompressedImage", "std_msgs/Header header, string format, uint8[] data"),
    (JOINT_STATE, "std_msgs/Header header, string[] name, float64[] position, float64[] velocity, float64[] effort"),
    ("std_msgs/ColorRGBA", "float32 r, float32 g, float32 b, float32 a"),
    ("std_msgs/Header", "builtin_interfaces/Time stamp, string frame_id"),
    (TEXT, "string data"),
    (TRANSFORMS, "geometry_msgs/TransformStamped[] transforms"),
    (
        "visualization_msgs/Marker",
        "std_msgs/Header header, string ns, int32 id, int32 type, int32 action, geometry_msgs/Pose pose, \
         geometry_msgs/Vector3 scale, std_msgs/ColorRGBA color, builtin_interfaces/Duration lifetime, \
         bool frame_locked, geometry_msgs/Point[] points, std_msgs/ColorRGBA[] colors, string texture_resource, \
         sensor_msgs/CompressedImage texture, visualization_msgs/UVCoordinate[] uv_coordinates, string text, \
         string mesh_resource, visualization_msgs/MeshFile mesh_file, bool mesh_use_embedded_materials",
    ),
    (MARKERS, "visualization_msgs/Marker[] markers"),
    ("visualization_msgs/MeshFile", "string filename, uint8[] data"),
    ("visualization_msgs/UVCoordinate", "float32 u, float32 v"),
];

/// A message's definition in the `ros2msg` encoding: its fields, and then those of each message that it holds.
pub(super) fn definition(name: &str) -> String {
    let (mut text, mut pending, mut next) = (String::new(), vec![name], 0);
    while let Some(&name) = pending.get(next) {
        if next > 0 {
            text += &format!("{}\nMSG: {name}\n", "=".repeat(80));
        }
        for field in DEFINITIONS.iter().filter(|(known, _)| *known == name).flat_map(|(_, it)| it.split(", ")) {
            let kind = field.split(['[', ' ']).next().filter(|kind| kind.contains('/') && !pending.contains(kind));
            pending.extend(kind);
            text += &format!("{field}\n");
        }
        next += 1;
    }
    text
}
