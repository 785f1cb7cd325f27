"""The record of the last call of a solver."""

from __future__ import annotations

from typing import NamedTuple

from tampr.pddlstream._options import internal
from tampr.pddlstream.language.constants import Action


class Solution(NamedTuple):
    """A plan, its cost, and the seconds after which the solver returned it."""

    plan: list[Action]
    cost: float
    time: float


SOLUTIONS: list[Solution] = []
"""The plan that the last call of a solver returned, if any. Costlier plans that it found on the way are not kept."""

SolutionStore = internal("SolutionStore")
