"""Any scene becomes a MuJoCo model, in which its plans work."""

import mujoco
import numpy as np
import pytest
import tampr
import tampr.mujoco
from tampr.acting import Executive, Simulation, Uncertainty
from tampr.mujoco import _servos


def load(root, name):
    return tampr.Scene.load(root / f"{name}.toml")


def test_every_scene_has_the_same_kinematics_and_stays_as_it_starts(root):
    random = np.random.default_rng(0)
    for file in sorted([*root.glob("scenes/*.toml"), *root.glob("tests/scenes/*.toml")]):
        scene = tampr.Scene.load(file)
        world = tampr.mujoco.World(scene, hide=False)
        model, data, start = world.model, world.data, world.data.xpos.copy()
        mujoco.mj_step(model, data, 300)
        assert np.abs(data.xpos - start).max() < 0.002, file

        config = scene.robot.start + random.uniform(-1, 1, len(scene.joints))
        config = np.clip(config, *np.transpose(scene.robot.limits))
        mujoco.mj_resetData(model, data)
        for joint, value in zip(scene.joints, config):
            data.joint(joint).qpos = value
        mujoco.mj_kinematics(model, data)
        hand = data.body(model.geom("tool0").bodyid[0])
        wanted = scene.robot.link_pose(hand.name.removeprefix("link:"), config)
        assert np.allclose([*hand.xmat, *hand.xpos], [*wanted[:3, :3].flat, *wanted[:3, 3]]), file


# These have a hitch, suction with a concave link, concave bodies, a fixture, a door that is a fact, a linkage, and
# several arms.
@pytest.mark.parametrize(
    "name",
    [
        "scenes/namo",
        "tests/scenes/gantry",
        "scenes/mug",
        "scenes/tending",
        "tests/scenes/airlock",
        "tests/scenes/pincer",
        "tests/scenes/team/relay",
        "tests/scenes/team/twin",
        "tests/scenes/team/spring",
    ],
)
def test_a_plan_reaches_its_goal(root, name):
    scene = load(root, name)
    assert tampr.mujoco.World(scene).outcome().unmet
    outcome = tampr.mujoco.execute(tampr.Planner().plan(scene))
    assert (outcome.unmet, outcome.bumps, outcome.missed) == ([], [], [])


def test_welding_fingers_keep_what_would_slip():
    ingot = tampr.Body("ingot", tampr.Box([0.04] * 3), [0.5, 0, 0.02], mass=3.0)
    tray = tampr.Region("tray", [0.1, 0.1], [0.5, 0.2, 0.1])
    plan = tampr.Planner().plan(
        tampr.Scene(tampr.Robot(builtin="arm"), "(in ingot tray)", movable=[ingot], regions=[tray])
    )
    assert tampr.mujoco.execute(plan, grip_force=5).missed == ["ingot"]
    assert tampr.mujoco.execute(plan, grip_force=5, weld=True)


def test_a_body_that_the_plan_did_not_know_of_is_bumped(root):
    text = (root / "tests/scenes/sheet.toml").read_text()
    plan = tampr.Planner(paths_only=True).plan(scene := tampr.Scene.parse(text))
    x, y, z = scene.robot.link_pose("hand", plan.steps[0].path[-1])[:3, 3]
    lamp = f'fixed = [{{ name = "world", sphere = {{ radius = 0.02 }}, position = [{x}, {y}, {z}] }}, '
    outcome = tampr.mujoco.execute(plan, tampr.Scene.parse(text.replace("fixed = [", lamp)))
    assert any(link.startswith("link:") and body == "world" for link, body in outcome.bumps)


def test_bodies_stay_in_mid_air_on_clouds_and_in_bins(root):
    grid = np.mgrid[0.3:0.7:0.004, 0.2:0.6:0.004, -0.006:-0.005].reshape(3, -1).T
    cube = tampr.Box([0.04] * 3)
    bin_ = tampr.Body("bin", tampr.Mesh.load(root / "scenes/bin.obj"), [0.5, -0.4, 0])
    movable = [tampr.Body("a<&", cube, [0.5, 0, 0.3]), tampr.Body("b", cube, [0.5, 0.4, 0.021])]
    movable.append(tampr.Body("c", cube, [0.5, -0.4, 0.035]))
    fixed = [tampr.Body("scan", tampr.PointCloud(grid)), bin_]
    world = tampr.mujoco.World(tampr.Scene(tampr.Robot(builtin="arm"), "(holding b)", fixed=fixed, movable=movable))
    mujoco.mj_step(world.model, world.data, 500)
    assert [world.pose(name)[2, 3] for name in ["a<&", "b"]] == pytest.approx([0.3, 0.021], abs=0.002)
    assert 0.02 < world.pose("c")[2, 3] < 0.036


@pytest.mark.parametrize("order", [2, 3])
def test_points_are_joined_as_the_planner_joins_them(shelf, order):
    trajectory = tampr.Planner().plan(shelf).steps[0].trajectory
    states = np.stack([trajectory.positions, trajectory.velocities, trajectory.accelerations][:order], axis=1)
    ticks = np.arange(0, trajectory.duration, 0.013)
    assert np.allclose(_servos.interpolate(trajectory.times, states, ticks), trajectory.sample(ticks), atol=1e-7)


@pytest.mark.parametrize("seed", [0, 3])
def test_it_can_be_an_executive_s_world(root, seed):
    scene = load(root, "scenes/hidden")
    world = tampr.mujoco.World(scene, seed=seed)
    episode = Executive(scene, seed=seed).run(world)
    assert episode.status == "done", episode.reason
    assert world.outcome()


def test_it_reports_on_the_gripper_that_took_the_last_step(root):
    scene = load(root, "tests/scenes/team/beam")
    world, steps = tampr.mujoco.World(scene), [turn.step for turn in Executive(scene).run(Simulation(scene)).turns]
    assert sum(bool(step.release) for step in steps) == 2
    for step in steps:
        world.execute(step)
        if step.attach or step.release:
            assert world.observe().is_holding == bool(step.attach)
    assert world.outcome()


def test_bad_arguments_are_refused(shelf):
    plan = tampr.Planner().plan(shelf)
    for call, message in [
        (lambda: tampr.mujoco.execute(tampr.Plan.from_json(plan.to_json())), "has no scene"),
        (lambda: tampr.mujoco.execute(plan, grip_force=-1), "positive number"),
        (lambda: tampr.mujoco.World(shelf).pose("nothing"), "no body `nothing`"),
    ]:
        with pytest.raises(tampr.InputError, match=message):
            call()


def test_a_noisy_world_blurs_poses_and_lets_grasps_slip(root):
    scene = load(root, "scenes/hidden")
    world = tampr.mujoco.NoisyWorld(scene, Uncertainty(position_noise=0.01, miss_rate=0.25))
    seen = np.array([it["oats"][:3, 3] for _ in range(400) if "oats" in (it := world.observe().detections)])
    assert 260 < len(seen) < 340
    assert np.allclose((seen - world.pose("oats")[:3, 3]).std(axis=0), 0.01, rtol=0.2)

    slippery = tampr.mujoco.NoisyWorld(scene, Uncertainty(grasp_failure_rate=0.999))
    turns = Executive(scene, step_limit=1).run(slippery).turns
    assert turns[0].news == [f"the grasp of {turns[0].step.attach} failed"]
    with pytest.raises(tampr.InputError, match="move_rate"):
        tampr.mujoco.NoisyWorld(scene, Uncertainty(move_rate=0.1))
