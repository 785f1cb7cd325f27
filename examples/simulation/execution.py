"""Plays a plan through the servos, open loop. Only contact moves a body, and nothing is ever teleported or welded."""

from dataclasses import dataclass, field

import mujoco
import numpy as np
import tampr
import world

FINGER_SPEED = 0.1
# The fingers aim this far inside a body, so that they press with all their force.
SQUEEZE = 0.006
# The robot waits this long before and after its fingers move, and the bodies get longer to settle at the end.
PAUSE, SETTLING = 0.2, 1.0
# Looking for bumps costs more than a step does, so it is done only this many steps apart.
STEPS_PER_LOOK = 10


@dataclass
class Execution:
    """A simulation, and what went wrong in it."""

    model: mujoco.MjModel
    data: mujoco.MjData
    # Each pair of bodies that met although the plan did not mean them to.
    bumps: set[tuple[str, str]] = field(default_factory=set)
    # The furthest that a body was from where the plan had it as a grasp or a push ended, in metres and in degrees.
    slip: float = 0.0
    twist: float = 0.0
    # The body that the fingers may touch, and its pose in the frame that the plan gave the tool as they met it.
    handled: str | None = None
    grasp: np.ndarray = field(default_factory=lambda: np.eye(4))

    @classmethod
    def start(cls, model: mujoco.MjModel, config: np.ndarray) -> "Execution":
        data = mujoco.MjData(model)
        data.qpos[: model.nu] = data.ctrl[:] = [*config, world.OPEN, world.OPEN]
        for joint in np.flatnonzero(model.jnt_user[:, 0]):
            data.qpos[model.jnt_qposadr[joint]] = model.jnt_user[joint, 0]
        mujoco.mj_forward(model, data)
        return cls(model, data)

    def follow(self, plan: tampr.Plan, robot: tampr.PreparedRobot) -> None:
        for step, following in zip(plan.steps, [*plan.steps[1:], None]):
            if step.push:
                self.meet(step.push, robot.link_pose("tool", step.path[0]))
            self.move(step.trajectory, following.push if following else None)
            if step.fingers is not None:
                self.hold(PAUSE)
            if step.attach:
                self.meet(step.attach, robot.link_pose("tool", step.path[-1]))
            if body := step.release or step.push:
                self.measure_slip(body, robot.link_pose("tool", step.path[-1]))
            if step.fingers is not None:
                self.set_fingers(step.fingers - (SQUEEZE if step.attach else 0))
            if step.release:
                self.handled = None
        self.hold(SETTLING)

    def meet(self, body: str, tool: np.ndarray) -> None:
        self.handled, self.grasp = body, np.linalg.inv(tool) @ world.pose_in(self.data, body)

    def measure_slip(self, body: str, tool: np.ndarray) -> None:
        distance, angle = world.separation(tool @ self.grasp, world.pose_in(self.data, body))
        self.slip, self.twist = max(self.slip, distance), max(self.twist, float(np.degrees(angle)))

    def move(self, trajectory: tampr.Trajectory, approached: str | None) -> None:
        if trajectory.duration > 0:
            positions, velocities = trajectory.sample(
                np.arange(0, trajectory.duration + world.TIMESTEP, world.TIMESTEP)
            )
            fingers = np.tile(self.data.ctrl[-2:], (len(positions), 1))
            # A target this far ahead makes the servo damp the error in velocity, and not the velocity itself.
            self.play(np.hstack([positions + velocities * world.LEAD, fingers]), approached)

    def set_fingers(self, value: float) -> None:
        target = np.append(self.data.ctrl[:-2], [value, value])
        seconds = abs(value - self.data.ctrl[-1]) / FINGER_SPEED
        self.play(np.linspace(self.data.ctrl, target, 2 + int(seconds / world.TIMESTEP)))
        self.hold(PAUSE)

    def hold(self, seconds: float) -> None:
        self.play(np.tile(self.data.ctrl, (round(seconds / world.TIMESTEP), 1)))

    def play(self, targets: np.ndarray, approached: str | None = None) -> None:
        """Takes one step for each row of targets. The fingers may touch a body that is `approached` for a push."""
        model, data, controls = self.model, self.data, self.data.ctrl
        for index, target in enumerate(targets):
            controls[:] = target
            mujoco.mj_step(model, data)
            if index % STEPS_PER_LOOK == 0:
                self.note_bumps({self.handled, approached})

    def note_bumps(self, touchable: set[str | None]) -> None:
        contacts = self.data.contact
        bodies = self.model.geom_bodyid[contacts.geom]
        is_robot, is_loose = self.model.body_rootid[bodies] == 1, self.model.body_dofnum[bodies] == 6
        # A loose body may stand on another body: the contact is then level, and below its middle.
        is_under = (is_loose & (self.data.xpos[bodies, 2] > contacts.pos[:, 2:])).any(axis=1)
        is_support = is_under & (np.abs(contacts.frame[:, 2]) > 0.99) & ~is_robot.any(axis=1)
        for first, second in set(map(tuple, bodies[~is_support].tolist())):
            pair = self.model.body(first).name, self.model.body(second).name
            if not (touchable.intersection(pair) and any(name.endswith("_finger") for name in pair)):
                self.bumps.add(pair)
