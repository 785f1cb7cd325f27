"""A simulated ROS 2 robot: action servers with the rules of ros2_control's controllers, and MuJoCo behind them.

Ctrl-C ends it. It then says whether the scene's goal holds.
"""

import argparse
import json
import random
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import tampr
import tampr.mujoco
import yaml
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from rules import objection, seconds
from sensor_msgs.msg import JointState

# The joint states go out, and messages are taken in, this many seconds apart.
PERIOD = 0.02
# A stamp of zero has a meaning of its own, so the clock starts here.
EPOCH = 1000.0
PATH_TOLERANCE_VIOLATED = -4
# Fingers that end further from their goal than this share of their stroke have stalled.
GRIPPER_TOLERANCE = 0.02


@dataclass
class Job:
    handle: ServerGoalHandle
    start: float
    activity: Iterator[None]


class Controller:
    """One entry of a `moveit_controllers.yaml`. The joints of one robot among several have a `prefix` in MuJoCo."""

    def __init__(self, robot: "Robot", prefix: str, name: str, entry: dict[str, Any]) -> None:
        self.robot, self.world, self.prefix, self.joints = robot, robot.world, prefix, entry["joints"]
        self.name, self.is_gripper = f"{prefix}{name}/{entry['action_ns']}", entry["type"] == "GripperCommand"
        self.servos = [self.world.model.actuator(prefix + joint).id for joint in self.joints]
        self.job: Job | None = None
        self.has_strayed = False
        ActionServer(
            robot,
            GripperCommand if self.is_gripper else FollowJointTrajectory,
            self.name,
            self.conclude,
            goal_callback=self.consider,
            handle_accepted_callback=self.begin,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def consider(self, goal: Any) -> GoalResponse:
        why = None if self.is_gripper else objection(plain(goal.trajectory), self.joints, self.robot.now)
        if why := why or (self.job and "another goal is running"):
            self.robot.log(self.name, f"rejected: {why}")
        return GoalResponse.REJECT if why else GoalResponse.ACCEPT

    def begin(self, handle: ServerGoalHandle) -> None:
        start = self.robot.now
        if self.is_gripper:
            activity = self.world.move_fingers(self.prefix + self.joints[0], handle.request.command.position)
        else:
            trajectory = plain(handle.request.trajectory)
            start = max(start, seconds(trajectory["header"]["stamp"]))
            activity = self.world.follow([self.prefix + it for it in trajectory["joint_names"]], trajectory["points"])
        delay = range(round(self.robot.random.uniform(0, self.robot.options.lag) / self.world.model.opt.timestep))
        self.job, self.has_strayed = Job(handle, start, chain((None for _ in delay), activity)), False
        self.robot.log(self.name, "accepted", start=start)

    def step(self) -> bool:
        """Sets the servos for one step of the simulation, and says whether a goal is under way."""
        if self.job is None or self.robot.now < self.job.start:
            return False
        if next(self.job.activity, True):
            self.end()
        return True

    def watch(self) -> None:
        """Stops the joints where they are if their goal is cancelled, or if they have strayed from it."""
        model, data = self.world.model, self.world.data
        errors = data.actuator_force[self.servos] / model.actuator_gainprm[self.servos, 0]
        is_astray = not self.is_gripper and np.abs(errors).max() > self.robot.options.path_tolerance
        if self.job and (is_astray or self.job.handle.is_cancel_requested):
            data.ctrl[self.servos], self.has_strayed = data.actuator_length[self.servos], is_astray
            self.end()

    def end(self) -> None:
        job, self.job = self.job, None
        if job:
            job.handle.execute()

    def conclude(self, handle: ServerGoalHandle) -> Any:
        if self.is_gripper:
            position = float(self.world.data.actuator_length[self.servos[0]])
            stroke = float(np.ptp(self.world.model.actuator_ctrlrange[self.servos[0]]))
            # As ros2_control's does by default, it counts a stall as a failure.
            has_failed = abs(position - handle.request.command.position) > GRIPPER_TOLERANCE * stroke
            result = GripperCommand.Result(position=position, stalled=has_failed, reached_goal=not has_failed)
        else:
            has_failed = self.has_strayed
            result = FollowJointTrajectory.Result(error_code=PATH_TOLERANCE_VIOLATED if has_failed else 0)
        end = handle.canceled if handle.is_cancel_requested else handle.abort if has_failed else handle.succeed
        end()
        self.robot.log(self.name, end.__name__)
        return result


class Robot(Node):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__("simulated_robot")
        self.options, self.random = options, random.Random(0)
        self.world = tampr.mujoco.World(tampr.Scene.load(options.scene))
        table = yaml.safe_load(options.controllers.read_text())["moveit_simple_controller_manager"]
        prefixes = [f"{robot}/" for robot in options.robots] or [""]
        self.topics = {it: self.create_publisher(JointState, f"{it}joint_states", 10) for it in prefixes}
        self.controllers = [
            Controller(self, it, name, table[name]) for it in prefixes for name in table["controller_names"]
        ]

    @property
    def now(self) -> float:
        return EPOCH + self.world.data.time

    def log(self, controller: str, event: str, **details: object) -> None:
        if self.options.verbose:
            print(json.dumps({"controller": controller, "event": event, "time": self.now, **details}), flush=True)

    def cycle(self) -> None:
        """Simulates one period, or `speed` times that while the robot moves, and publishes the joints."""
        deadline, simulated = time.monotonic() + PERIOD, 0.0
        while simulated < PERIOD and time.monotonic() < deadline:
            is_moving = sum(controller.step() for controller in self.controllers)
            self.world.advance()
            simulated += self.world.model.opt.timestep / (self.options.speed if is_moving else 1)
        for controller in self.controllers:
            controller.watch()
        model, data = self.world.model, self.world.data
        for prefix, topic in self.topics.items():
            own = [name for name in (model.actuator(it).name for it in range(model.nu)) if name.startswith(prefix)]
            message = JointState(name=[name.removeprefix(prefix) for name in own])
            message.header.stamp = Time(seconds=self.now).to_msg()
            message.position = [float(data.joint(name).qpos[0]) for name in own]
            topic.publish(message)


def plain(message: Any) -> Any:
    """A message as dictionaries and lists."""
    if hasattr(message, "get_fields_and_field_types"):
        return {field: plain(getattr(message, field)) for field in message.get_fields_and_field_types()}
    return [plain(item) for item in message] if isinstance(message, list) else message


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="how things really are")
    parser.add_argument("controllers", type=Path, help="a moveit_controllers.yaml")
    parser.add_argument("--robots", nargs="+", default=[], help="the scene's robots, if it has several")
    parser.add_argument("--speed", type=float, default=1.0, help="how many times faster than life it may move")
    parser.add_argument("--lag", type=float, default=0.0, help="start each goal up to this many seconds late")
    parser.add_argument("--path-tolerance", type=float, default=0.05, help="abort when a joint strays this far")
    parser.add_argument("--verbose", action="store_true", help="print what comes of each goal, as JSON")
    options = parser.parse_args()

    signals = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    robot, executor = Robot(options), SingleThreadedExecutor()
    executor.add_node(robot)
    while not signals:
        deadline = time.monotonic() + PERIOD
        robot.cycle()
        executor.spin_once(0)
        while (remaining := deadline - time.monotonic()) > 0:
            executor.spin_once(remaining)

    outcome = robot.world.outcome()
    robot.log("", "ended", bumps=outcome.bumps, unmet=outcome.unmet)
    print("The goal holds." if outcome else f"These are false: {' '.join(outcome.unmet)}")
    return int(not outcome)


if __name__ == "__main__":
    sys.exit(main())
