"""What is exported is read back by other programs' readers, and by a controller's rules."""

import itertools
import json
import runpy
from collections import defaultdict

import mujoco
import numpy as np
import pytest
import tampr
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ARM = [f"joint{number}" for number in range(1, 8)]
BASE = ["base_x", "base_y", "base_yaw"]
CONTROLLERS = """
moveit_simple_controller_manager:
  controller_names: [spare, arm, hand, other]
  spare: {type: FollowJointTrajectory, joints: [joint1]}
  arm: {type: FollowJointTrajectory, action_ns: go, default: true, joints: [joint7, joint6, joint5, joint4, joint3, joint2, joint1]}
  hand: {type: GripperCommand, action_ns: "", max_effort: 20, joints: [left_finger_joint]}
  other: {type: JointGroupPosition}
"""


@pytest.fixture(scope="module")
def objection(root):
    return runpy.run_path(root / "examples/ros/rules.py")["objection"]


def plan_of(root, name, **options):
    return tampr.Planner(**options).plan(tampr.Scene.load(root / name))


def goals(program, kind):
    everything = (goal for command in program["commands"] for goal in command["goals"])
    return [(program["controllers"][it["controller"]], it["goal"][kind]) for it in everything if kind in it["goal"]]


@pytest.mark.parametrize(("name", "groups"), [("kitchen", [ARM]), ("fridge", [BASE, ARM]), ("namo", [BASE])])
@pytest.mark.parametrize("paths_only", [False, True])
def test_each_controller_accepts_its_goals(root, objection, name, groups, paths_only):
    plan = plan_of(root, f"scenes/{name}.toml", paths_only=paths_only)
    program = json.loads(plan.to_ros())
    assert [it["joints"] for it in program["controllers"] if it["type"] == "FollowJointTrajectory"] == groups
    at = dict(zip(plan.joints, plan.scene.robot.start))
    for controller, trajectory in goals(program, "trajectory"):
        assert objection(trajectory, controller["joints"]) is None
        assert trajectory["points"][0]["positions"] == pytest.approx([at[joint] for joint in controller["joints"]])
        at.update(zip(controller["joints"], trajectory["points"][-1]["positions"]))
    assert list(at.values()) == pytest.approx([step for step in plan.steps if len(step.path)][-1].path[-1])
    assert [it["after"] for it in program["commands"]] == [[], *([it] for it in range(len(program["commands"]) - 1))]
    own = [step.action for step in plan.steps if step.kind == "own" and not len(step.path)]
    assert [it["action"] for it in program["commands"] if not it["goals"]] == own


TWIN = [
    "base_controller",
    "torso_controller",
    *(f"{side}_{it}_controller" for it in ("arm", "gripper") for side in ("left", "right")),
]
PAIR = [f"{side}/{it}_controller" for it in ("arm", "gripper") for side in ("left", "right")]


@pytest.mark.parametrize(("name", "controllers"), [("relay", PAIR), ("beam", PAIR), ("tower", PAIR), ("twin", TWIN)])
def test_several_arms_keep_every_wait_of_their_schedule(root, objection, name, controllers):
    plan = plan_of(root, f"tests/scenes/team/{name}.toml")
    program, schedule = json.loads(plan.to_ros()), json.loads(plan.to_json())["schedule"]
    assert sorted(it["action"].rsplit("/", 1)[0] for it in program["controllers"]) == sorted(controllers)
    for controller, trajectory in goals(program, "trajectory"):
        assert objection(trajectory, controller["joints"]) is None
        assert not any("/" in joint for joint in controller["joints"])

    commands, earlier = program["commands"], []
    for command in commands:
        earlier.append(set(command["after"]).union(*(earlier[it] for it in command["after"])))
    # The commands come in the schedule's order, and each of these steps has some.
    numbers = list(dict.fromkeys(command["step"] for command in commands))
    assert [plan.steps[number - 1].action for number in numbers] == [step["action"] for step in schedule]
    own = [[index for index, it in enumerate(commands) if it["step"] == number] for number in numbers]
    assert any(step.get("waits") for step in schedule)
    for step, indices in zip(schedule, own):
        duration = step["trajectory"][-1]["time"] if step.get("trajectory") else 0
        for wait in step.get("waits", []):
            needed = own[wait["step"]][0 if "until" in wait else -1]
            is_only_motion = "trajectory" in commands[indices[-1]]["goals"][0]["goal"]
            if wait["before"] < duration or not is_only_motion:
                assert needed in earlier[indices[0 if wait["before"] < duration else -1]]
    for controller in range(len(controllers)):
        users = [
            index for index, it in enumerate(commands) if controller in (goal["controller"] for goal in it["goals"])
        ]
        assert all(first in earlier[second] for first, second in itertools.pairwise(users))
    assert name != "tower" or any(len(before) < index for index, before in enumerate(earlier))


