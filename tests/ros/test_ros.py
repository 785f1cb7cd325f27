"""`tampr ros` against rclpy's action servers, with MuJoCo behind them."""

import itertools
import json
import os
import pty
import re
import shutil
import signal
import struct
import sys

import pytest
from conftest import ROOT

ARM = {"arm_controller": [f"joint{number}" for number in range(1, 8)], "gripper_controller": ["left_finger_joint"]}
BASE = {"base_controller": ["base_x", "base_y", "base_yaw"]}
TABLE = """
goal = "(in can tray)"
robot = { builtin = "arm" }
fixed = [{ name = "table", box = [0.7, 1.2, 0.04], position = [0.55, 0, -0.02] }]
region = [{ name = "tray", size = [0.15, 0.15], position = [0.5, 0.3, 0] }]
movable = [{ name = "can", cylinder = { radius = 0.03, length = 0.12 }, position = [0.5, -0.3, 0.06] }]
"""
TURNED = TABLE.replace('"arm" }', '"arm", start = { joint1 = -0.4 } }')
WITH_A_LOCKED_JOINT = (
    f'urdf = "{ROOT}/crates/tampr-scene/robots/arm.urdf", start = {{ joint1 = 0 }}, locked = {{ joint2 = 0.5 }}, '
    'gripper = { kind = "contact", link = "tool", approach = "+z" }'
)
MOBILE = TABLE.replace('"arm"', '"mobile-manipulator"').replace("[0.55, 0, -0.02]", "[1.55, 0, 0.68]")
MOBILE = MOBILE.replace("[0.5, 0.3, 0]", "[1.4, 0.3, 0.7]").replace("[0.5, -0.3, 0.06]", "[1.4, -0.3, 0.76]")


def with_fixed(scene, body):
    return scene.replace("fixed = [", f"fixed = [{body}, ")


def strangers(events):
    """What was bumped, other than a body by the fingers."""
    return [
        pair
        for pair in events[-1]["bumps"]
        if not (pair[0].endswith("_finger") and pair[1] not in ("table", "bench", "wall") and ":" not in pair[1])
    ]


def happenings(events):
    return [(event["controller"].split("_")[0], event["event"]) for event in events[:-1]]


def test_the_tutorial(cell):
    shutil.copytree(ROOT / "examples/ros", cell.folder / "examples/ros")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/getting-started/tutorial.md").read_text(), re.DOTALL)
    script = "".join(block for block in blocks if not re.search(r"^(cargo|pip) ", block, re.MULTILINE))
    path = os.pathsep.join([str(cell.command.parent), os.path.dirname(sys.executable), os.environ["PATH"]])
    status, output = cell.result(cell.start("bash", "-ec", script, env={**os.environ, "PATH": path}))
    assert status == 0 and "Done." in output and "The goal holds." in output, output


def test_a_base_and_an_arm_start_together(cell):
    robot = cell.robot(scene := cell.write("scene.toml", MOBILE), BASE | ARM)
    status, output = cell.result(cell.ros(scene))
    events = cell.events(robot)
    assert status == 0 and not events[-1]["unmet"] and not strangers(events), output
    first = [event for event in events if event["event"] == "accepted"][:2]
    assert {event["controller"].split("_")[0] for event in first} == {"base", "arm"}
    assert first[0]["start"] == first[1]["start"]


def test_two_robots_work_at_once_and_stay_apart_when_they_run_late(cell):
    scene = ROOT / "tests/scenes/team/tower.toml"
    robot = cell.robot(scene, ARM, "--robots", "left", "right", "--lag", 3)
    status, output = cell.result(cell.ros(scene))
    events = cell.events(robot)
    assert status == 0 and not events[-1]["unmet"] and not strangers(events), output
    assert max(itertools.accumulate(1 if event["event"] == "accepted" else -1 for event in events[:-1])) == 2


