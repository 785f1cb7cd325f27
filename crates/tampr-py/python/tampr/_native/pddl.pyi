from collections.abc import Sequence
from typing import final

from tampr._native.planning import Cancellation
from tampr._types import File
from tampr.pddl import Solution

__all__ = ["Task"]

@final
class Task:
    def __new__(cls, domain: str, problem: str) -> Task: ...
    @classmethod
    def load(cls, domain: File, problem: File) -> Task: ...
    def solve(
        self,
        *,
        optimal: bool = False,
        improve: float = 0.0,
        time_limit: float = ...,
        memory_limit: int = ...,
        cancellation: Cancellation | None = None,
    ) -> Solution: ...
    def validate(self, plan: str | Sequence[str], *, tolerance: float = ...) -> float: ...
