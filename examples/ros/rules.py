"""What `joint_trajectory_controller` asks of a goal, with its default parameters."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

# The machine epsilon of a float.
STILL = 2.0**-23


def seconds(time: dict[str, int]) -> float:
    return time["sec"] + 1e-9 * time["nanosec"]


def objection(trajectory: dict[str, Any], joints: Sequence[str], now: float = 0.0) -> str | None:
    """Why a controller of these joints rejects a `JointTrajectory`, if it does."""
    names, points = trajectory["joint_names"], trajectory["points"]
    if len(names) != len(joints) or not names or not set(names) <= set(joints):
        return "the joints are not the controller's"
    if not points:
        return "the trajectory is empty"
    if any(abs(velocity) > STILL for velocity in points[-1]["velocities"]):
        return "the last velocity is not zero"
    start, times = seconds(trajectory["header"]["stamp"]), [seconds(point["time_from_start"]) for point in points]
    if start and start + times[-1] < now:
        return "it ends in the past"
    if any(later <= earlier for earlier, later in pairwise(times)):
        return "the times do not rise"
    for point in points:
        rates = {len(point["velocities"]), len(point["accelerations"])}
        if len(point["positions"]) != len(names) or not rates <= {0, len(names)}:
            return "a point does not have a value for each joint"
        if len(point["effort"]):
            return "there is no interface for efforts"
    return None