def test_it_plans_from_where_the_robot_is_and_runs_no_plan_from_elsewhere(cell):
    robot, scene = cell.robot(cell.write("world.toml", TURNED), ARM), cell.write("scene.toml", TABLE)
    assert cell.result(cell.start(cell.command, "plan", scene, "-o", "stale.json"))[0] == 0
    status, output = cell.result(cell.ros(scene, "--plan", "stale.json"))
    assert status == 1 and "not where the plan starts: `joint1` is at -0.4000, and not at 0.0000" in output

    status, output = cell.result(cell.ros(scene, "--dry-run", "-o", "fresh.json"))
    assert status == 0 and "Nothing was moved" in output
    keyboard, terminal = pty.openpty()
    for answer, wanted in [(b"\n", 1), (b"y\n", 0)]:
        os.write(keyboard, answer)
        status, output = cell.result(cell.ros(scene, "--plan", "fresh.json", stdin=terminal))
        assert status == wanted and "Move the robot?" in output, output
    events = cell.events(robot)
    assert not events[-1]["unmet"] and happenings(events).count(("arm", "accepted")) == 2


def test_a_rejected_goal_cancels_the_one_that_goes_with_it(cell):
    controllers = BASE | ARM | {"arm_controller": ARM["arm_controller"][:6]}
    robot = cell.robot(scene := cell.write("scene.toml", MOBILE), controllers, "--speed", 1)
    status, output = cell.result(cell.ros(scene))
    assert status == 1 and "in step 1, (pick can): `/arm_controller/follow_joint_trajectory` rejected" in output
    assert ("base", "canceled") in happenings(cell.events(robot))


@pytest.mark.parametrize(
    ("tolerance", "message"),
    [(0.02, "aborted its goal: the path tolerance was violated"), ("inf", "the robot is not where the motion ends")],
)
def test_it_stops_when_the_arm_is_blocked(cell, tolerance, message):
    crate = '{ name = "crate", box = [0.3, 0.3, 0.1], position = [0.5, -0.3, 0.2] }'
    robot = cell.robot(cell.write("world.toml", with_fixed(TABLE, crate)), ARM, "--path-tolerance", tolerance)
    status, output = cell.result(cell.ros(cell.write("scene.toml", TABLE)))
    assert status == 1 and message in output, output
    assert ("gripper", "accepted") not in happenings(cell.events(robot))


def test_ctrl_c_cancels_the_goal(cell):
    robot = cell.robot(
        scene := cell.write("scene.toml", TABLE.replace('"arm"', '"arm", speed = 0.01')), ARM, "--speed", 1
    )
    command = cell.ros(scene)
    assert "accepted" in robot.stdout.readline()
    command.send_signal(signal.SIGINT)
    status, output = cell.result(command)
    assert status == 1 and output.endswith("stopped: interrupted\n"), output
    assert happenings(cell.events(robot)) == [("arm", "canceled")]


def test_it_says_what_is_missing(cell):
    scene = cell.write("scene.toml", TABLE)
    status, output = cell.result(cell.ros(scene, "--wait", 0.2, "--namespace", "cell"))
    assert status == 1 and "nothing came on `/cell/joint_states` within 0.2 s" in output
    assert "not a name that ROS allows" in cell.result(cell.ros(scene, "--namespace", "my cell"))[1]

    robot = cell.robot(scene, {"arm_controller": ARM["arm_controller"]}, "--speed", 1)
    # This also waits for the robot to be up.
    locked = TABLE.replace('builtin = "arm"', WITH_A_LOCKED_JOINT)
    status, output = cell.result(cell.ros(cell.write("locked.toml", locked)))
    assert status == 1 and "but the scene keeps it at 0.5" in output, output
    commands = [cell.ros(it, "--wait", 10) for it in (scene, cell.write("mobile.toml", MOBILE))]
    for command, message in zip(
        commands, ["answered at `/gripper_controller/gripper_cmd`", "no position for `base_x`"]
    ):
        status, output = cell.result(command)
        assert status == 1 and message in output, output
    assert not happenings(cell.events(robot))


def test_own_actions_go_to_a_program(cell):
    domain = "(define (domain d) (:predicates (rung)) (:action ring :parameters () :precondition (and) :effect (rung)))"
    scene = cell.write("scene.toml", TABLE.replace('"(in can tray)"', f'"(rung)"\ndomain = "{domain}"'))
    cell.robot(scene, ARM)
    commands = [cell.ros(scene, *options) for options in ([], ["--own-actions", "false"], ["--own-actions", "touch"])]
    unhandled, failed, done = map(cell.result, commands)
    assert unhandled[0] == 2 and "give `--own-actions PROGRAM`" in unhandled[1], unhandled
    assert failed[0] == 1 and "in step 1, (ring): false failed" in failed[1]
    assert done[0] == 0 and (cell.folder / "ring").exists()


