"""The advice that streams and functions share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tampr.pddlstream._options import ignore_hints


class ExternalInfo:
    """`eager` asks for a call as soon as the inputs are known. `p_success` and `overhead` order a plan's calls."""

    def __init__(
        self, eager: bool = False, *, p_success: float | None = None, overhead: float | None = None, **hints: object
    ) -> None:
        ignore_hints(type(self).__name__, hints, "defer_fn eager_skeleton effort estimate verbose")
        self.eager, self.p_success, self.overhead = eager, p_success, overhead


@dataclass(frozen=True)
class Deferral:
    """A value for `defer_fn`. It allows a call to be put off, but tampr makes every call that a plan needs."""

    name: str


never_defer, defer_unique, defer_shared = Deferral("never"), Deferral("unique"), Deferral("shared")


def _deferral(name: str) -> Callable[..., Deferral]:
    return lambda *_, **__: Deferral(name)


get_defer_all_unbound, get_defer_any_unbound = _deferral("all unbound"), _deferral("any unbound")
