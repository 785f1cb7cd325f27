"""Targets for the servos, as a robot's controllers work them out from their goals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import mujoco

    from tampr._types import Array

# Each item is one step of the simulation that is still to be taken.
Activity = Iterator[None]
Message = dict[str, Any]

# The time that fingers take from closed to open.
STROKE_SECONDS = 0.5
# They may take this much longer to come to rest, which is a speed below this many strokes in a second.
LAG_SECONDS, STILL = 3.0, 0.02
# Targets are worked out for this many steps at a time, so that a long motion takes little memory.
CHUNK = 2000


def follow(model: mujoco.MjModel, data: mujoco.MjData, joints: list[str], points: list[Message]) -> Activity:
    """Follows the points of a `JointTrajectory`, joined by quintics, or by cubics if they have no accelerations."""
    servos = np.array([model.actuator(joint).id for joint in joints])
    times = np.array([point["time_from_start"]["sec"] + 1e-9 * point["time_from_start"]["nanosec"] for point in points])
    fields = [key for key in ("positions", "velocities", "accelerations") if len(points[0][key])]
    states = np.array([[point[key] for key in fields] for point in points])
    if times[0] > 0:
        at_rest = np.zeros_like(states[:1])
        at_rest[0, 0] = data.ctrl[servos]
        times, states = np.append(0.0, times), np.concatenate([at_rest, states])
    # A target this far ahead makes a servo damp the error in velocity, and not the velocity itself.
    lead = model.actuator_biasprm[servos, 2] / model.actuator_biasprm[servos, 1]
    ticks = np.arange(0, times[-1], model.opt.timestep)
    for first in range(0, len(ticks), CHUNK):
        positions, velocities = interpolate(times, states, ticks[first : first + CHUNK])
        yield from play(data, servos, positions + lead * velocities)
    yield from play(data, servos, states[-1:, 0])


def interpolate(times: Array, states: Array, ticks: Array) -> tuple[Array, Array]:
    """Positions and velocities on the Hermite spline through `states`, which has each point's derivatives in rows."""
    piece = np.searchsorted(times, ticks, side="right") - 1
    span, order = np.diff(times)[piece], states.shape[1]

    def basis(share: Array, derivative: int) -> Array:
        monomials = np.polynomial.polynomial.polyder(np.eye(2 * order), derivative)
        return np.asarray(np.polynomial.polynomial.polyval(share, monomials).T, dtype=float)

    ends = np.array([basis(np.array(end), derivative) for end in (0.0, 1.0) for derivative in range(order)])
    scales = np.tile(span[:, None] ** np.arange(order), 2)[:, :, None]
    coefficients = np.linalg.inv(ends) @ (np.concatenate([states[piece], states[piece + 1]], axis=1) * scales)
    share = (ticks - times[piece]) / span
    positions, slopes = (np.einsum("tc,tcj->tj", basis(share, derivative), coefficients) for derivative in (0, 1))
    return positions, slopes / span[:, None]


def move_fingers(model: mujoco.MjModel, data: mujoco.MjData, joint: str, value: float) -> Activity:
    servo = model.actuator(joint)
    seconds = STROKE_SECONDS * abs(value - data.ctrl[servo.id]) / np.ptp(servo.ctrlrange)
    targets = np.linspace([data.ctrl[servo.id]], [value], 2 + steps_in(model, seconds))
    yield from play(data, np.array([servo.id]), targets)
    # Weak fingers lag behind their target.
    for _ in pause(model, LAG_SECONDS):
        if abs(data.actuator_velocity[servo.id]) < STILL * np.ptp(servo.ctrlrange):
            return
        yield


def pause(model: mujoco.MjModel, seconds: float) -> Activity:
    return (None for _ in range(steps_in(model, seconds)))


def steps_in(model: mujoco.MjModel, seconds: float) -> int:
    return round(float(seconds / model.opt.timestep))


def play(data: mujoco.MjData, servos: np.ndarray[Any, Any], targets: Array) -> Activity:
    controls = data.ctrl
    for target in targets:
        controls[servos] = target
        yield
