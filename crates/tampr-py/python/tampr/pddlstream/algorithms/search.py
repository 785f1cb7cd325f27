"""Classical planning, with no streams."""

from __future__ import annotations

from tampr._errors import NoPlan
from tampr.pddl import Task
from tampr.pddlstream._options import ignore_hints, is_optimal
from tampr.pddlstream.language.constants import Action
from tampr.pddlstream.utils import INF


def solve_from_pddl(
    domain_pddl: str, problem_pddl: str, *, planner: str = "ff-astar", max_planner_time: float = INF, **hints: object
) -> tuple[list[Action] | None, float]:
    """A plan for the texts of a domain and a problem, and its cost; or `None` and infinity."""
    ignore_hints("solve_from_pddl", hints, "debug clean temp_dir hierarchy")
    try:
        solution = Task(domain_pddl, problem_pddl).solve(optimal=is_optimal(planner), time_limit=max_planner_time)
    except NoPlan:
        return None, INF
    steps = (step[1:-1].split() for step in solution.steps)
    return [Action(name, tuple(arguments)) for name, *arguments in steps], solution.cost
