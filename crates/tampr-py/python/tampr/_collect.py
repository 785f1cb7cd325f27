"""Experience from many scenes, solved anywhere."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tampr._errors import NoPlan
from tampr._executors import spread
from tampr._native.experience import DEFAULT_BUDGET, Experience
from tampr._native.planning import Plan, Planner

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tampr._native.scene import Scene


def collect_experience(
    scenes: Iterable[Scene],
    *,
    planner: Planner | None = None,
    executor: Executor | None = None,
    budget: int = DEFAULT_BUDGET,
) -> Experience:
    """Solves the scenes on the executor, and then learns from their plans here, in the order of the scenes.

    A scene that is not solved is left out, with a warning.
    """
    scenes, lessons = list(scenes), []
    for index, text in sorted(spread(_solve, ((planner or Planner(), scene) for scene in scenes), executor)):
        plan = Plan.from_json(text, scenes[index])
        if plan.status == "solved":
            lessons.append(plan)
        else:
            warnings.warn(f"scene {index} is left out, since {plan.reason}", stacklevel=2)
    return Experience.learn(lessons, budget)


def _solve(planner: Planner, scene: Scene) -> str:
    """The plan goes back as text, since its pickle would have the scene built once more."""
    try:
        return planner.plan(scene).to_json()
    except NoPlan as failure:
        assert failure.report is not None
        return failure.report.to_json()
