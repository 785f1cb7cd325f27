"""Times for the steps of a sequential plan. Temporal planning itself is not supported."""

from __future__ import annotations

from collections.abc import Iterable

from tampr.pddlstream.language.constants import Action, DurativeAction


def retime_plan(plan: Iterable[Action] | None, duration: float = 1) -> list[DurativeAction] | None:
    """The steps one after another, each lasting `duration`."""
    return (
        None if plan is None else [DurativeAction(*step, index * duration, duration) for index, step in enumerate(plan)]
    )


def get_end(action: DurativeAction) -> float:
    """When a step ends."""
    return action.start + action.duration


def compute_duration(plan: Iterable[DurativeAction] | None) -> float:
    """When the last step ends."""
    return max(map(get_end, plan or ()), default=0)
