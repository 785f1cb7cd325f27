"""What every kind of environment has to offer: a problem for its state, and actions for a plan."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
import tampr
from numpy.typing import NDArray

Array = NDArray[np.float64]

# A kinematic robot that is further than this from where it was sent has been stopped.
ASTRAY = 1e-4


class Solved(Exception):
    """The environment has signalled success."""


class Refused(Exception):
    """The environment did not do what the plan says."""


class Move(NamedTuple):
    """A step of a plan."""

    path: Array
    label: str = "(move)"
    attach: str | None = None
    release: str | None = None
    fingers: float | None = None
    gripper: str | None = None


Search = Callable[[tampr.Planner], list[Move]]


class World(ABC):
    """One environment. It is only ever changed by `reset`, and by legal actions through its own `step`."""

    families: ClassVar[Collection[str]]
    # How many plans an episode may take.
    attempts = 1
    paths_only = True

    def __init__(self, env: Any, family: str) -> None:
        self.env, self.family, self.actions = env, family, 0
        # Observations leave out the shapes of furniture and of robots, so those are read from the simulator.
        self.inner = env.unwrapped._object_centric_env

    def reset(self, seed: int) -> None:
        self.env.reset(seed=seed)
        self.actions = 0

    def act(self, action: Array) -> None:
        space = self.env.action_space
        _, _, is_solved, _, _ = self.env.step(np.clip(action.astype(space.dtype), space.low, space.high))
        self.actions += 1
        if is_solved:
            raise Solved

    @abstractmethod
    def problem(self) -> Search:
        """The search for a way from the present state to the goal."""

    @abstractmethod
    def config(self) -> Array:
        """The planned joints, in the order of both plans and actions."""

    @abstractmethod
    def make(self, move: Move) -> None:
        """Takes the actions for one step."""

    def follow(self, move: Move, grippers: list[float]) -> None:
        """Takes a kinematic robot along a path, with these commands for its grippers."""
        limits = self.env.action_space.high[: move.path.shape[1]]
        config = self.config()
        for target in strides(move.path, limits):
            self.act(np.append(wrapped(target - config), grippers))
            if np.abs(wrapped(target - (config := self.config()))).max() > ASTRAY:
                raise Refused(f"the environment refused a motion of {move.label}")


def searching(scene: tampr.Scene, joints: list[str] | None = None) -> Search:
    """The paths have a column for each of `joints`, or else of the scene's own."""
    columns = [scene.joints.index(joint) for joint in joints or scene.joints]

    def search(planner: tampr.Planner) -> list[Move]:
        try:
            steps = planner.plan(scene).steps
        except tampr.NoPlan as failure:
            # Going as far as the search came may loosen what it was stuck on.
            if not (failure.report and (steps := failure.report.partial)):
                raise
        return [Move(it.path[:, columns], it.action, it.attach, it.release, it.fingers, it.gripper) for it in steps]

    return search


def strides(path: Array, limits: Array) -> Iterator[Array]:
    """Points along a path, with each waypoint among them, and no further apart in any joint than its limit."""
    for start, end in pairwise(path):
        count = int(np.ceil(np.max(np.abs(end - start) / limits)))
        yield from np.linspace(start, end, count + 1)[1:]


def wrapped(change: Array) -> Array:
    """A small change of the joints, less whole turns. Environments wrap a heading, and plans never do."""
    return (change + np.pi) % (2 * np.pi) - np.pi


def every(parts: Collection[str]) -> str:
    return f"(and {' '.join(parts)})"
