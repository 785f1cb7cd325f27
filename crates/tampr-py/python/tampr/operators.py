"""Learning operators by exploring, and planning with skills.

Domains, problems, operators and goals are PDDL text. A fact or an action is a tuple of names: `("on", "a", "b")`.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from tampr._native.operators import Habit, Learner, Model, PddlSimulator, Skills

__all__ = [
    "Execution",
    "Habit",
    "LearnedPolicy",
    "LearnedSkill",
    "Learner",
    "Lesson",
    "Model",
    "PddlSimulator",
    "Simulator",
    "Skills",
    "Turn",
]


class Simulator(Protocol):
    """A world, seen through a domain's predicates. The `oracle` strategy also needs `fork(seed)`, which copies it."""

    def reset(self, seed: int, /) -> None:
        """Start an episode. The seed is for choosing its objects, its start and its luck."""

    def objects(self) -> Mapping[str, str]:
        """The type of each object of this episode. Every type is an `object`."""

    def facts(self) -> Iterable[tuple[str, ...]]:
        """All that is true now."""

    def act(self, action: tuple[str, ...], /) -> None:
        """Try an action. One that cannot be done is no error: it changes nothing."""


class Turn(NamedTuple):
    """What a policy is asked about: its skill's arguments, all that is true, and the steps that it has taken."""

    arguments: tuple[str, ...]
    facts: frozenset[tuple[str, ...]]
    steps: int


class Execution(NamedTuple):
    """Whether a goal holds now, all that the simulator was asked to do, and how often an operator was wrong."""

    is_achieved: bool
    actions: list[tuple[str, ...]]
    surprises: int


class LearnedPolicy(NamedTuple):
    """An operator and rules, which `Skills.register_rules` takes back, and the share of practice runs that ended well."""

    operator: str
    rules: str
    success: float


class LearnedSkill(NamedTuple):
    """A sequence of skills with an operator of its own. `Skills.register_sequence` takes it back."""

    name: str
    operator: str
    calls: list[tuple[str, ...]]


class Lesson(NamedTuple):
    """The skills that were added and dropped, those that plans now try first, and the best saving in counted work."""

    kept: list[LearnedSkill]
    dropped: list[LearnedSkill]
    preferred: list[str]
    speedup: float
