"""What is done with options that tampr does not act on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NoReturn

MAX_PLANNER_TIME = 30
"""The seconds that one search may take, unless a program says otherwise."""


def refuse(user: str, **options: object) -> None:
    """Raises an error that names the first of these options that is set."""
    for name, value in options.items():
        if value:
            raise NotImplementedError(f"the option `{name}` of `{user}` is not supported")


def ignore_hints(user: str, given: Iterable[str], hints: str) -> None:
    """Refuses each option that is not among the words of `hints`."""
    refuse(user, **{name: name not in hints.split() for name in given})


def internal(name: str) -> Callable[..., NoReturn]:
    """For a part of PDDLStream's own solver: a program may import it, but a call raises an error."""

    def fail(*_: object, **__: object) -> NoReturn:
        raise NotImplementedError(f"`{name}` is not supported: it is a part of PDDLStream's own solver, so use `solve`")

    return fail


def is_optimal(planner: str) -> bool:
    """Whether the Fast Downward configuration of this name finds cheapest plans."""
    return planner in ("dijkstra", "max-astar", "lmcut-astar")