def test_robots_are_known_by_their_plan_alone_but_arms_of_one_are_not(root):
    relay, twin = (plan_of(root, f"tests/scenes/team/{name}.toml") for name in ("relay", "twin"))
    with_scene, without = (json.loads(it.to_ros()) for it in (relay, tampr.Plan.from_json(relay.to_json())))
    assert goals(with_scene, "trajectory") == goals(without, "trajectory")
    with pytest.raises(tampr.InputError, match="give the scene"):
        tampr.Plan.from_json(twin.to_json()).to_ros()


def test_steps_that_flow_into_each_other_are_one_goal(objection):
    def step(*states):
        points = [{"time": time, "positions": [at], "velocities": [speed]} for time, (at, speed) in enumerate(states)]
        return {"action": "go", "path": [[at] for at, _ in states], "trajectory": points}

    def program(*steps):
        return json.loads(
            tampr.Plan.from_json(json.dumps({"status": "solved", "joints": ["a"], "steps": steps})).to_ros()
        )

    [(_, trajectory)] = goals(
        program(step((0, 0), (1, 1)), step((1, 1), (2, 5e-7)), step((2, 0), (2, 0))), "trajectory"
    )
    assert objection(trajectory, ["a"]) is None
    assert [(it["time_from_start"]["sec"], it["positions"]) for it in trajectory["points"]] == [
        (0, [0]),
        (1, [1]),
        (2, [2]),
    ]
    with pytest.raises(tampr.InputError, match="step 1 must end at rest"):
        program(step((0, 0), (1, 1)))


def test_a_robot_s_own_controllers_are_used(root, tmp_path, objection):
    text = (root / "scenes/table.toml").read_text()
    urdf = tmp_path / "arm.urdf"
    urdf.write_text(tampr.builtin_urdf("arm"))
    robot = """urdf = "arm.urdf"
gripper = { kind = "parallel", link = "tool", approach = "+z", closing = "+y", opening = 0.09 }
start = { joint1 = 0, joint2 = 0.1, joint4 = 1.6, joint5 = 0, joint6 = 1.3, joint7 = 0 }
locked = { left_finger_joint = 0.045, joint3 = 0.125 }"""
    plan = tampr.Planner().plan(tampr.Scene.parse(text.replace('builtin = "arm"', robot), tmp_path))
    (file := tmp_path / "controllers.yaml").write_text(CONTROLLERS)
    program = json.loads(plan.to_ros(file))
    assert [it["action"] for it in program["controllers"]] == ["arm/go", "hand"]
    for _, trajectory in goals(program, "trajectory"):
        assert objection(trajectory, ARM) is None
        assert {point["positions"][4] for point in trajectory["points"]} == {0.125}
    closing, opening = (goal for _, goal in goals(program, "command")[:2])
    assert closing == {"position": pytest.approx(plan.steps[0].fingers - 0.004), "max_effort": 20}
    assert opening["position"] == plan.steps[1].fingers

    file.write_text(
        CONTROLLERS.replace("GripperCommand", "FollowJointTrajectory").replace("[left_", "[right_finger_joint, left_")
    )
    controller, trajectory = goals(json.loads(plan.to_ros(file)), "trajectory")[1]
    assert objection(trajectory, controller["joints"]) is None
    assert trajectory["points"][0]["positions"] == [closing["position"]] * 2

    for old, new, message in [
        ("joint2, ", "", "none of the controllers .* `joint2`"),
        ("joint2, ", "joint2, elbow, ", "also has `elbow`, which the robot lacks"),
        ("[left_finger_joint]", "[thumb]", "the fingers' joint `left_finger_joint`"),
        ("  hand:", "  paw:", r"controllers.yaml:3.*`hand` is listed, but not described"),
        ("max_effort: 20", "max_effort: lots", r"controllers.yaml:6.*`hand` cannot be read"),
        ("controller_names", "names", "no list of `controller_names`"),
    ]:
        file.write_text(CONTROLLERS.replace(old, new))
        with pytest.raises(tampr.InputError, match=message):
            plan.to_ros(file)


