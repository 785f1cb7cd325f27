"""The contents of a scene, as plain values. Nothing is checked until a `Scene` or a `PreparedRobot` is made of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Literal

from tampr._native.motion import PreparedRobot

if TYPE_CHECKING:
    from tampr._native.scene import Mesh, PointCloud
    from tampr._types import Array, Axis, File, Numbers, Rows

ZERO = (0.0, 0.0, 0.0)


def _snapshot(value: object) -> object:
    if value is None or isinstance(value, (float, int, str)):
        return value
    if isinstance(value, Mapping):
        return {key: _snapshot(item) for key, item in value.items()}
    return tuple(map(_snapshot, value)) if isinstance(value, Iterable) else value


class _Value:
    """Copies the lists and arrays that it is given, so that a later change to them cannot alter a scene's pickle."""

    def __post_init__(self) -> None:
        vars(self).update({key: _snapshot(value) for key, value in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class _Posed(_Value):
    """The other ways to give a pose: a quaternion in place of `rpy`, or a 4 by 4 matrix in place of the whole."""

    xyzw: Numbers | None = None
    wxyz: Numbers | None = None
    matrix: Rows | None = None


@dataclass(frozen=True, kw_only=True)
class _Relative(_Posed):
    """A pose that may be in the frame of a body or a link, as that is at the start."""

    relative_to: str | None = None


@dataclass(frozen=True)
class Tolerance:
    """The largest error of measurement that a scene absorbs, in metres and radians."""

    distance: float = 0.01
    angle: float = 0.09


@dataclass(frozen=True)
class Box(_Value):
    """A box with these full side lengths."""

    size: Numbers


@dataclass(frozen=True)
class Cylinder:
    """A cylinder along z."""

    radius: float
    length: float


@dataclass(frozen=True)
class Sphere:
    """A sphere."""

    radius: float


@dataclass(frozen=True)
class Capsule:
    """A cylinder along z with a half-sphere added to each end."""

    radius: float
    length: float


if TYPE_CHECKING:
    Shape = Box | Cylinder | Sphere | Capsule | Mesh | PointCloud


@dataclass(frozen=True)
class Part(_Posed):
    """One shape of a body, at its own pose in the body's frame."""

    shape: Shape
    position: Numbers = ZERO
    rpy: Numbers = ZERO


@dataclass(frozen=True)
class Hinge(_Value):
    """Turns a body about `axis`, which is in its own frame, within `range`. At zero it is closed."""

    axis: Numbers
    range: Numbers
    start: float = 0.0
    self_closing: bool = False


@dataclass(frozen=True)
class Slide(_Value):
    """Moves a body along `axis`, which is in its own frame, within `range`. At zero it is closed."""

    axis: Numbers
    range: Numbers
    start: float = 0.0
    self_closing: bool = False


@dataclass(frozen=True)
class Body(_Relative):
    """A named, rigid body of one shape or several parts. The keywords are those of a scene file.

    `only_while` is the file's `while`. Each of `grasps` is the tool's pose in the body's frame. A door or a drawer
    has a `joint`, and goes in a scene's `jointed`.

    `grasp_sampler` maps six uniform numbers to such a pose. `placement_sampler` maps a region's name and four uniform
    numbers to the body's pose in that region's frame. Either may return `None`.
    """

    name: str
    shape: Shape | Sequence[Shape | Part]
    position: Numbers = ZERO
    rpy: Numbers = ZERO
    _: KW_ONLY
    stackable: bool = False
    upright: bool = False
    held: bool = False
    turnable: bool = False
    pushable: bool = False
    tool: bool = False
    mount: bool = False
    tags: Sequence[str] = ()
    only_while: str | None = None
    grasps: Sequence[Rows] | None = None
    grasp_sampler: Callable[[Array], Rows | None] | None = None
    placement_sampler: Callable[[str, Array], Rows | None] | None = None
    color: Numbers | None = None
    mass: float | None = None
    centre_of_mass: Numbers | None = None
    joint: Hinge | Slide | None = None
    parent: str | None = None
    may_touch: Sequence[str] = ()


@dataclass(frozen=True)
class Furniture(_Relative):
    """A cabinet, a fridge or the like from its own URDF. The keywords are those of a scene file's `[[furniture]]`.

    Its links that do not move become the fixed body `name`, and each joint moves a body named `name/joint`.
    """

    name: str
    urdf: File
    position: Numbers = ZERO
    rpy: Numbers = ZERO
    _: KW_ONLY
    scale: float | None = None
    packages: Mapping[str, File] = field(default_factory=dict)
    start: Mapping[str, float] = field(default_factory=dict)
    closed: Mapping[str, float] = field(default_factory=dict)
    locked: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, Numbers] = field(default_factory=dict)
    grasps: Mapping[str, Sequence[Rows]] = field(default_factory=dict)
    ignore_visuals: Sequence[str] = ()
    may_touch: Sequence[str] = ()
    tags: Sequence[str] = ()
    color: Numbers | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        # A pickle may be read in another working directory.
        packages = {name: os.path.abspath(folder) for name, folder in self.packages.items()}
        vars(self).update(urdf=os.path.abspath(self.urdf), packages=packages)


@dataclass(frozen=True)
class Region(_Relative):
    """A named, horizontal rectangle where bodies may be put down. Its height is that of the surface.

    With a `frame`, its pose is in the frame of that body or furniture. If the z axis is not up there, `rpy`
    takes the place of `yaw` to make it level. With a `drop`, it is the floor of a bin: bodies may be let go up to
    that height above it, and pile up in it.
    """

    name: str
    size: Numbers
    position: Numbers = ZERO
    yaw: float = 0.0
    _: KW_ONLY
    frame: str | None = None
    rpy: Numbers | None = None
    drop: float | None = None
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Stroke(_Value):
    """A straight approach or retreat of the tool. `direction` is the way that it moves, in the frame of the body, the
    region or the pose. Whatever is not given is left to the planner.
    """

    direction: Numbers | None = None
    length: float | None = None
    speed: float | None = None


@dataclass(frozen=True)
class ParallelGripper(_Posed):
    """Two fingers that point along `approach` and close along `closing`, from `opening` apart.

    `position` and `rpy` move the tool's frame away from that of `link`. `parts` are shapes that the URDF lacks, in the
    frame of `link`. `joint` moves the fingers, and is found from the URDF if it is not given. `binary` fingers can
    only close and open fully.
    """

    link: str
    approach: Axis
    closing: Axis
    opening: float
    position: Numbers = ZERO
    rpy: Numbers = ZERO
    parts: Sequence[Part] = ()
    joint: str | None = None
    binary: bool = False


@dataclass(frozen=True)
class ContactGripper(_Posed):
    """A suction cup, magnet or hitch, which faces along `approach`."""

    link: str
    approach: Axis
    position: Numbers = ZERO
    rpy: Numbers = ZERO
    parts: Sequence[Part] = ()


@dataclass(frozen=True)
class Robot(_Posed):
    """A URDF or a built-in robot, with how it stands, what it grips with, and which joints are planned.

    It is mounted at `position` and `rpy`, or has a mobile `base` with the bounds `[[x, x], [y, y]]`. The joints in
    `start` are planned, and those in `locked` are held still. The other keywords are those of a scene file's `[robot]`.
    Each of several robots has a `name`, and a robot with several arms has `grippers` by their names.

    A robot that is `like` a prepared one starts from its description, and reads and fits nothing again.
    """

    urdf: File | None = None
    srdf: File | None = None
    _: KW_ONLY
    builtin: Literal["arm", "mobile-base", "mobile-manipulator"] | None = None
    like: PreparedRobot | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)
    gripper: ParallelGripper | ContactGripper | None = None
    grippers: Mapping[str, ParallelGripper | ContactGripper] = field(default_factory=dict)
    name: str | None = None
    position: Numbers | None = None
    rpy: Numbers | None = None
    base: Rows | None = None
    differential_drive: bool = False
    start: Mapping[str, float] = field(default_factory=dict)
    locked: Mapping[str, float] = field(default_factory=dict)
    velocity: Mapping[str, float] = field(default_factory=dict)
    acceleration: Mapping[str, float] = field(default_factory=dict)
    jerk: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, Numbers] = field(default_factory=dict)
    joint_limits: File | None = None
    ignore_visuals: Sequence[str] = ()
    hull_margin: float | None = None
    ignore_efforts: bool = False
    speed: float | None = None
    tool_speed: float | None = None
    approach_speed: float | None = None
    payload: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        # A pickle may be read in another working directory.
        files = ("urdf", "srdf", "joint_limits")
        vars(self).update({key: os.path.abspath(vars(self)[key]) for key in files if vars(self)[key]})

    def prepare(self) -> PreparedRobot:
        """Checks the description and fits the shapes. If `start` is empty, all joints are planned but the locked."""
        return PreparedRobot(self)


