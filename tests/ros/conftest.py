"""Robots and commands for the tests, each test in a ROS domain of its own."""

import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
DOMAINS = itertools.count(1)
# Nothing here is timed. This only ends a test that hangs.
PATIENCE = 180


def pytest_sessionstart():
    links = json.loads(subprocess.run(["ip", "-json", "link", "show", "up"], capture_output=True, check=True).stdout)
    if [link["ifname"] for link in links if link] != ["lo"] or os.environ.get("FASTDDS_BUILTIN_TRANSPORTS") != "UDPv4":
        pytest.exit("These tests move any robot that they find. Start them with tests/ros/run.sh.")
    # A shell's background job starts with the signal ignored, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Cell:
    """A folder, and the programs that were started in it."""

    def __init__(self, folder):
        self.folder, self.processes, self.command = folder, [], ROOT / os.environ["TAMPR"]

    def start(self, *line, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        self.processes.append(
            subprocess.Popen([*map(str, line)], cwd=self.folder, text=True, start_new_session=True, **pipes)
        )
        return self.processes[-1]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def robot(self, scene, controllers, *options):
        """Starts a robot whose controllers have these joints. One with a single joint is a gripper's."""
        kinds = [("FollowJointTrajectory", "follow_joint_trajectory"), ("GripperCommand", "gripper_cmd")]
        table = {
            name: dict(zip(("type", "action_ns"), kinds[len(joints) == 1]), joints=joints)
            for name, joints in controllers.items()
        }
        text = yaml.safe_dump({"moveit_simple_controller_manager": {"controller_names": list(table), **table}})
        file = self.write(f"robot{len(self.processes)}.yaml", text)
        return self.start(
            sys.executable, ROOT / "examples/ros/robot.py", scene, file, "--speed", 50, "--verbose", *options
        )

    def ros(self, *arguments, **options):
        return self.start(self.command, "ros", *arguments, *["--wait", 60] * ("--wait" not in arguments), **options)

    @staticmethod
    def result(process):
        """The exit status, and all that was printed."""
        output = "".join(filter(None, process.communicate(timeout=PATIENCE)))
        return process.returncode, output

    def events(self, robot):
        """Ends a robot, and gives what it logged. The last entry says how things stand."""
        robot.terminate()
        _, output = self.result(robot)
        events = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        assert events and events[-1]["event"] == "ended", output
        return events


@pytest.fixture
def cell(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(next(DOMAINS)))
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    cell = Cell(tmp_path)
    yield cell
    for process in cell.processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