def octree(cells, is_binary):
    """The bytes of an OctoMap with these occupied cells."""

    def node(keys, depth):
        octant = lambda key: sum((key[axis] >> (15 - depth) & 1) << axis for axis in range(3))
        children = [[key for key in keys if octant(key) == index] for index in range(8)] if depth < 16 else []
        if is_binary:
            bits = sum((2 if depth == 15 else 3) << 2 * index for index, child in enumerate(children) if child)
            return struct.pack("<H", bits) + b"".join(node(it, depth + 1) for it in children if it and depth < 15)
        bits = sum(1 << index for index, child in enumerate(children) if child)
        return struct.pack("<fB", 2.0, bits) + b"".join(node(it, depth + 1) for it in children if it)

    data = node([[index + 2**15 for index in cell] for cell in cells], 0)
    return {"tree_data": struct.unpack(f"{len(data)}b", data), "tree_is_binary": is_binary, "tree_id": "OcTree"}


def moveit(cell, objects, **fields):
    return cell.start(
        sys.executable,
        ROOT / "tests/ros/moveit.py",
        cell.write("moveit.json", json.dumps({"objects": objects, **fields})),
    )


# Each is a wall between the can and the tray, 0.3 m long, 0.04 m thick and 0.4 m tall.
WALL_CELLS = [(x, y, z) for x in range(18, 33) for y in (-1, 0) for z in range(20)]
CORNERS = [[x, y, z] for x in (0.36, 0.66) for y in (-0.02, 0.02) for z in (0, 0.4)]
FACES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
TURNED_BOX = {"primitive": [1, 0.04, 0.3, 0.4], "position": [0.51, 0, 0], "offset": [0, 0, 0.2]}
WALLS = {
    "box": ([{"id": "wall", "frame": "pedestal", "xyzw": [0, 0, 0.5**0.5, 0.5**0.5], **TURNED_BOX}], {}),
    "mesh": (
        [{"id": "wall", "vertices": CORNERS, "triangles": [t for a, b, c, d in FACES for t in ([a, b, c], [a, c, d])]}],
        {},
    ),
    "binary octomap": ([], {"tree_resolution": 0.02, **octree(WALL_CELLS, True)}),
    "full octomap": ([], {"tree_resolution": 0.02, **octree(WALL_CELLS, False)}),
}


@pytest.mark.parametrize("kind", WALLS)
def test_moveit_gives_the_surroundings(cell, kind):
    start = ('"arm" }', '"arm", start = { joint1 = -1.2 } }')
    wall = '{ name = "wall", box = [0.3, 0.04, 0.4], position = [0.51, 0, 0.2] }'
    world = cell.write("world.toml", with_fixed(TABLE, wall).replace("0.5, -0.3", "0.6, -0.35").replace(*start))
    robot, scene = cell.robot(world, ARM), cell.write("scene.toml", TABLE)
    can = {"id": "can", "primitive": [3, 0.12, 0.03], "offset": [0.6, -0.35, 0.06]}
    objects, fields = WALLS[kind]
    moveit(cell, [can, {"id": "ceiling", "plane": [0, 0, -2, 2.4]}, *objects], **fields)
    status, output = cell.result(cell.ros(scene, "--planning-scene", *["/planning_scene"] * (kind == "mesh")))
    events = cell.events(robot)
    assert status == 0 and not events[-1]["unmet"] and not strangers(events), output


@pytest.mark.parametrize(
    ("objects", "fields", "message"),
    [
        ([{"id": "a", "primitive": [2, 0.1], "frame": "camera"}], {}, "the object `a`: its frame `camera`"),
        ([{"id": "a", "plane": [0, 0, 1, -0.4]}], {}, "with MoveIt's planning scene, .*`a`"),
        ([], {"tree_data": [0, -64] * 20, "tree_is_binary": True}, "the octomap: its tree is too deep"),
    ],
)
def test_a_planning_scene_that_makes_no_sense_moves_nothing(cell, objects, fields, message):
    robot = cell.robot(scene := cell.write("scene.toml", TABLE), ARM)
    moveit(cell, objects, **fields)
    status, output = cell.result(cell.ros(scene, "--planning-scene"))
    assert status == 1 and re.search(message, output), output
    assert not happenings(cell.events(robot))
