from collections.abc import Mapping, Sequence
from typing import Literal, final

from tampr.contexts import Episode, Simulator

__all__ = ["Abstraction", "Selector"]

@final
class Abstraction:
    def __new__(
        cls,
        simulator: Simulator,
        context: Mapping[int, Sequence[int]],
        *,
        drops: bool = True,
        pairs: int = 100,
        resamples: int = 25,
        draws: int = 4,
        seed: int = 0,
    ) -> Abstraction: ...
    @staticmethod
    def mask(
        simulator: Simulator,
        starts: Sequence[Sequence[int]],
        *,
        price: float = 0.5,
        pairs: int = 2000,
        search: Literal["breadth-first", "exhaustive", "monte-carlo"] = "breadth-first",
        limit: int = ...,
        horizon: int = 100,
        seed: int = 0,
    ) -> Abstraction: ...
    @property
    def kept(self) -> list[bool]: ...
    def run(
        self,
        simulator: Simulator,
        state: Sequence[int],
        *,
        search: Literal["breadth-first", "exhaustive", "monte-carlo"] = "breadth-first",
        limit: int = ...,
        horizon: int = 100,
        seed: int = 0,
    ) -> Episode: ...

@final
class Selector:
    def __new__(
        cls, tasks: Sequence[tuple[Sequence[float], Sequence[float]]], *, seed: int = 0, steps: int = ...
    ) -> Selector: ...
    def select(self, features: Sequence[float]) -> int: ...
