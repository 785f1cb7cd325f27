"""KinDER's kinematic 3D families with a TidyBot, which is a Kinova arm on a holonomic base."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pybullet
import tampr
from bullet import MARGIN, bounds, pose_of, read_body
from kinder.envs.kinematic3d.utils import DEFAULT_REALISTIC_BG_PATH
from pybullet_helpers.utils import get_triangle_vertices
from tampr import Body, Box, Mesh, ParallelGripper, Region, Robot
from world import Array, Move, Refused, Search, World, searching

BASE, ARM = ["base_x", "base_y", "base_yaw"], [f"joint_{number}" for number in range(1, 8)]
GRIPPER = ParallelGripper("tool_frame", "+z", "+x", 0.085, [0, 0, 0.018], joint="finger_joint", binary=True)
CLOSE, KEEP, OPEN = -1.0, 0.0, 1.0
ALL_PLACED = "(forall (?body - body) (exists (?place - goal) (in ?body ?place)))"

# A formula, and the regions where bodies may be let go.
Goal = tuple[str, list[Region]]


class KinematicWorld(World):
    # A plan lets a load scrape past a body by 0.1 mm, and the environment does not.
    attempts = 3

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.client, self.settings = self.inner.physics_client_id, self.inner.config
        # Where the floor is sunk, the chassis starts inside the table. There the base stands still, and only the arm counts.
        self.is_mobile = self.settings.robot_base_z == 0
        self.joints = BASE + ARM if self.is_mobile else ARM
        arm = self.inner.robot.arm
        common: dict[str, Any] = {"gripper": GRIPPER, "hull_margin": MARGIN, "start": self.start()}
        if self.is_mobile:
            os.environ["ROS_PACKAGE_PATH"] = str(arm.urdf_path.parent)
            urdf = Path(__file__).with_name("tidybot.urdf.xacro")
            robot = Robot(urdf, arguments={"arm": str(arm.urdf_path)}, base=[[-5, 5], [-5, 5]], **common)
        else:
            robot = Robot(arm.urdf_path, position=arm.get_base_pose().position, **common)
        self.robot = robot.prepare()

    def body_id(self, name: str) -> int:
        return int(self.inner._object_name_to_pybullet_id(name))

    def top(self, name: str, body: str, link: int = -1, inset: float = 0.0, is_goal: bool = True) -> Region:
        """The top of a box that is square to the world."""
        low, high = bounds(self.client, self.body_id(body), link)
        middle = [*(low + high)[:2] / 2, high[2]]
        return Region(name, (high - low)[:2] - 2 * inset, middle, tags=["goal"] if is_goal else [])

    def base_motion(self) -> Goal:
        side = np.sqrt(2) * self.settings.target_radius - 0.004
        middle = pose_of(self.client, self.body_id("target"))[:2, 3]
        return "(robot-in target)", [Region("target", [side, side], [*middle, 0])]

    def table(self) -> Goal:
        """A cube has to be lifted, as it is if the robot holds it in its first posture."""
        formula = "(and (exists (?cube - body) (holding ?cube)) (robot-at home))"
        return formula, [self.top("top", "table")]

    def transport(self) -> Goal:
        """The hand has to end away from the bodies, as it does in its first posture."""
        floor = Region("ground", [4, 4])
        return f"(and {ALL_PLACED} (robot-at home))", [self.top("top", "table"), floor]

    def shelf(self) -> Goal:
        """The lowest board does not count."""
        return ALL_PLACED, [self.top(f"board{it}", "shelf", it) for it in range(1, self.settings.shelf_num_layers)]

    def lab(self) -> Goal:
        """A counter's hull slopes up to its splashback, so nothing can stand on it. Cubes are let go just above it."""
        lab = self.body_id("prpl_lab")
        links = range(pybullet.getNumJoints(lab, self.client))
        counters = [it for it in links if b"Countertop" in pybullet.getJointInfo(lab, it, self.client)[12]]
        tops = [self.top(f"counter{it}", "prpl_lab", it) for it in counters]
        return ALL_PLACED, [replace(top, position=np.add(top.position, [0, 0, 0.025])) for top in tops]

    def obstruction(self) -> Goal:
        return "(in target_block target)", [self.top("target", "target_region"), self.top("top", "table")]

    def packing(self) -> Goal:
        inside = self.top("inside", "rack", 0, self.settings.rack_wall_thickness)
        return ALL_PLACED, [inside, self.top("top", "table", is_goal=False)]

    goals: ClassVar[dict[str, Callable[[KinematicWorld], Goal]]] = {
        "BaseMotion3D": base_motion,
        "Table3D": table,
        "Transport3D": transport,
        "KinematicShelf3D": shelf,
        "KinematicCylinderShelf3D": shelf,
        "PrplLab3D": lab,
        "Obstruction3D": obstruction,
        "Packing3D": packing,
    }
    families = goals.keys()

    @cached_property
    def room(self) -> Mesh:
        return Mesh.load(DEFAULT_REALISTIC_BG_PATH, [1, 1, 1])

    def prism(self, name: str) -> Mesh | None:
        """The shape of a part that is a triangle."""
        features = getattr(self.inner, "_part_ids_to_triangle_features", {}).get(self.body_id(name))
        if features is None:
            return None
        *sides, depth, kind = features
        corners = get_triangle_vertices("right" if kind else "equilateral", sides)
        return Mesh.hull([[x, y, z] for x, y, _ in corners for z in (-depth / 2, depth / 2)], MARGIN)

    def movable(self, name: str) -> Body:
        body = read_body(self.client, self.body_id(name), name, self.prism(name))
        if name != self.inner._grasped_object:
            return body
        tool = self.robot.link_pose(GRIPPER.link, list(self.start().values())) @ tampr.pose(GRIPPER.position)
        return replace(body, matrix=np.linalg.inv(tool) @ pose_of(self.client, self.body_id(name)), held=True)

    def problem(self) -> Search:
        formula, regions = self.goals[self.family](self)
        loose = sorted(self.inner._get_movable_object_names())
        solid = sorted(self.inner._get_surface_object_names() - {*loose, "floor"})
        fixed = [read_body(self.client, self.body_id(name), name) for name in solid]
        if self.inner._realistic_bg_id in self.inner._get_collision_object_ids():
            fixed.append(read_body(self.client, self.inner._realistic_bg_id, "room", self.room))
        elif self.is_mobile:
            fixed.append(Body("floor", Box([12, 12, 0.1]), [0, 0, -0.05]))
        scene = tampr.Scene(
            Robot(like=self.robot, start=self.start()),
            formula,
            fixed=fixed,
            movable=[self.movable(name) for name in loose],
            regions=regions,
            postures={"home": {}},
            clearance=None if self.actions or self.is_mobile else 0.001,
            tolerance=tampr.Tolerance(0.005, 0),
        )
        return searching(scene)

    def start(self) -> dict[str, float]:
        values = dict(zip(BASE + ARM, self.config(), strict=True))
        return {joint: values[joint] for joint in self.joints}

    def config(self) -> Array:
        base = self.inner.robot.get_base()
        return np.array([base.x, base.y, base.rot, *self.inner.robot.arm.get_joint_positions()[: len(ARM)]])

    def make(self, move: Move) -> None:
        still = np.tile(self.config()[: len(BASE + ARM) - len(self.joints)], (len(move.path), 1))
        self.follow(move._replace(path=np.hstack([still, move.path])), [KEEP])
        if move.attach or move.release:
            self.act(np.append(np.zeros(len(BASE + ARM)), CLOSE if move.attach else OPEN))
            if self.inner._grasped_object != move.attach:
                raise Refused(f"the gripper did not do its part of {move.label}")
