"""KinDER's families in MuJoCo, where servos follow the plan and only friction holds a body."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import kinder
import numpy as np
import tampr
from geoms import Geoms, beneath
from tampr import ParallelGripper, Region, Robot
from world import Array, Move, Refused, Search, World, every, searching, strides

MODELS = Path(kinder.__file__).parent / "envs/dynamic3d/models"
# The gripper's joint is at this value when its command is 1, and takes so many actions to open or close.
CLOSED, GRIP_ACTIONS = 0.8, 6
# A robot has arrived when each joint is this near, or after so many more actions.
ARRIVED, PATIENCE = 0.001, 12
# The share of its greatest speed at which a joint is led, which leaves the rest for corrections.
PACE = 0.85
# A body that starts at least this level is kept so if it is this long, since it could twist out of the fingers.
LEVEL, LONG = 0.9999, 0.04
# A body that is further than this from where the plan expects it, in metres or radians, has been disturbed.
SHIFTED, TURNED = 0.002, 0.05
# Actions in a second.
RATE = 10
# In these families bodies may lie on each other in their sites, and be let go from this high, or from a site's top.
PILED, LEAST_DROP = ("SortClutteredBlocks3D", "ConstrainedCupboard3D"), 0.12


class Model(NamedTuple):
    """A robot. In one action a joint moves by `gain` times its command, and by `carry` times its speed before."""

    file: str
    root: str
    fingers: str
    joints: list[str]
    fingertips: float
    gain: list[float]
    carry: list[float]


ROBOTS = {
    "fr3": Model(
        "franka_fr3/fr3.xml",
        "base",
        "right_driver_joint",
        [f"fr3_joint{it}" for it in range(1, 8)],
        0.026,
        [0.63] * 7,
        [0.0] * 7,
    ),
    "tidybot": Model(
        "stanford_tidybot/tidybot.xml",
        "base_link",
        "right_driver_joint",
        ["base_x", "base_y", "base_yaw", *(f"joint_{it}" for it in range(1, 8))],
        0.018,
        [0.86, 0.86, 0.99] + [0.38] * 7,
        [0.0] * 3 + [-0.055] * 7,
    ),
}


def is_disturbed(expected: Array, pose: Array) -> bool:
    change = np.abs(pose - expected)
    return bool(change[:3, 3].max() > SHIFTED or change[:3, :3].max() > TURNED)


def is_kept_level(geoms: Geoms, name: str) -> bool:
    return bool(geoms.pose(name)[2, 2] > LEVEL and np.ptp(geoms.bounds([name]), axis=(0, 1)).max() > LONG)


class DynamicWorld(World):
    families = (
        "FrankaPickPlace3D",
        "Rearrange3D",
        "SortClutteredBlocks3D",
        "ConstrainedCupboard3D",
        "PickPlace3D",
        "Shelf3D",
        "Dynamo3D",
    )
    # A plan with trajectories also has quicker postures.
    paths_only = False

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.model, self.servos = ROBOTS[self.inner.robot_type], self.inner._robot_env
        self.is_mobile = "base_x" in self.model.joints
        self.grip, self.drift = 0.0, np.zeros(len(self.model.joints))
        # A body that slips, or is knocked, is taken again.
        self.attempts = 2 + 2 * len(self.inner.task_config["goal_state"])
        self.home, self.expected = dict[str, float](), dict[str, Array]()
        self.pace = (
            PACE * np.multiply(self.model.gain, env.action_space.high[:-1]) / (1 - RATE * np.array(self.model.carry))
        )
        # KinDER's files leave it to its own loader to find their meshes.
        tree = ElementTree.parse(MODELS / self.model.file)
        for compiler in tree.iter("compiler"):
            compiler.set("meshdir", str(MODELS / "assets"))
        with tempfile.TemporaryDirectory() as folder:
            tree.write(file := Path(folder, "robot.xml"))
            tool = [0, 0, self.model.fingertips]
            self.robot = Robot(
                file,
                gripper=ParallelGripper("pinch_site", "+z", "+x", 0.085, tool),
                hull_margin=0.0,
                base=[[-5, 5], [-5, 5]] if self.is_mobile else None,
                start=self.start(),
                velocity=dict(zip(self.model.joints, RATE * self.pace, strict=True)),
            ).prepare()

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self.grip, self.drift = 0.0, np.zeros_like(self.drift)
        self.home = self.start()

    def start(self) -> dict[str, float]:
        return dict(zip(self.model.joints, self.config(), strict=True))

    def config(self) -> Array:
        return np.concatenate([self.servos.qpos.get("base", []), self.servos.qpos["arm"]])

    def geoms(self) -> Geoms:
        return Geoms(self.servos.sim.model.mj_model, self.servos.sim.data.mj_data)

    def problem(self) -> Search:
        geoms = self.geoms()
        task, own = self.inner.task_config, f"{self.inner.robot_name}_{self.model.root}"
        wishes = {body: place for _, body, place in task["goal_state"]}
        sites = {body: geoms.site(f"{task['regions'][it]['target']}_{it}_region_0") for body, it in wishes.items()}
        loose = [name for name in geoms.trees if name in sites]
        self.expected = {name: geoms.pose(name) for name in loose}
        fixed = [name for name in geoms.trees if name not in (own, *loose)]
        supports, regions, atoms = geoms.bounds(fixed), dict[str, Region](), []
        for body, site in sites.items():
            region = geoms.region(wishes[body], site, body if body in loose else None, supports)
            if self.family in PILED:
                region = replace(region, drop=max(geoms.top_of(site) - region.position[2], LEAST_DROP))
            # Bodies that are alike share a region, and so get a layout.
            if region.drop is None and not np.allclose(regions.get(region.name, region).size, region.size, atol=0.003):
                region = replace(region, name=f"{region.name}_{body}")
            regions[region.name] = replace(region, size=np.minimum(regions.get(region.name, region).size, region.size))
            if body not in loose:
                atoms.append(f"(robot-in {region.name})")
            elif region.drop is None or not geoms.is_in(body, site):
                atoms.append(f"(in {body} {region.name})")
        if loose:
            low, high = beneath(geoms.pose(loose[0])[:3, 3], supports)
            regions["aside"] = Region("aside", (high - low)[:2], [*(low + high)[:2] / 2, high[2]])
        # The desk's height varies by 10 cm from seed to seed, and the arm's does not, so the arm is set into it.
        scene = tampr.Scene(
            Robot(like=self.robot, start=self.home, matrix=None if self.is_mobile else geoms.pose(own)),
            every(atoms),
            fixed=[geoms.body(name, mount=not self.is_mobile) for name in fixed],
            movable=[geoms.body(name, is_movable=True, upright=is_kept_level(geoms, name)) for name in loose],
            regions=regions.values(),
        )
        now = scene.changed(joints={**self.start(), self.model.fingers: CLOSED * self.grip}) if self.actions else scene
        return searching(now, self.model.joints)

    def make(self, move: Move) -> None:
        if move.attach and is_disturbed(self.expected[move.attach], self.geoms().pose(move.attach)):
            raise Refused(f"`{move.attach}` is no longer where the plan expects it")
        for target in strides(move.path, self.pace):
            self.servo(target)
        if move.fingers is not None or move.attach or move.release:
            self.settle(move.path[-1] if len(move.path) else self.config())
            self.grip = 1.0 if move.attach else (move.fingers or 0.0) / CLOSED
            still = self.config()
            for _ in range(GRIP_ACTIONS):
                self.servo(still)
        elif len(move.path):
            self.settle(move.path[-1])
        if move.release:
            self.expected[move.release] = self.geoms().pose(move.release)

    def settle(self, target: Array) -> None:
        for _ in range(PATIENCE):
            if np.abs(target - self.config()).max() > ARRIVED:
                self.servo(target)

    def servo(self, target: Array) -> None:
        """One action that should bring the joints to `target`. What it misses by, such as a sag, is allowed for in the next."""
        before, speeds = self.config(), np.concatenate([self.servos.qvel.get("base", []), self.servos.qvel["arm"]])
        coasting, limits = before + speeds * self.model.carry + self.drift, self.env.action_space.high[:-1]
        command = np.clip((target - coasting) / self.model.gain, -limits, limits)
        self.act(np.append(command, self.grip))
        self.drift += 0.3 * (self.config() - coasting - command * self.model.gain)
