from collections.abc import Sequence
from typing import Literal, final

from tampr._native.planning import Cancellation, Replay, Step
from tampr._native.scene import Scene
from tampr._types import Array
from tampr.acting import Observation, Turn, Uncertainty, World

__all__ = ["Episode", "Executive", "Outcomes", "Simulation"]

@final
class Executive:
    def __new__(
        cls,
        scene: Scene,
        *,
        seed: int = 0,
        uncertainty: Uncertainty | None = None,
        time_limit: float = ...,
        step_limit: int = ...,
        assume_likeliest: bool = False,
        hedging: Outcomes | None = None,
    ) -> Executive: ...
    def run(self, world: World, *, cancellation: Cancellation | None = None) -> Episode: ...
    def belief(self, body: str) -> list[tuple[Array, float]]: ...

@final
class Outcomes:
    @staticmethod
    def learn(
        scenes: Sequence[Scene], *, episodes: int = 200, seed: int = 0, uncertainty: Uncertainty | None = None
    ) -> Outcomes: ...
    def priced(self, *, observation_time: float | None = None, collision_cost: float | None = None) -> Outcomes: ...

@final
class Episode:
    @property
    def status(self) -> Literal["done", "not-found", "no-plan", "out-of-steps", "cancelled", "mishap"]: ...
    @property
    def reason(self) -> str: ...
    @property
    def turns(self) -> list[Turn]: ...
    def replay(self, simulation: Simulation | None = None, *, title: str = "tampr") -> Replay: ...
    def _repr_html_(self) -> str: ...

@final
class Simulation:
    def __new__(cls, scene: Scene, *, seed: int = 0, uncertainty: Uncertainty | None = None) -> Simulation: ...
    def observe(self) -> Observation: ...
    def execute(self, step: Step) -> None: ...
    @property
    def is_success(self) -> bool: ...
    def pose(self, body: str) -> Array: ...
