"""The algorithms that search with placeholders. Their options are those of `solve`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tampr.pddlstream.algorithms.meta import solve
from tampr.pddlstream.language.constants import Solution
from tampr.pddlstream.utils import INF


def solve_focused(
    problem: Sequence[Any],
    *arguments: Any,
    max_skeletons: float | None = INF,
    bind: bool = True,
    search_sample_ratio: float | None = 0,
    **options: Any,
) -> Solution:
    """The adaptive algorithm. With `max_skeletons=None` it is the binding one, or without `bind` the focused one."""
    algorithm = "adaptive" if max_skeletons is not None else "binding" if bind else "focused"
    return solve(problem, algorithm, *arguments, search_sample_ratio=search_sample_ratio or 0, **options)


def solve_binding(problem: Sequence[Any], **options: Any) -> Solution:
    """Passes fresh outputs on to the later streams of a plan."""
    return solve(problem, "binding", **options)


def solve_adaptive(problem: Sequence[Any], **options: Any) -> Solution:
    """Keeps every candidate plan, and resamples what made it fail."""
    return solve(problem, "adaptive", **options)
