"""The bodies of a MuJoCo simulation, with the shapes that it checks, and the regions that its sites stand for."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
import tampr
from tampr import Body, Box, Capsule, Cylinder, Mesh, Part, Region, Sphere
from world import Array

# Half the side of the slab that stands for a plane, and its thickness.
FLOOR, SLAB = 6.0, 0.1
# How far inside a site a body's origin is asked to be, for the servos' errors.
INSET = 0.006
CORNERS = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1


def frame(position: Array, rotation: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.reshape(3, 3), position
    return pose


class Geoms:
    """A model and its state. A tree of its bodies, such as a cupboard with drawers, counts as one rigid body."""

    def __init__(self, model: Any, data: Any) -> None:
        self.model, self.data = model, data
        self.trees: dict[str, list[int]] = {}
        for geom in np.flatnonzero(model.geom_contype | model.geom_conaffinity):
            self.trees.setdefault(model.body(model.body_rootid[model.geom_bodyid[geom]]).name, []).append(int(geom))

    def pose(self, name: str) -> Array:
        return frame(self.data.body(name).xpos, self.data.body(name).xmat)

    def site(self, name: str) -> int:
        return int(self.model.site(name).id)

    def is_in(self, name: str, site: int) -> bool:
        local = (self.data.body(name).xpos - self.data.site_xpos[site]) @ self.data.site_xmat[site].reshape(3, 3)
        return bool(np.all(np.abs(local) <= self.model.site_size[site]))

    def top_of(self, site: int) -> float:
        return float(self.data.site_xpos[site, 2] + self.model.site_size[site, 2])

    def points(self, geom: int) -> Array:
        """In the world: a mesh's vertices, or the corners of the box around another shape."""
        model = self.model
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            local = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        elif model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE:
            local = (CORNERS - [0, 0, 1]) * [FLOOR, FLOOR, SLAB / 2]
        else:
            local = CORNERS * model.geom_aabb[geom, 3:]
        return np.array(local @ self.data.geom_xmat[geom].reshape(3, 3).T + self.data.geom_xpos[geom])

    def body(self, name: str, is_movable: bool = False, **keywords: Any) -> Body:
        """A movable body that has been cut into convex meshes is taken whole, by its hull."""
        inward, geoms = np.linalg.inv(self.pose(name)), self.trees[name]

        def hull(geoms: list[int]) -> Part:
            return Part(Mesh.hull(np.vstack([self.points(it) for it in geoms]) @ inward[:3, :3].T + inward[:3, 3]))

        def part(geom: int) -> Part:
            kinds, size = mujoco.mjtGeom, 2 * self.model.geom_size[geom]
            pose = inward @ frame(self.data.geom_xpos[geom], self.data.geom_xmat[geom])
            shapes: dict[int, Box | Cylinder | Capsule | Sphere] = {
                kinds.mjGEOM_BOX.value: Box(size),
                kinds.mjGEOM_CYLINDER.value: Cylinder(size[0] / 2, size[1]),
                kinds.mjGEOM_CAPSULE.value: Capsule(size[0] / 2, size[1]),
                kinds.mjGEOM_SPHERE.value: Sphere(size[0] / 2),
            }
            if self.model.geom_type[geom] == kinds.mjGEOM_PLANE:
                return Part(Box([2 * FLOOR, 2 * FLOOR, SLAB]), matrix=pose @ tampr.pose([0, 0, -SLAB / 2]))
            shape = shapes.get(self.model.geom_type[geom])
            return Part(shape, matrix=pose) if shape else hull([geom])

        is_cut = is_movable and all(self.model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_MESH)
        return Body(
            name, [hull(geoms)] if is_cut else [part(geom) for geom in geoms], matrix=self.pose(name), **keywords
        )

    def bounds(self, names: list[str]) -> Array:
        """The least and the greatest corner of the box around each geom of some trees."""
        clouds = [self.points(geom) for name in names for geom in self.trees[name]]
        return np.array([[points.min(axis=0), points.max(axis=0)] for points in clouds])

    def region(self, name: str, site: int, body: str | None, supports: Array) -> Region:
        """Where a body must lie wholly, for its origin to be in a site. With no body, it is the site itself."""
        half, pose = self.model.site_size[site], frame(self.data.site_xpos[site], self.data.site_xmat[site])
        spots = [(pose @ [x * half[0], y * half[1], 0, 1])[:3] for x in (-0.9, 0, 0.9) for y in (-0.9, 0, 0.9)]
        height = np.median([beneath(spot, supports)[1, 2] for spot in spots])
        size = 2 * (half[:2] - INSET)
        if body:
            outline = np.vstack([self.points(geom) for geom in self.trees[body]]) - self.pose(body)[:3, 3]
            size = allowed_size(outline[:, :2], size / 2)
        return Region(name, size, [*pose[:2, 3], height], np.arctan2(pose[1, 0], pose[0, 0]))


def beneath(point: Array, boxes: Array) -> Array:
    """The highest of some boxes that is under a point."""
    is_under = (boxes[:, 0, :2] <= point[:2]) & (point[:2] <= boxes[:, 1, :2]) & (boxes[:, 1, 2:] <= point[2])
    return np.array(max(boxes[is_under.all(axis=1)], key=lambda box: box[1, 2]))


def allowed_size(outline: Array, half: Array) -> Array:
    """The sides of a rectangle such that an outline which is inside it has its origin within `half` of the middle.

    A rod that fits only lengthwise may stick out by much more than its thickness.
    """
    angles = np.radians(np.arange(360))
    reaches = (outline @ np.array([np.cos(angles), np.sin(angles)])).max(axis=0)
    size, narrow = 2 * (half + reaches.min()), int(np.argmin(half))
    fitting = reaches + np.roll(reaches, 180) <= size[narrow]
    size[1 - narrow] = 2 * (half[1 - narrow] + np.roll(reaches, 90)[fitting].min(initial=reaches.max()))
    return np.array(size)