@dataclass(frozen=True)
class Scene(_Value):
    """The arguments of `tampr.Scene`."""

    robot: Robot | Sequence[Robot]
    goal: str
    _: KW_ONLY
    fixed: Iterable[Body] = ()
    movable: Iterable[Body] = ()
    jointed: Iterable[Body] = ()
    furniture: Iterable[Furniture] = ()
    regions: Iterable[Region] = ()
    poses: Mapping[str, Rows] = field(default_factory=dict)
    postures: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    approaches: Mapping[str, Stroke] = field(default_factory=dict)
    retreats: Mapping[str, Stroke] = field(default_factory=dict)
    held_by: Mapping[str, Sequence[str]] = field(default_factory=dict)
    domain: str | None = None
    facts: Iterable[str] = ()
    clearance: float | None = None
    mjcf: File | None = None
    relative_to: Mapping[str, str] = field(default_factory=dict)
    tolerance: Tolerance = Tolerance()


@dataclass(frozen=True, kw_only=True)
class Changes(_Value):
    """The arguments of `Scene.changed`."""

    poses: Mapping[str, Rows] = field(default_factory=dict)
    joints: Mapping[str, float] = field(default_factory=dict)
    velocities: Mapping[str, float] = field(default_factory=dict)
    fixed: Iterable[Body] = ()
    without: Iterable[str] = ()
    released: Iterable[str] = ()
