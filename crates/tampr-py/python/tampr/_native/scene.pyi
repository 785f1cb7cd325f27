from collections.abc import Iterable, Mapping, Sequence
from typing import final

from numpy.typing import ArrayLike
from tampr._description import Body, Furniture, Region, Robot, Stroke, Tolerance
from tampr._native.motion import PreparedRobot
from tampr._native.planning import Plan, Replay
from tampr._records import Adjustment
from tampr._types import Array, File, Numbers, Rows

__all__ = ["Mesh", "PointCloud", "Scene", "pose"]

@final
class Scene:
    def __new__(
        cls,
        robot: Robot | Sequence[Robot],
        goal: str,
        *,
        fixed: Iterable[Body] = (),
        movable: Iterable[Body] = (),
        jointed: Iterable[Body] = (),
        furniture: Iterable[Furniture] = (),
        regions: Iterable[Region] = (),
        poses: Mapping[str, Rows] = ...,
        postures: Mapping[str, Mapping[str, float]] = ...,
        approaches: Mapping[str, Stroke] = ...,
        retreats: Mapping[str, Stroke] = ...,
        held_by: Mapping[str, Sequence[str]] = ...,
        domain: str | None = None,
        facts: Iterable[str] = (),
        clearance: float | None = None,
        relative_to: Mapping[str, str] = ...,
        tolerance: Tolerance = ...,
    ) -> Scene: ...
    @classmethod
    def load(cls, file: File) -> Scene: ...
    @classmethod
    def parse(cls, text: str, folder: File = ".") -> Scene: ...
    @property
    def text(self) -> str | None: ...
    @property
    def joints(self) -> list[str]: ...
    @property
    def robot(self) -> PreparedRobot: ...
    @property
    def adjustments(self) -> list[Adjustment]: ...
    @property
    def velocities(self) -> Array: ...
    @property
    def holding(self) -> list[str]: ...
    def pose(self, name: str) -> Array: ...
    def after(self, plan: Plan, steps: int) -> Scene: ...
    def at(self, plan: Plan, time: float) -> Scene: ...
    def changed(
        self,
        *,
        poses: Mapping[str, Rows] = ...,
        joints: Mapping[str, float] = ...,
        velocities: Mapping[str, float] = ...,
        fixed: Iterable[Body] = (),
        without: Iterable[str] = (),
        released: Iterable[str] = (),
    ) -> Scene: ...
    def check(self, plan: Plan) -> None: ...
    def to_mjcf(self) -> str: ...
    def replay(self, plan: Plan | None = None, *, title: str = "tampr") -> Replay: ...
    def _repr_html_(self) -> str: ...

@final
class Mesh:
    def __new__(cls, triangles: ArrayLike) -> Mesh: ...
    @classmethod
    def load(cls, file: File, scale: Numbers | None = None) -> Mesh: ...
    @classmethod
    def hull(cls, points: ArrayLike, margin: float = 0.0) -> Mesh: ...

@final
class PointCloud:
    def __new__(cls, points: ArrayLike, radius: float = ..., margin: float = ...) -> PointCloud: ...
    @classmethod
    def load(cls, file: File, radius: float = ..., margin: float = ...) -> PointCloud: ...
    @classmethod
    def from_depth(
        cls,
        depth: ArrayLike | File,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        scale: float | None = None,
        range: Numbers | None = None,
        radius: float = ...,
        margin: float = ...,
    ) -> PointCloud: ...
    @property
    def points(self) -> Array: ...

def pose(
    position: Numbers = ..., rpy: Numbers = ..., *, xyzw: Numbers | None = None, wxyz: Numbers | None = None
) -> Array: ...