def matrix(transform):
    pose, turn, rotation = np.eye(4), transform.rotation, np.empty(9)
    mujoco.mju_quat2Mat(rotation, np.array([turn.w, turn.x, turn.y, turn.z]))
    pose[:3, :3], pose[:3, 3] = rotation.reshape(3, 3), [getattr(transform.translation, axis) for axis in "xyz"]
    return pose


def test_a_recording_is_of_ros_s_own_messages(root, tmp_path):
    plan = plan_of(root, "scenes/fridge.toml")
    plan.save_mcap(tmp_path / "plan.mcap", 0.25)
    store, topics = get_typestore(Stores.ROS2_JAZZY), defaultdict(list)
    with (tmp_path / "plan.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        for schema in reader.get_summary().schemas.values():
            for name, (_, fields) in get_types_from_msg(schema.data.decode(), schema.name).items():
                assert fields == store.fielddefs[name][1]
        for schema, channel, message in reader.iter_messages():
            topics[channel.topic].append(store.deserialize_cdr(message.data, schema.name))
    assert [it.data for it in topics["/step"]] == [f"{n}. {it.action}" for n, it in enumerate(plan.steps, 1)]
    assert message.log_time == pytest.approx(1e9 * plan.duration)

    frames = {it.child_frame_id for it in topics["/tf"][0].transforms}
    assert {marker.header.frame_id for marker in topics["/scene"][0].markers} <= {"world", *frames}
    grasps, poses = [], {it.child_frame_id: matrix(it.transform) for it in topics["/tf"][0].transforms}
    poses["world"] = np.eye(4)
    assert len(topics["/tf"][1].transforms) == sum(not name.startswith("body/") for name in frames)
    for joints, message in zip(topics["/joint_states"], topics["/tf"][1:], strict=True):
        poses = dict(poses)
        for it in message.transforms:
            poses[it.child_frame_id] = poses[it.header.frame_id] @ matrix(it.transform)
        assert np.allclose(poses["tool"], plan.scene.robot.link_pose("tool", joints.position[: len(plan.joints)]))
        grasps.append((joints.header.stamp.sec + 1e-9 * joints.header.stamp.nanosec, poses))
    clock = 0.0
    for step in plan.steps:
        during = [poses for time, poses in grasps if clock <= time < clock + step.trajectory.duration - 1e-6]
        held = [np.linalg.inv(poses["tool"]) @ poses[f"body/{step.release}"] for poses in during if step.release]
        assert not held or np.ptp(held, axis=0).max() < 0.02
        clock += step.trajectory.duration


def test_the_command_writes_each_format(root, tmp_path, command):
    scene = root / "scenes/table.toml"
    command("plan", scene, "-o", "plan.json")
    assert mujoco.MjModel.from_xml_string(command("export", scene, "--format", "mjcf").stdout).nu == 8
    assert "takes a scene" in command("export", "plan.json", "--format", "mjcf").stderr
    for options, count in [([], 2), (["--scene", scene], 4)]:
        assert command("export", "plan.json", "--format", "mcap", "-o", "plan.mcap", *options).returncode == 0
        with (tmp_path / "plan.mcap").open("rb") as file:
            assert len(make_reader(file).get_summary().channels) == count
    wrong = command("export", "plan.json", "--format", "ros", "--scene", root / "scenes/namo.toml")
    assert wrong.returncode == 2 and "joints are not the scene's" in wrong.stderr
