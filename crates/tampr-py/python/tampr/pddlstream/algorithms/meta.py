"""One entry point for all the algorithms."""

from __future__ import annotations

import argparse
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from tampr._native import streams
from tampr.pddlstream._options import MAX_PLANNER_TIME, ignore_hints, is_optimal, refuse
from tampr.pddlstream._problem import Statement
from tampr.pddlstream.algorithms import common
from tampr.pddlstream.algorithms.constraints import PlanConstraints
from tampr.pddlstream.language.constants import Action, Certificate, Solution
from tampr.pddlstream.language.external import ExternalInfo
from tampr.pddlstream.utils import INF

FOCUSED_ALGORITHMS = ["focused", "binding", "adaptive"]
ALGORITHMS = ["incremental", *FOCUSED_ALGORITHMS]
DEFAULT_ALGORITHM = "adaptive"

_HINTS = "max_skeletons max_failures unit_efforts reorder debug hierarchy clean temp_dir"


def solve(
    problem: Sequence[Any],
    algorithm: str = DEFAULT_ALGORITHM,
    constraints: PlanConstraints | None = None,
    stream_info: Mapping[str, ExternalInfo] | None = None,
    replan_actions: Collection[str] = (),
    unit_costs: bool = False,
    success_cost: float = INF,
    max_time: float = INF,
    max_iterations: float = INF,
    max_memory: float = INF,
    initial_complexity: float = 0,
    complexity_step: float = 1,
    max_complexity: float = INF,
    *,
    search_sample_ratio: float = 1,
    max_effort: float | None = INF,
    effort_weight: float | None = None,
    visualize: bool = False,
    verbose: bool = True,
    planner: str = "ff-astar",
    max_planner_time: float = MAX_PLANNER_TIME,
    **hints: object,
) -> Solution:
    """Plans until a plan costs less than `success_cost`, or a limit is reached. `max_memory` is in KiB.

    An exception of a procedure is raised here. Without a plan, `verbose` prints why there is none. No call
    is put off until after one of the `replan_actions`, so every argument of the plan is real.
    """
    refuse("solve", visualize=visualize, max_effort=max_effort not in (INF, None))
    ignore_hints("solve", hints, _HINTS)
    constraints = constraints or PlanConstraints()
    options = {
        "algorithm": algorithm,
        "unit_costs": bool(unit_costs),
        "optimal": is_optimal(planner),
        "success_cost": success_cost,
        "max_cost": constraints.max_cost,
        "effort_weight": effort_weight or 0,
        "search_sample_ratio": search_sample_ratio,
        "initial_complexity": initial_complexity,
        "complexity_step": complexity_step,
        "max_complexity": max_complexity,
        "max_iterations": max_iterations,
        "max_planner_time": max_planner_time,
        "max_time": max_time,
        "max_memory": max_memory,
    }
    start = time.monotonic()
    statement = Statement(problem, constraints, stream_info or {})
    plan, facts = streams.solve(statement, options)
    facts = statement.as_stated(facts)
    common.SOLUTIONS.clear()
    if isinstance(plan, str):
        if verbose:
            print(f"no plan: {plan}")
        return Solution(None, INF, Certificate(facts, None))
    steps, cost, preimage = plan
    actions = [Action(step[0], step[1:]) for step in steps]
    common.SOLUTIONS.append(common.Solution(actions, cost, time.monotonic() - start))
    return Solution(actions, cost, Certificate(facts, statement.as_stated(preimage)))


def analyze_goal(
    problem: Sequence[Any], use_actions: bool = False, *, blocked_predicates: Iterable[str] = (), **hints: object
) -> list[tuple[Any, ...]]:
    """The changeable initial facts that are met by going back from the goal through actions and derived predicates.

    The facts of `blocked_predicates` are not followed. No stream is called.
    """
    if not use_actions:
        raise NotImplementedError("`analyze_goal` is supported only with the option `use_actions=True`")
    ignore_hints("analyze_goal", hints, "debug")
    return streams.facts_behind_goal(Statement(problem, PlanConstraints(), {}), list(blocked_predicates))


def create_parser(default_algorithm: str = DEFAULT_ALGORITHM) -> argparse.ArgumentParser:
    """A parser of the command line that has `--algorithm` and `--unit`."""
    parser = argparse.ArgumentParser()
    parser.add_argument("-a", "--algorithm", default=default_algorithm, choices=ALGORITHMS, help="how to plan")
    parser.add_argument("-u", "--unit", action="store_true", help="let each step cost 1")
    return parser
