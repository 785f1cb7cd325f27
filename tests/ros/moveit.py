"""Stands in for MoveIt: it serves the planning scene in a JSON file, and latches it on a topic too."""

import json
import sys
from pathlib import Path
from typing import Any

import rclpy
from geometry_msgs.msg import Point, Pose, Quaternion
from moveit_msgs.msg import CollisionObject, PlanningScene
from moveit_msgs.srv import GetPlanningScene
from rclpy.qos import DurabilityPolicy, QoSProfile
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive


def point(position: list[float]) -> Point:
    return Point(**dict(zip("xyz", map(float, position))))


def collision_object(given: dict[str, Any]) -> CollisionObject:
    shape = CollisionObject(id=given["id"], pose=Pose(position=point(given.get("position", [0, 0, 0]))))
    shape.header.frame_id = given.get("frame", "world")
    turn = Quaternion(**dict(zip("xyzw", map(float, given.get("xyzw", [0, 0, 0, 1])))))
    poses = [Pose(position=point(given.get("offset", [0, 0, 0])), orientation=turn)]
    if "primitive" in given:
        kind, *sizes = given["primitive"]
        shape.primitives, shape.primitive_poses = [SolidPrimitive(type=kind, dimensions=[*map(float, sizes)])], poses
    elif "plane" in given:
        shape.planes, shape.plane_poses = [Plane(coef=[*map(float, given["plane"])])], poses
    else:
        triangles = [MeshTriangle(vertex_indices=corners) for corners in given["triangles"]]
        shape.meshes, shape.mesh_poses = [Mesh(triangles=triangles, vertices=[*map(point, given["vertices"])])], poses
    return shape


described = json.loads(Path(sys.argv[1]).read_text())
scene = PlanningScene(collision_objects=[*map(collision_object, described.pop("objects"))], **described)
rclpy.init()
node = rclpy.create_node("move_group")
node.create_service(GetPlanningScene, "get_planning_scene", lambda *_: GetPlanningScene.Response(scene=scene))
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_publisher(PlanningScene, "planning_scene", latched).publish(scene)
rclpy.spin(node)
