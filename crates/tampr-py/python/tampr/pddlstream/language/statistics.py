"""Statistics of streams. tampr keeps none from one run to the next."""

from __future__ import annotations

from tampr.pddlstream._options import internal


def load_data(pddl_name: str) -> dict[str, dict[str, float]]:
    """What earlier runs have saved about the streams of this name, which is always nothing."""
    return {}


compute_plan_effort = internal("compute_plan_effort")
