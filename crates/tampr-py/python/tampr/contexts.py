"""Context-specific abstractions: keep to a part of the world, and plan without the variables that cannot matter there."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tampr._native.contexts import Abstraction, Selector

__all__ = ["Abstraction", "Episode", "Selector", "Simulator"]


class Simulator(Protocol):
    """A world whose state is a list of whole numbers. It must accept any values of them, reachable or not."""

    @property
    def sizes(self) -> Sequence[int]:
        """How many values each variable has. They count from 0."""

    @property
    def actions(self) -> int:
        """How many actions there are."""

    @property
    def rewarded(self) -> Sequence[int]:
        """The variables that decide a step's reward, and whether it is the last."""

    def step(self, state: list[int], action: int, seed: int, /) -> tuple[Sequence[int], float, bool]:
        """The next state, the reward, and whether the episode ends. A goal's reward is positive. Luck comes from `seed`."""


class Episode(NamedTuple):
    """What was done, the steps that were simulated to plan it, and how often that took the whole problem."""

    actions: list[int]
    reward: float
    is_success: bool
    work: int
    fallbacks: int
