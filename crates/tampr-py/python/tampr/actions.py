"""What the sampler of one of your own actions is shown, and the segments that it answers with.

Give samplers to `Planner(actions={"name": sampler})`. Poses are those of the tool, in the world.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tampr._native.planning import Situation

if TYPE_CHECKING:
    from tampr._types import Numbers, Rows

__all__ = ["Free", "Grasp", "Joints", "Release", "Sampler", "Segment", "Situation", "Straight"]


@dataclass(frozen=True)
class Free:
    """The robot takes any clear path to this pose."""

    pose: Rows


@dataclass(frozen=True)
class Joints:
    """The robot takes any clear path to this configuration."""

    config: Numbers


@dataclass(frozen=True)
class Straight:
    """The tool goes in a straight line to each of these poses in turn."""

    poses: Sequence[Rows]


@dataclass(frozen=True)
class Grasp:
    """The gripper closes on the movable or jointed body of this name."""

    body: str


@dataclass(frozen=True)
class Release:
    """The gripper lets go."""


Segment = Free | Joints | Straight | Grasp | Release
Sampler = Callable[[Situation], Sequence[Segment] | None]
