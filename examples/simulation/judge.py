"""Says which atoms of a goal are true of simulated boxes and cylinders, with none of tampr's own geometry.

The tolerances are those of `tampr check`.
"""

import re
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
import tampr

Table = dict[str, Any]

# A body rests on a surface if its lowest point is from this far below it to this far above it.
SUNK, RAISED = 0.001, 0.003
OVERHANG = 0.001
# For `at` and `closed`, and the angle for `up` too.
DISTANCE, ANGLE = 0.002, np.radians(1)
# A body is at rest if it is slower than this, in metres and in radians per second.
STILL = 0.01


class Judge:
    """Judges a simulation in which the robot has let go of everything."""

    def __init__(self, scene: Table, data: mujoco.MjData) -> None:
        self.scene, self.data = scene, data
        keys = ("movable", "jointed", "region", "pose")
        self.tables = {table["name"]: table for key in keys for table in scene.get(key, [])}
        self.tests: dict[str, Callable[..., bool]] = {
            "in": self.is_in,
            "on": self.is_on,
            "at": self.is_at,
            "up": self.is_up,
            "closed": self.is_closed,
        }
        self.atoms = [atom.split() for atom in re.findall(r"\(([^()]+)\)", scene["goal"])]
        if unknown := set(re.findall(r"\(\s*([^\s()]+)", scene["goal"])) - {"and", *self.tests}:
            raise ValueError(f"a goal with {', '.join(sorted(unknown))} cannot be judged")

    def unmet_goals(self) -> list[str]:
        return [f"({' '.join(atom)})" for atom in self.atoms if not self.tests[atom[0]](*atom[1:])]

    def toppled(self) -> list[str]:
        """The bodies that are not the way up that they began, although the goal asks for no other."""
        turned = {atom[1] for atom in self.atoms if atom[0] in ("up", "at")}
        ways = {table["name"]: pose_of(table)[2, :3] for table in self.scene["movable"]}
        return [name for name, way in ways.items() if name not in turned and not self.has_up(name, way)]

    def is_in(self, body: str, region: str) -> bool:
        """It is stricter than `tampr check` in one way: a body that fell over in the region does not count."""
        table = self.tables[region]
        frame = (self.pose(table["frame"]) if "frame" in table else np.eye(4)) @ pose_of(table)
        low, high = self.bounds(body, frame)
        fits = np.all(np.maximum(-low, high)[:2] <= np.divide(table["size"], 2) + OVERHANG)
        return bool(fits and -SUNK <= low[2] <= RAISED and body not in self.toppled())

    def is_on(self, body: str, below: str) -> bool:
        """A body that stays still on another has its centre of mass supported, by that alone or as a bridge."""
        gap = self.bounds(body, np.eye(4))[0][2] - self.bounds(below, np.eye(4))[1][2]
        pair = {self.data.body(body).id, self.data.body(below).id}
        touches = pair in map(set, self.data.model.geom_bodyid[self.data.contact.geom].tolist())
        is_still = np.abs(self.data.joint(f"body:{body}").qvel).max() < STILL
        return bool(-SUNK <= gap <= RAISED and touches and is_still and body not in self.toppled())

    def is_at(self, body: str, pose: str) -> bool:
        distance, angle = separation(self.pose(body), pose_of(self.tables[pose]))
        return bool(distance <= DISTANCE and angle <= ANGLE)

    def is_up(self, body: str, axis: str) -> bool:
        return self.has_up(body, np.eye(3)["xyz".index(axis[1])] * (-1 if axis[0] == "-" else 1))

    def is_closed(self, body: str) -> bool:
        limit = ANGLE if self.tables[body]["joint"]["kind"] == "hinge" else DISTANCE
        return bool(abs(self.data.joint(f"body:{body}").qpos[0]) <= limit)

    def has_up(self, body: str, way: np.ndarray) -> bool:
        return bool(self.pose(body)[2, :3] @ way >= np.cos(ANGLE))

    def pose(self, body: str) -> np.ndarray:
        return pose_in(self.data, body)

    def bounds(self, body: str, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest coordinates of a body in a frame."""
        corners = []
        for part, offset in parts_of(self.tables[body]):
            local = np.linalg.inv(frame) @ self.pose(body) @ offset
            if "box" in part:
                reach = np.abs(local[:3, :3]) @ part["box"] / 2
            else:
                across, along = np.linalg.norm(local[:3, :2], axis=1), np.abs(local[:3, 2])
                reach = part["cylinder"]["radius"] * across + part["cylinder"]["length"] / 2 * along
            corners += [local[:3, 3] - reach, local[:3, 3] + reach]
        return np.min(corners, axis=0), np.max(corners, axis=0)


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
