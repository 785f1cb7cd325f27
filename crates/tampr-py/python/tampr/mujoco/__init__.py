"""Executes plans in MuJoCo, through position servos and with the fingers' friction. It needs `pip install mujoco`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tampr._errors import InputError
from tampr.mujoco._noisy import NoisyWorld
from tampr.mujoco._world import Outcome, World

if TYPE_CHECKING:
    from collections.abc import Callable

    from tampr._native.planning import Plan
    from tampr._native.scene import Scene

__all__ = ["NoisyWorld", "Outcome", "World", "execute"]


def execute(
    plan: Plan,
    scene: Scene | None = None,
    *,
    grip_force: float | None = None,
    weld: bool = False,
    on_tick: Callable[[World], object] | None = None,
) -> Outcome:
    """Runs a plan in a new `World` of its own scene, or of this one, and says whether the goal then holds."""
    scene = scene or plan.scene
    if scene is None:
        raise InputError("this plan has no scene; use `execute(plan, scene)`")
    return World(scene, hide=False, grip_force=grip_force, weld=weld, on_tick=on_tick).run(plan)
