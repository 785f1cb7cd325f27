"""The bodies of a PyBullet simulation, with the shapes that it checks."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
import pybullet
import tampr
from tampr import Body, Box, Cylinder, Mesh, Part
from world import Array

# PyBullet checks a mesh by its convex hull, grown by this much.
MARGIN = 0.001


def pose_of(client: int, body: int, link: int = -1) -> Array:
    """The frame that a link's collision shapes are given in."""
    if link < 0:
        position, turn = pybullet.getBasePositionAndOrientation(body, client)
    else:
        position, turn, *_ = pybullet.getLinkState(body, link, computeForwardKinematics=True, physicsClientId=client)
    return tampr.pose(position, xyzw=turn)


@cache
def hull(points: tuple[tuple[float, float, float], ...]) -> Mesh:
    return Mesh.hull(points, MARGIN)


def read_body(client: int, body: int, name: str, mesh: Mesh | None = None, **keywords: Any) -> Body:
    """PyBullet does not give back the triangles of a concave mesh, so a body that has one needs it as `mesh`."""
    parts, pose = [], pose_of(client, body)
    for link in range(-1, pybullet.getNumJoints(body, client)):
        frame = np.linalg.inv(pose) @ pose_of(client, body, link)
        for _, _, kind, size, _, position, turn in pybullet.getCollisionShapeData(body, link, client):
            placed = frame @ tampr.pose(position, xyzw=turn)
            if kind == pybullet.GEOM_BOX:
                parts.append(Part(Box(size), matrix=placed))
            elif kind == pybullet.GEOM_CYLINDER:
                parts.append(Part(Cylinder(size[1], size[0]), matrix=placed))
            else:
                shape = mesh or hull(pybullet.getMeshData(body, link, physicsClientId=client)[1])
                parts.append(Part(shape, matrix=frame))
    return Body(name, parts, matrix=pose, **keywords)


def bounds(client: int, body: int, link: int = -1) -> Array:
    """The least and the greatest corner of the box around a link."""
    return np.array(pybullet.getAABB(body, link, client))
