"""A world in MuJoCo whose cameras and grasps are as imperfect as an `Uncertainty` says."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tampr._errors import InputError
from tampr.acting import Simulation
from tampr.mujoco._world import World

if TYPE_CHECKING:
    from tampr._native.scene import Scene
    from tampr._types import Array
    from tampr.acting import Observation, Uncertainty
    from tampr.mujoco._servos import Activity


class NoisyWorld(World):
    """A `World` with the noise, the missed detections and the failed grasps of an `uncertainty`.

    The cameras and the hidden bodies are the scene's own. No body is moved by anyone else, so `move_rate` must be zero.
    """

    def __init__(self, scene: Scene, uncertainty: Uncertainty, *, seed: int = 0) -> None:
        # The kinematic simulation refuses the same mistakes.
        Simulation(scene, uncertainty=uncertainty)
        if uncertainty.move_rate:
            raise InputError("no body is moved by anyone else in MuJoCo, so `move_rate` must be 0")
        self._uncertainty, self._random, self._slips = uncertainty, np.random.default_rng(seed), False
        super().__init__(scene, seed=seed)

    def observe(self) -> Observation:
        """The joints, the gripper, and a noisy pose for most of the bodies that are in sight."""
        exact, miss_rate = super().observe(), self._uncertainty.miss_rate
        seen = {name: self._blur(pose) for name, pose in exact.detections.items() if self._random.random() >= miss_rate}
        return exact._replace(detections=seen)

    def _blur(self, pose: Array) -> Array:
        yaw = self._random.normal(0.0, self._uncertainty.yaw_noise)
        pose[:2, :3] = np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]]) @ pose[:2, :3]
        pose[:3, 3] += self._random.normal(0.0, self._uncertainty.position_noise, 3)
        return pose

    def _grip(self, gripper: int, position: float, attach: str | None, release: str | None) -> Activity:
        self._slips = attach is not None and self._random.random() < self._uncertainty.grasp_failure_rate
        yield from super()._grip(gripper, position, attach, release)
        self._slips = False

    def _has(self, gripper: int, body: int) -> bool:
        return not self._slips and super()._has(gripper, body)
