"""Advice about cost functions and predicates."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tampr.pddlstream._options import internal
from tampr.pddlstream.language.external import ExternalInfo

Function = internal("Function")


class FunctionInfo(ExternalInfo):
    """`opt_fn` is a lower bound, whose arguments may be placeholders. Without `eager`, searches use only the bound."""

    def __init__(self, opt_fn: Callable[..., float] | None = None, eager: bool = True, **advice: Any) -> None:
        super().__init__(eager, **advice)
        self.opt_fn = opt_fn


class PredicateInfo(FunctionInfo):
    """Advice about a `:predicate`. Its `opt_fn` and `eager` are hints that tampr has no use for."""


def add_opt_function(
    name: str,
    base_fn: Callable[..., float],
    stream_map: dict[str, Any],
    stream_info: dict[str, ExternalInfo],
    constant: float = 0.0,
    coefficient: float = 1.0,
    **advice: Any,
) -> tuple[dict[str, Any], dict[str, ExternalInfo]]:
    """Enters `constant + coefficient * base_fn(...)` in both maps, with `constant` for its lower bound."""
    stream_map[name] = lambda *inputs: constant + coefficient * base_fn(*inputs)
    stream_info[name] = FunctionInfo(lambda *_: constant, **advice)
    return stream_map, stream_info
