"""KinDER's families with a Vega, which has two arms."""

from __future__ import annotations

import tempfile
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import tampr
from bullet import MARGIN
from prpl_kinematics.utils import get_assets_path
from tampr import Body, Box, ContactGripper, Region, Robot, Sphere
from world import Array, Move, Refused, Search, World, searching

SIDES = {"left": "L", "right": "R"}


class Vega(World):
    sides: tuple[str, ...]

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.joints = [f"{SIDES[side]}_arm_j{number}" for side in self.sides for number in range(1, 8)]

    def prepare(self, **keywords: Any) -> tampr.PreparedRobot:
        """The robot at home, with the pairs of links that the environment never checks, and those of the trunk, which never moves."""
        tree, home = self.inner.tree, {joint: value for joint, (value,) in self.inner.robot.home.items()}
        neighbours = [(edges[-1].parent, link) for link in tree.nodes if (edges := tree.path_from_root(link))]
        trunk = combinations([link for link in tree.nodes if link.startswith(("head", "torso", "lift", "base"))], 2)
        pairs = sorted(map(sorted, [*self.inner.robot.allowed_collision_pairs, *neighbours, *trunk]))
        tags = "".join(f'<disable_collisions link1="{one}" link2="{other}"/>' for one, other in pairs)
        with tempfile.TemporaryDirectory() as folder:
            (srdf := Path(folder, "vega.srdf")).write_text(f'<robot name="vega">{tags}</robot>')
            return Robot(
                get_assets_path() / "urdf/vega/vega_1u_gripper.urdf",
                srdf,
                hull_margin=MARGIN,
                start={joint: home[joint] for joint in self.joints},
                locked={it: home[it] for it in home if it not in self.joints and not it.endswith("gripper_j2")},
                **keywords,
            ).prepare()

    def position(self, name: str) -> Array:
        return np.array(self.inner.tree.forward_kinematics(name, self.inner.configuration).t)

    def config(self) -> Array:
        return np.array([self.inner.configuration[joint][0] for joint in self.joints])


class VegaMotion(Vega):
    """The right hand has to reach a point, turned any way. With no body to move, that is a motion query."""

    families, sides = ("VegaMotion3D",), ("right",)

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.robot = self.prepare()

    def problem(self) -> Search:
        workspace, start, target = self.robot.among([]), self.config(), tampr.pose(self.position("target"))

        def search(planner: tampr.Planner) -> list[Move]:
            goal = workspace.reach("R_ee", target, start, free="orientation")
            if goal is None:
                raise Refused("no posture was found that reaches the target")
            return [Move(planner.path(workspace, start, [goal]))]

        return search

    def make(self, move: Move) -> None:
        self.follow(move, [])


class VegaPickPlace(Vega):
    """The fingers never move. A hand holds the cube whenever it is near and asks for it, as a magnet would."""

    families, sides = ("VegaPickPlace3D",), ("left", "right")

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.robot = self.prepare(grippers={it: ContactGripper(f"{SIDES[it]}_ee", "+z", [0, 0, 0.066]) for it in SIDES})

    def problem(self) -> Search:
        settings = self.inner.config
        spans, height = np.array([settings.table_x_bounds, settings.table_y_bounds]), settings.table_height
        size, middle = np.ptp(spans, axis=1), spans.mean(axis=1)
        # It is the cube's centre that has to be over the target.
        target = 2 * (np.array(settings.target_half_extents) + settings.cube_half_size) - 0.004
        scene = tampr.Scene(
            Robot(like=self.robot),
            "(in cube target)",
            fixed=[Body("table", Box([*size, height]), [*middle, height / 2])],
            movable=[Body("cube", Sphere(settings.cube_half_size), self.position("cube"), turnable=True)],
            regions=[
                Region("top", size, [*middle, height]),
                Region("target", target, [*self.position("target")[:2], height]),
            ],
            # The cube collides with nothing, so it may start inside a finger.
            tolerance=tampr.Tolerance(settings.cube_half_size),
        )
        return searching(scene, self.joints)

    def make(self, move: Move) -> None:
        self.follow(move, self.commands(self.inner.holder))
        if move.attach or move.release and move.gripper == self.inner.holder:
            holder = move.gripper if move.attach else None
            self.act(np.append(np.zeros(len(self.joints)), self.commands(holder)))
            if self.inner.holder != holder:
                raise Refused(f"the gripper did not do its part of {move.label}")

    def commands(self, holder: str | None) -> list[float]:
        return [1.0 if side == holder else -1.0 for side in self.sides]
