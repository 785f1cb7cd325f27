from collections.abc import Sequence
from typing import TypeAlias, final

from tampr._native.motion import PreparedRobot, Workspace
from tampr._native.planning import Cancellation, Plan, Planner
from tampr._native.scene import Scene
from tampr._types import File, Rows

__all__ = ["DEFAULT_BUDGET", "Experience", "Practice"]

_Lesson: TypeAlias = Plan | tuple[Workspace, Rows]

DEFAULT_BUDGET: int

@final
class Experience:
    def __new__(cls, robot: PreparedRobot) -> Experience: ...
    @staticmethod
    def learn(lessons: Sequence[_Lesson], budget: int = ...) -> Experience: ...
    @staticmethod
    def learn_guide(
        scenes: Sequence[Scene],
        *,
        seed: int = 0,
        time_limit: float | None = None,
        steps: int = ...,
        experience: Experience | None = None,
    ) -> Experience: ...
    @staticmethod
    def learn_contexts(
        scenes: Sequence[Scene],
        *,
        seed: int = 0,
        time_limit: float | None = None,
        steps: int = ...,
        price: float = ...,
        experience: Experience | None = None,
    ) -> Experience: ...
    def __or__(self, newer: Experience, /) -> Experience: ...
    @staticmethod
    def load(file: File, robot: PreparedRobot) -> Experience: ...
    @classmethod
    def from_json(cls, text: str, robot: PreparedRobot) -> Experience: ...
    def add(self, lesson: _Lesson) -> None: ...
    @property
    def moves(self) -> int: ...
    @property
    def paths(self) -> int: ...
    @property
    def grasps(self) -> int: ...
    @property
    def placements(self) -> int: ...
    @property
    def has_guide(self) -> bool: ...
    @property
    def has_contexts(self) -> bool: ...
    def save(self, file: File) -> None: ...
    def to_json(self) -> str: ...

@final
class Practice:
    """Improves the plans of past jobs, and keeps what that finds in an experience."""

    def __new__(cls, experience: Experience, budget: int = ...) -> Practice: ...
    def record(self, plan: Plan) -> None: ...
    def improve(self, planner: Planner, *, cancellation: Cancellation | None = None) -> float: ...
