"""Constraint satisfaction with a choice of algorithm."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tampr.pddlstream.algorithms.satisfaction import SatisfactionSolution, constraint_satisfaction


def solve_pddlstream_satisfaction(
    problem: Sequence[Any], *, incremental: bool = False, **options: Any
) -> SatisfactionSolution:
    """`constraint_satisfaction`, where `incremental` is short for that `algorithm`."""
    if incremental:
        options["algorithm"] = "incremental"
    return constraint_satisfaction(problem, **options)
