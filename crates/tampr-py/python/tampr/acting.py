"""Acting under uncertainty: an `Executive` runs a `World`, which is your robot or the `Simulation`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from tampr._errors import Error
from tampr._native.acting import Episode, Executive, Outcomes, Simulation

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tampr._native.planning import Step
    from tampr._types import Array, Numbers

__all__ = [
    "Camera",
    "Episode",
    "Executive",
    "Mishap",
    "Observation",
    "Outcomes",
    "Simulation",
    "Turn",
    "Uncertainty",
    "World",
]


class World(Protocol):
    """A robot among real or simulated things. Poses and configurations are in the scene's coordinates."""

    def observe(self) -> Observation:
        """Reads the joints, the gripper and every camera. Each call should take new pictures."""

    def execute(self, step: Step) -> None:
        """Follows the step's path, and then closes the gripper if it has an `attach`, or opens it for a `release`.

        A grasp that fails is no error: the next observation shows it.
        """


class Observation(NamedTuple):
    """The planned joints, whether the gripper has something, and the 4 by 4 pose of each body that was detected.

    With several arms, `is_holding` is about the gripper that took the last step.
    """

    config: Numbers
    is_holding: bool
    detections: dict[str, Array]


class Mishap(Error):
    """A world cannot go on, as after a collision. Raising this ends an episode and keeps its record."""


class Turn(NamedTuple):
    """A step, whether it kept to the plan before, the seconds that deciding on it took, and what was learned after."""

    step: Step
    keeps_to_plan: bool
    seconds: float
    news: list[str]


@dataclass(frozen=True, kw_only=True)
class Camera:
    """An `[[uncertainty.camera]]` table. It looks along its x axis, from a link or from a place in the world."""

    link: str | None = None
    position: Numbers = (0.0, 0.0, 0.0)
    rpy: Numbers = (0.0, 0.0, 0.0)
    field_of_view: Numbers | None = None
    range: Numbers | None = None


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """The `[uncertainty]` table of a scene file, with the same defaults."""

    cameras: Sequence[Camera] = ()
    hidden: dict[str, dict[str, float]] = field(default_factory=dict)
    miss_rate: float = 0.0
    position_noise: float = 0.0
    yaw_noise: float = 0.0
    grasp_failure_rate: float = 0.0
    move_rate: float = 0.0
    move_distance: float | None = None
    particles: int | None = None
