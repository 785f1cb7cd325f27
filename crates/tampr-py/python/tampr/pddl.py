"""Classical planning: PDDL in, plans out."""

from typing import NamedTuple

from tampr._native.pddl import Task

__all__ = ["Solution", "Task"]


class Solution(NamedTuple):
    """One `(action object …)` for each step, the sum of their costs, and whether no plan is cheaper for certain."""

    steps: list[str]
    cost: float
    is_optimal: bool
