"""Plays a plan through the servos. Only friction holds a body, and nothing is ever teleported or welded."""

import re
from dataclasses import dataclass, field

import mujoco
import numpy as np
import tampr
import world

# Servos get a new target at 250 Hz.
STEPS_PER_TICK = 4
TICK = STEPS_PER_TICK * world.TIMESTEP
FINGER_SPEED = 0.1
# The fingers aim this far inside a body, so that they press with all their force.
SQUEEZE = 0.006
PAUSE = 0.2
# What counts as standing in a region: the limits of `tampr check`.
OVERHANG, HEIGHT, TILT = 0.001, 0.003, np.radians(1)


@dataclass
class Execution:
    """A simulation, and what went wrong in it."""

    model: mujoco.MjModel
    data: mujoco.MjData
    # Each pair of bodies that met although the plan did not mean them to.
    bumps: set[tuple[str, str]] = field(default_factory=set)
    # The furthest that a body was from where the plan had it when it was let go, in metres.
    slip: float = 0.0
    grasped: str | None = None

    @classmethod
    def start(cls, model: mujoco.MjModel, config: np.ndarray) -> "Execution":
        data = mujoco.MjData(model)
        data.qpos[: model.nu] = data.ctrl[:] = [*config, world.OPEN, world.OPEN]
        mujoco.mj_forward(model, data)
        return cls(model, data)

    def follow(self, plan: tampr.Plan, robot: tampr.PreparedRobot) -> None:
        for step in plan.steps:
            self.move(step.trajectory)
            tool = robot.link_pose("tool", step.path[-1])
            if step.attach and step.width:
                self.grasped, grasp = step.attach, np.linalg.inv(tool) @ self.pose(step.attach)
                self.set_fingers(step.width / 2 - SQUEEZE)
            if step.release:
                error = (tool @ grasp - self.pose(step.release))[:3, 3]
                self.slip = max(self.slip, float(np.linalg.norm(error)))
                self.set_fingers(world.OPEN)
                self.grasped = None
        self.hold(1.0)

    def move(self, trajectory: tampr.Trajectory) -> None:
        positions, velocities = trajectory.sample(np.arange(0, trajectory.duration + TICK, TICK))
        # A target this far ahead makes the servo damp the error in velocity, and not the velocity itself.
        for target in positions + velocities * world.DAMPING / world.STIFFNESS:
            self.data.ctrl[:-2] = target
            self.tick()
        self.hold(PAUSE)

    def set_fingers(self, target: float) -> None:
        start = self.data.ctrl[-1]
        for gap in np.linspace(start, target, 2 + int(abs(target - start) / FINGER_SPEED / TICK)):
            self.data.ctrl[-2:] = gap
            self.tick()
        self.hold(PAUSE)

    def hold(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK)):
            self.tick()

    def tick(self) -> None:
        mujoco.mj_step(self.model, self.data, STEPS_PER_TICK)
        contacts = self.data.contact
        bodies = self.model.geom_bodyid[contacts.geom]
        is_robot, is_loose = self.model.body_rootid[bodies] == 1, self.model.body_dofnum[bodies] == 6
        # A loose body may stand on a fixed one: the contact is then level, and below its middle.
        is_under = (is_loose & (self.data.xpos[bodies, 2] > contacts.pos[:, 2:])).any(axis=1)
        is_support = is_under & (np.abs(contacts.frame[:, 2]) > 0.99) & ~is_robot.any(axis=1) & ~is_loose.all(axis=1)
        for first, second in set(map(tuple, bodies[~is_support].tolist())):
            pair = self.model.body(first).name, self.model.body(second).name
            if not (self.grasped in pair and any(name.endswith("_finger") for name in pair)):
                self.bumps.add(pair)

    def pose(self, name: str) -> np.ndarray:
        body, pose = self.data.body(name), np.eye(4)
        pose[:3, :3], pose[:3, 3] = body.xmat.reshape(3, 3), body.xpos
        return pose

    def unmet_goals(self, scene: world.Table) -> list[str]:
        """The goal's `(in BODY REGION)` atoms that are false of the simulated bodies."""
        tables = {table["name"]: table for table in scene["movable"] + scene["region"]}
        atoms = re.finditer(r"\(in (\S+) ([^\s)]+)\)", scene["goal"])
        return [atom[0] for atom in atoms if not self.stands_in(tables[atom[1]], tables[atom[2]])]

    def toppled(self, scene: world.Table) -> list[str]:
        return [table["name"] for table in scene["movable"] if self.pose(table["name"])[2, 2] < np.cos(TILT)]

    def stands_in(self, body: world.Table, region: world.Table) -> bool:
        local = np.linalg.inv(world.pose_of(region)) @ self.pose(body["name"])
        if "box" in body:
            reach = np.abs(local[:3, :3]) @ body["box"] / 2
        else:
            reach = np.array([body["cylinder"]["radius"]] * 2 + [body["cylinder"]["length"] / 2])
        fits = np.all(np.abs(local[:2, 3]) + reach[:2] <= np.divide(region["size"], 2) + OVERHANG)
        return bool(fits and abs(local[2, 3] - reach[2]) <= HEIGHT and local[2, 2] >= np.cos(TILT))
