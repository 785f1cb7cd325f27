"""The scale at which programs expect costs to be rounded. Here costs are real numbers, so it changes no plan."""

MAX_FD_COST = 1e8
_cost_scale = 1e3


def get_cost_scale() -> float:
    """The scale that was last set, or 1000."""
    return _cost_scale


def set_cost_scale(cost_scale: float) -> None:
    """Sets what `get_cost_scale` returns."""
    global _cost_scale
    _cost_scale = cost_scale
