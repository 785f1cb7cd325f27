"""What can be read off a simulation: poses, contacts and sight. Bodies are known by MuJoCo's indices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import mujoco
import numpy as np

if TYPE_CHECKING:
    from tampr._types import Array

# The robot's root is the first body after the world.
ROBOT = 1
# A contact bears a body if its normal has at least this much of the vertical.
LEVEL = 0.9
# Rays pass through the geoms of this group, which are not really there.
UNSEEN_GROUP = 3


def pose_of(data: mujoco.MjData, body: int) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = data.xmat[body].reshape(3, 3), data.xpos[body]
    return pose


def placement(pose: Array) -> Array:
    """A position, and then a quaternion in MuJoCo's order."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].flatten())
    return np.append(pose[:3, 3], quaternion)


def touching(model: mujoco.MjModel, data: mujoco.MjData) -> set[tuple[int, int]]:
    """The pairs of bodies that touch, but for those of which one merely stands on the other."""
    contacts = data.contact
    bodies = model.geom_bodyid[contacts.geom]
    is_robot, is_loose = model.body_rootid[bodies] == ROBOT, model.body_dofnum[bodies] == 6
    is_under = (is_loose & (data.xipos[bodies, 2] > contacts.pos[:, 2:])).any(axis=1)
    is_support = is_under & (np.abs(contacts.frame[:, 2]) > LEVEL) & ~is_robot.any(axis=1)
    return {(min(pair), max(pair)) for pair in bodies[~is_support].tolist()}


def distance(model: mujoco.MjModel, data: mujoco.MjData, geom: int, body: int, limit: float) -> float:
    """From a geom to a body, up to a limit."""
    own = np.flatnonzero(model.geom_bodyid == body)
    return min((mujoco.mj_geomDistance(model, data, geom, other, limit, None) for other in own), default=limit)


def is_in_sight(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> bool:
    """Whether some camera has the body's middle in view, with nothing else before it."""
    groups, met = (np.arange(6) != UNSEEN_GROUP).astype(np.uint8), np.zeros(1, np.int32)
    for camera, (width, height, near, far) in enumerate(model.cam_user):
        line = data.xipos[body] - data.cam_xpos[camera]
        (right, up, back), length = line @ data.cam_xmat[camera].reshape(3, 3), np.linalg.norm(line)
        if near <= length <= far and abs(right) <= -back * np.tan(width / 2) and abs(up) <= -back * np.tan(height / 2):
            way = line / length
            reach = mujoco.mj_ray(model, data, data.cam_xpos[camera] + near * way, way, groups, 1, -1, met)
            if not 0 <= reach < length - near or model.geom_bodyid[met[0]] == body:
                return True
    return False
