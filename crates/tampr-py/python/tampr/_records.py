"""Small results, as named tuples."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tampr._native.planning import Step, Trajectory
    from tampr._types import Array


class Stats(NamedTuple):
    """What planning took: the wall time, the attempts to refine an action, and the times that it began again."""

    seconds: float
    refinements: int
    restarts: int


class Progress(NamedTuple):
    """How far a search has come. `deepest` is the most moves in any partial plan."""

    seconds: float
    refinements: int
    restarts: int
    deepest: int


class _CauseFields(NamedTuple):
    message: str
    bodies: list[str]
    region: str | None
    position: list[float] | None


class Cause(_CauseFields):
    """One reason why there is no plan. `bodies` has the one that could not be moved, and then those in the way.

    `kind` is for a program to match on, such as `out-of-reach`. It is an attribute, and not an item of the tuple.
    """

    kind: str = "other"


class Adjustment(NamedTuple):
    """One way in which a scene differs from what was measured, with a new pose, a region's size or a joint's value."""

    name: str
    message: str
    position: list[float] | None
    rpy: list[float] | None
    size: list[float] | None
    value: float | None


class FreeMotion(NamedTuple):
    """The stretch of a path, from its waypoint `first` to `last`, that keeps `clearance` from every body."""

    first: int
    last: int
    clearance: float


class Wait(NamedTuple):
    """An arm may not pass the time `before` of its step until the schedule's `step` has reached `until`, or is over."""

    before: float
    step: int
    until: float | None


class ScheduledStep(NamedTuple):
    """A step of one arm, whose columns are its own `joints`. It begins at `start` if no arm is late."""

    step: "Step"
    joints: list[str]
    start: float
    waits: list[Wait]


class Contact(NamedTuple):
    """A link that is too close to a body or another link, at a `fraction` of a motion."""

    link: str
    other: str
    fraction: float


class Motion(NamedTuple):
    """A path, and a smooth trajectory that has the same ends and runs close to it. Each is proved clear."""

    path: "Array"
    trajectory: "Trajectory"


class Family(NamedTuple):
    """A kind of generated problem: the task in one line, what its size counts, and the sizes that it comes in."""

    summary: str
    counts: str
    sizes: range


class Run(NamedTuple):
    """One planner on one scene with one seed. Only a solved run has `steps`, `length` and `duration`."""

    planner: str
    scene: str
    seed: int
    outcome: str
    seconds: float | None
    steps: int | None
    length: float | None
    duration: float | None
    bodies: int | None
    detail: str
