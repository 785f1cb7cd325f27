"""The incremental algorithm."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tampr.pddlstream.algorithms.constraints import PlanConstraints
from tampr.pddlstream.algorithms.meta import solve
from tampr.pddlstream.language.constants import Solution


def solve_incremental(problem: Sequence[Any], constraints: PlanConstraints | None = None, **options: Any) -> Solution:
    """Calls every stream up to a level of complexity, searches, and raises the level. The options are `solve`'s."""
    if "start_complexity" in options:  # The name that older programs use.
        options["initial_complexity"] = options.pop("start_complexity")
    return solve(problem, "incremental", constraints, **{"verbose": False, **options})
