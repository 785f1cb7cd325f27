"""Classical planning, with no streams."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tampr._errors import NoPlan
from tampr.pddl import Task
from tampr.pddlstream._options import MAX_PLANNER_TIME, ignore_hints, is_optimal
from tampr.pddlstream.language.constants import Action
from tampr.pddlstream.utils import INF


@dataclass
class ABSTRIPSLayer:
    """An entry of `hierarchy`: predicates that a first, coarse search may leave out. tampr passes over this hint."""

    pos_pre: Sequence[str] = ()
    neg_pre: Sequence[str] = ()
    pos_eff: Sequence[str] = ()
    neg_eff: Sequence[str] = ()
    horizon: float = INF


def solve_from_pddl(
    domain_pddl: str,
    problem_pddl: str,
    *,
    planner: str = "ff-astar",
    max_planner_time: float = MAX_PLANNER_TIME,
    **hints: object,
) -> tuple[list[Action] | None, float]:
    """A plan for the texts of a domain and a problem, and its cost; or `None` and infinity."""
    ignore_hints("solve_from_pddl", hints, "debug clean temp_dir hierarchy")
    try:
        solution = Task(domain_pddl, problem_pddl).solve(optimal=is_optimal(planner), time_limit=max_planner_time)
    except NoPlan:
        return None, INF
    steps = (step[1:-1].split() for step in solution.steps)
    return [Action(name, tuple(arguments)) for name, *arguments in steps], solution.cost
