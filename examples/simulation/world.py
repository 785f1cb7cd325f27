"""A scene of boxes and cylinders around a built-in robot with an arm, as a MuJoCo model."""

from typing import Any

import mujoco
import numpy as np
import tampr

Table = dict[str, Any]

# A load creeps between moving fingers by an error of integration, which is in proportion to the step.
# 2 ms is stable too, but the creep then fails good plans.
TIMESTEP = 0.001
FINGERS = ("left_finger_joint", "right_finger_joint")
OPEN = 0.045
# The arm's servos, in N m per radian and kg m². The URDF limits their torque.
STIFFNESS, ROTOR_INERTIA = 3000.0, 0.3
# A mobile base's servos: the stiffness, and the most that the wheels can give, in N and m or in N m and radians.
BASE = {"base_x": (2e5, 300.0), "base_y": (2e5, 300.0), "base_yaw": (3e4, 100.0)}
# Every planned joint has this ratio of damping to stiffness, in seconds.
LEAD = 0.05
# Each finger presses with this many newtons, through a rubber pad that also resists twisting.
GRIP_FORCE = 40.0
PAD_FRICTION = (1.0, 0.005, 0.0)
# Everything that moves is as dense as water, so a can weighs about 400 g.
DENSITY = 1000.0
FRICTION = (0.5, 0.005, 0.0)
# The dry friction and the damping of a cupboard's hinge, in N m and N m s, and of a drawer's runners, in N and N s / m.
RESISTANCE = {"hinge": (0.3, 0.2), "slide": (5.0, 5.0)}
JOINTS = {"hinge": mujoco.mjtJoint.mjJNT_HINGE, "slide": mujoco.mjtJoint.mjJNT_SLIDE}
# Contacts, and the gearing between the fingers, are about as stiff as the step allows.
STIFF = (2.5 * TIMESTEP, 1.0)


def build(scene: Table, joints: list[str]) -> mujoco.MjModel:
    """The model's actuators are the planned `joints`, and then the fingers."""
    spec = mujoco.MjSpec.from_string(tampr.builtin_urdf(scene["robot"]["builtin"]))
    spec.option.timestep = TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # MuJoCo's advice for grasping: without these, soft contacts let any load creep out of the fingers.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.compiler.fusestatic = False
    spec.nuser_jnt = 1
    add_robot(spec, scene["robot"], joints)
    for table in scene["fixed"]:
        add_body(spec, table)
    for table in scene.get("jointed", []):
        add_jointed(spec, table)
    for table in scene["movable"]:
        add_body(spec, table).add_freejoint(name=table["name"])
    for constraint in [*spec.geoms, *spec.equalities]:
        constraint.solref = STIFF
    return spec.compile()


def add_robot(spec: mujoco.MjSpec, robot: Table, joints: list[str]) -> None:
    root = spec.bodies[1]
    root.pos, root.quat = placement(pose_of(robot))
    spec.add_exclude(bodyname1=root.name, bodyname2="shoulder")
    for link in spec.bodies[1:]:
        # As on a real arm, the controller knows the weight of the links, but not of the load.
        link.gravcomp = 1
    for name in joints:
        if name in BASE:
            (stiffness, effort), axis = BASE[name], np.eye(3)[list(BASE).index(name)]
            kind = JOINTS["hinge" if name == "base_yaw" else "slide"]
            root.add_joint(name=name, type=kind, axis=axis, actfrcrange=(-effort, effort))
        else:
            stiffness, spec.joint(name).armature = STIFFNESS, ROTOR_INERTIA
        add_servo(spec, name, stiffness, LEAD * stiffness)
    for name in FINGERS:
        spec.joint(name).armature = 1.0
        spec.joint(name).actfrcrange = (-GRIP_FORCE, GRIP_FORCE)
        add_servo(spec, name, 10000.0, 200.0)
        pad = spec.joint(name).parent.geoms[0]
        pad.friction, pad.condim = PAD_FRICTION, 4


def add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float) -> None:
    spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=stiffness, kv=damping)


def add_jointed(spec: mujoco.MjSpec, table: Table) -> None:
    """The joint has the body's name, and its first value as user data."""
    given = table["joint"]
    joint = add_body(spec, table).add_joint(name=table["name"], type=JOINTS[given["kind"]], axis=given["axis"])
    joint.range, joint.userdata = given["range"], [given.get("start", 0.0)]
    joint.frictionloss, joint.damping[0] = RESISTANCE[given["kind"]]
    joint.solref_limit = joint.solref_friction = STIFF
    for other in table.get("may_touch", []):
        spec.add_exclude(bodyname1=table["name"], bodyname2=other)


def add_body(spec: mujoco.MjSpec, table: Table) -> mujoco.MjsBody:
    body = spec.body(table.get("parent", "world")).add_body(name=table["name"])
    body.pos, body.quat = placement(pose_of(table))
    for part, offset in parts_of(table):
        geom = body.add_geom(density=DENSITY, friction=FRICTION, rgba=[*table.get("color", [0.7] * 3), 1])
        geom.pos, geom.quat = placement(offset)
        if "box" in part:
            geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, np.divide(part["box"], 2)
        else:
            geom.type = mujoco.mjtGeom.mjGEOM_CYLINDER
            geom.size = [part["cylinder"]["radius"], part["cylinder"]["length"] / 2, 0]
    return body


def parts_of(table: Table) -> list[tuple[Table, np.ndarray]]:
    """Each shape of a body, with its pose in the body's frame."""
    return [(part, pose_of(part)) for part in table["parts"]] if "parts" in table else [(table, np.eye(4))]


def pose_of(table: Table) -> np.ndarray:
    return tampr.pose(table.get("position", [0, 0, 0]), table.get("rpy", [0, 0, 0]))


def pose_in(data: mujoco.MjData, name: str) -> np.ndarray:
    body, pose = data.body(name), np.eye(4)
    pose[:3, :3], pose[:3, 3] = body.xmat.reshape(3, 3), body.xpos
    return pose


def separation(pose: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """The distance and the angle between two poses."""
    cosine = (np.trace(pose[:3, :3].T @ other[:3, :3]) - 1) / 2
    return float(np.linalg.norm((pose - other)[:3, 3])), float(np.arccos(np.clip(cosine, -1, 1)))


def placement(pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].flatten())
    return pose[:3, 3], quaternion
