"""A scene of boxes and cylinders around the built-in arm, as a MuJoCo model."""

from typing import Any

import mujoco
import numpy as np
import tampr

Table = dict[str, Any]

# A load creeps between moving fingers by an error of integration, which is in proportion to the step.
TIMESTEP = 0.001
FINGERS = ("left_finger_joint", "right_finger_joint")
OPEN = 0.045
# The arm's servos, in N m per radian and N m s per radian. The URDF limits their torque.
STIFFNESS, DAMPING, ROTOR_INERTIA = 3000.0, 150.0, 0.3
# Each finger presses with this many newtons, through a rubber pad that also resists twisting.
GRIP_FORCE = 40.0
PAD_FRICTION = (1.0, 0.005, 0.0)
# Everything that moves is as dense as water, so a can weighs about 400 g.
DENSITY = 1000.0
FRICTION = (0.5, 0.005, 0.0)
# Contacts, and the gearing between the fingers, are about as stiff as the step allows.
STIFF = (2.5 * TIMESTEP, 1.0)


def build(scene: Table, joints: list[str]) -> mujoco.MjModel:
    """The model's actuators are the planned `joints`, and then the fingers."""
    spec = mujoco.MjSpec.from_string(tampr.builtin_urdf("arm"))
    spec.option.timestep = TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # MuJoCo's advice for grasping: without these, soft contacts let any load creep out of the fingers.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.compiler.fusestatic = False
    add_robot(spec, scene["robot"], joints)
    for table in scene["fixed"]:
        add_body(spec, table)
    for table in scene["movable"]:
        add_body(spec, table).add_freejoint()
    for constraint in [*spec.geoms, *spec.equalities]:
        constraint.solref = STIFF
    return spec.compile()


def add_robot(spec: mujoco.MjSpec, robot: Table, joints: list[str]) -> None:
    spec.body("pedestal").pos, spec.body("pedestal").quat = placement(robot)
    spec.add_exclude(bodyname1="pedestal", bodyname2="shoulder")
    for link in spec.bodies[1:]:
        # As on a real arm, the controller knows the weight of the links, but not of the load.
        link.gravcomp = 1
    for name in joints:
        spec.joint(name).armature = ROTOR_INERTIA
        add_servo(spec, name, STIFFNESS, DAMPING)
    for name in FINGERS:
        spec.joint(name).armature = 1.0
        spec.joint(name).actfrcrange = (-GRIP_FORCE, GRIP_FORCE)
        add_servo(spec, name, 10000.0, 200.0)
        pad = spec.joint(name).parent.geoms[0]
        pad.friction, pad.condim = PAD_FRICTION, 4


def add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float) -> None:
    spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=stiffness, kv=damping)


def add_body(spec: mujoco.MjSpec, table: Table) -> mujoco.MjsBody:
    position, quaternion = placement(table)
    body = spec.worldbody.add_body(name=table["name"], pos=position, quat=quaternion)
    if "box" in table:
        kind, size = mujoco.mjtGeom.mjGEOM_BOX, [side / 2 for side in table["box"]]
    else:
        kind, size = mujoco.mjtGeom.mjGEOM_CYLINDER, [table["cylinder"]["radius"], table["cylinder"]["length"] / 2, 0]
    body.add_geom(type=kind, size=size, density=DENSITY, friction=FRICTION, rgba=[*table.get("color", [0.7] * 3), 1])
    return body


def pose_of(table: Table) -> np.ndarray:
    return tampr.pose(table.get("position", [0, 0, 0]), table.get("rpy", [0, 0, 0]))


def placement(table: Table) -> tuple[np.ndarray, np.ndarray]:
    pose, quaternion = pose_of(table), np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].flatten())
    return pose[:3, 3], quaternion
