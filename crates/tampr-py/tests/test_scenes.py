"""Scenes from files, code and generators."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import tampr
from tampr import Body, Box, Part, Region, Robot, Scene

ARM = Robot(builtin="arm")
BENCH = Body("bench", Box([2, 2, 0.04]), [0.2, 0, -0.02])
CAN = Body("can", tampr.Cylinder(0.03, 0.12), [0.5, 0, 0.06])


def check_same(scene, other):
    plans = [tampr.Planner(seed=1).plan(it) for it in (scene, other, pickle.loads(pickle.dumps(scene)))]
    assert plans[0].steps and plans[0] == plans[1] == plans[2]


def test_code_says_what_a_file_says(root):
    bracket = [Box([0.12, 0.03, 0.04]), Part(Box([0.03, 0.06, 0.04]), [0.045, 0.045, 0])]
    scene = Scene(
        ARM,
        "(and (in carton left-bin) (or (in ball left-bin) (in ball right-bin)) (not (in bracket mat)))",
        fixed=[BENCH, Body("divider", Box([0.4, 0.02, 0.25]), np.array([0.5, 0.28, 0.125]))],
        regions=[
            Region("mat", [0.3, 0.4], [0.55, 0, 0]),
            *(Region(f"{side}-bin", [0.2, 0.2], [0.4, y, 0]) for side, y in [("left", 0.45), ("right", -0.45)]),
        ],
        movable=[
            Body("carton", Box([0.06, 0.1, 0.12]), [0.5, 0.1, 0.06], [0, 0, 0.4]),
            Body("ball", tampr.Sphere(0.03), [0.62, -0.02, 0.03]),
            Body("bracket", bracket, [0.5, -0.13, 0.02]),
        ],
    )
    check_same(scene, Scene.load(root / "scenes/table.toml"))


def test_doors_poses_and_postures_in_code():
    robot = Robot(builtin="mobile-base", base=[[-1, 5], [-1, 1]], differential_drive=True)
    scene = Scene(
        robot,
        "(robot-at beyond)",
        fixed=[Body("door", Box([0.1, 4, 1]), [2, 0, 0.5], only_while="(not (open))")],
        poses={"button": tampr.pose([1, 0.5, 0.18])},
        postures={"beyond": {"base_x": 4.0}},
        domain="""(define (domain doors) (:predicates (open) (powered))
                    (:action press :precondition (and (powered) (tool-at button)) :effect (open)))""",
        facts=["(powered)"],
    )
    plan = tampr.Planner().plan(scene)
    assert "(press)" in [step.action for step in plan.steps]
    assert np.allclose(plan.steps[-1].path[-1][:2], [4, 0], atol=1e-3)


def test_a_urdf_of_ones_own_survives_a_change_of_folder(tmp_path, monkeypatch):
    (tmp_path / "arm.urdf").write_text(tampr.builtin_urdf("arm"))
    monkeypatch.chdir(tmp_path)
    prepared = ARM.prepare()
    robot = Robot(
        "arm.urdf",
        gripper=tampr.ParallelGripper("tool", "+z", "+y", 0.09),
        start=dict(zip(prepared.joints, prepared.start, strict=True)),
        locked={"left_finger_joint": 0.045},
    )
    own, built_in = (Scene(it, "(holding can)", fixed=[BENCH], movable=[CAN]) for it in (robot, ARM))
    monkeypatch.chdir(tmp_path.parent)
    check_same(own, built_in)


def test_a_pickle_outlives_changes_to_what_made_the_scene(root, shelf, tmp_path):
    position = np.array(CAN.position)
    movable = [replace(CAN, position=position)]
    scene = Scene(ARM, "(holding can)", fixed=[BENCH], movable=movable)
    position[1] = 0.2
    movable.clear()
    check_same(scene, Scene(ARM, "(holding can)", fixed=[BENCH], movable=[CAN]))

    file = tmp_path / "shelf.toml"
    file.write_text((root / "scenes/shelf.toml").read_text(), encoding="utf-8-sig", newline="\r\n")
    loaded, parsed = Scene.load(file), Scene.parse(file.read_text(encoding="utf-8"))
    file.unlink()
    check_same(loaded, shelf)
    check_same(parsed, shelf)


def test_a_listed_grasp_is_used():
    grasp = tampr.pose([0, 0, 0.04], [np.pi, 0, 0.3])
    scene = Scene(ARM, "(holding can)", fixed=[BENCH], movable=[replace(CAN, grasps=[grasp])])
    tool = scene.robot.link_pose("tool", tampr.Planner().plan(scene).steps[0].path[-1])
    assert np.allclose(tool, tampr.pose(CAN.position) @ grasp, atol=1e-3)


def test_generated_scenes_are_the_commands(command):
    assert tampr.generate("packing", 3, 9).text == command("generate", "packing", "--size", 3, "--seed", 9).stdout
    sizes = tampr.families()["shelf"].sizes
    with pytest.raises(tampr.InputError, match=f"{sizes[0]} to {sizes[-1]} items"):
        tampr.generate("shelf", sizes.stop)


def test_a_bad_file_gets_the_commands_message(command, tmp_path):
    file = tmp_path / "bad.toml"
    file.write_text('robot = { builtin = "arm" }\ngoal = "(holding can)"\n')
    with pytest.raises(tampr.InputError) as caught:
        Scene.load(file)
    error = pickle.loads(pickle.dumps(caught.value))
    assert command("plan", file).stderr == f"error: {error}\n"
    assert (error.file, error.line) == (file, 2) and "`can`" in error.message


@pytest.mark.parametrize(
    ("robot", "body", "message"),
    [
        (ARM, replace(CAN, position=[1, 2]), "in `can`, `position` is unusable"),
        (ARM, replace(CAN, position=[1, 2, np.nan]), "in `can`, `position` must be finite"),
        (ARM, replace(CAN, tags="food"), "in `can`, `tags` is unusable"),
        (ARM, replace(CAN, shape=Box([1, 1, -1])), "positive sizes"),
        (ARM, replace(CAN, shape=[0.1, 0.1, 0.1]), "expected a Box or"),
        (ARM, replace(CAN, grasps=[2 * np.eye(4)]), "a pose must be a finite rotation"),
        (ARM, "can", "expected a Body, but got str"),
        ("arm", CAN, "expected a Robot, but got str"),
        (Robot(), CAN, "either `urdf` or `builtin`"),
        (Robot(builtin="leg"), CAN, "no built-in robot `leg`"),
        (replace(ARM, start={"joint9": 0}), CAN, "no joint `joint9`"),
        (replace(ARM, gripper=tampr.ContactGripper("tool", "up")), CAN, "`approach` must be an axis"),
    ],
)
def test_a_bad_description_is_named(robot, body, message):
    with pytest.raises((tampr.InputError, TypeError), match=message):
        Scene(robot, "(holding can)", movable=[body])


def test_a_drawer_built_in_code_carries_its_region_and_names_the_kinds_of_its_faults():
    parts = [tampr.Box([0.25, 0.3, 0.01]), tampr.Part(tampr.Box([0.06, 0.02, 0.06]), position=[-0.15, 0.0, 0.03])]
    drawer = tampr.Body("drawer", parts, [0.75, 0.0, 0.2], joint=tampr.Slide([-1, 0, 0], [0.0, 0.2], start=0.2))
    contents = {
        "regions": [tampr.Region("inside", [0.2, 0.25], [0.0, 0.0, 0.005], frame="drawer")],
        "movable": [tampr.Body("die", tampr.Box([0.04] * 3), [0.3, 0.4, 0.02], mass=0.01)],
    }
    robot, goal = tampr.Robot(builtin="arm"), "(and (in die inside) (closed drawer))"
    scene = pickle.loads(pickle.dumps(tampr.Scene(robot, goal, jointed=[drawer], **contents)))
    plan = tampr.Planner().plan(scene)
    assert [step.kind for step in plan.steps] == ["pick", "place", "operate", "operate"]
    ends = [step.width / 2 if step.attach else 0.045 for step in plan.steps]
    assert [step.fingers for step in plan.steps] == pytest.approx(ends, abs=1e-4)

    with pytest.raises(tampr.Violation) as violation:
        tampr.Scene(robot, "(open drawer)", jointed=[drawer], **contents).check(plan)
    assert violation.value.kind == "goal"
    with pytest.raises(tampr.NoPlan) as failure:
        tampr.Planner().plan(
            tampr.Scene(robot, "(holding far)", movable=[tampr.Body("far", tampr.Sphere(0.02), [5, 0, 0])])
        )
    [cause] = failure.value.report.causes
    assert cause.kind == pickle.loads(pickle.dumps(cause)).kind == "out-of-reach" and len(cause) == 4
    with pytest.raises(tampr.InputError, match="belongs in `jointed`"):
        tampr.Scene(robot, "(and)", fixed=[drawer])
    with pytest.raises(tampr.InputError, match="needs a `joint`"):
        tampr.Scene(robot, "(and)", jointed=contents["movable"])
