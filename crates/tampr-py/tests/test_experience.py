"""Experience, and its files."""

import pickle

import numpy as np
import pytest
import tampr


@pytest.fixture(scope="module")
def scenes():
    return [tampr.generate("shelf", 4, seed) for seed in range(3)]


def test_it_is_what_the_command_learns_and_uses(scenes, command, tmp_path):
    for index, scene in enumerate(scenes):
        (tmp_path / f"{index}.toml").write_text(scene.text)
    assert command("learn", "library", ".", "--improve", "0", "--output", "cell.json").returncode == 0
    assert tampr.collect_experience(scenes).to_json() == (tmp_path / "cell.json").read_text()

    assert command("plan", "0.toml", "--experience", "cell.json", "--output", "plan.json").returncode == 0
    planner = tampr.Planner(experience=tampr.Experience.load(tmp_path / "cell.json", scenes[0].robot))
    plan = pickle.loads(pickle.dumps(planner)).plan(scenes[0])
    assert plan == tampr.Plan.load(tmp_path / "plan.json") != tampr.Planner().plan(scenes[0])


def test_a_planner_sees_what_is_added_later(shelf):
    experience = tampr.Experience(shelf.robot)
    planner = tampr.Planner(experience=experience)
    first = planner.plan(shelf)
    experience.add(first)
    assert experience.grasps == sum(step.attach is not None for step in first.steps)
    assert planner.plan(shelf) != first


def test_practice_fills_the_experience_that_a_planner_has(scenes):
    experience = tampr.Experience(scenes[0].robot)
    practice, planner = tampr.Practice(experience, budget=2), tampr.Planner(experience=experience)
    assert practice.improve(planner) == 0
    for scene in scenes:
        practice.record(planner.plan(scene))
        assert practice.improve(tampr.Planner(improve=0.01)) >= 0
        assert 1 <= experience.moves <= 2
    scenes[0].check(planner.plan(scenes[0]))
    with pytest.raises(ValueError, match="no `scene`"):
        practice.record(tampr.Plan.from_json(planner.plan(scenes[0]).to_json()))


def test_practice_keeps_what_is_added_from_outside(scenes):
    experience = tampr.Experience(scenes[0].robot)
    practice = tampr.Practice(experience)
    experience.add(tampr.Planner().plan(scenes[0]))
    added = experience.moves
    practice.record(tampr.Planner().plan(scenes[1]))
    practice.improve(tampr.Planner())
    assert experience.moves > added > 0


def test_a_path_is_a_lesson():
    robot = tampr.Robot(builtin="arm").prepare()
    workspace = robot.among([tampr.Body("wall", tampr.Box([0.4, 0.02, 0.5]), [0.6, -0.2, 0.25])])
    goal = workspace.reach("tool", tampr.pose([0.5, -0.4, 0.2], [np.pi, 0, 0]))
    assert tampr.Experience.learn([(workspace, tampr.Planner().path(workspace, robot.start, [goal]))]).paths > 0


def test_unusable_lessons_and_robots_are_named(shelf, walled_in):
    with pytest.warns(match="scene 0 is left out"), pytest.raises(tampr.InputError, match="no solved problem"):
        tampr.collect_experience([walled_in])
    with pytest.raises(tampr.InputError, match="belongs to another robot"):
        tampr.Planner(experience=tampr.Experience(walled_in.robot)).plan(shelf)
    with pytest.raises(TypeError, match="a plan with a `scene`"):
        tampr.Experience.learn([tampr.Plan.from_json(tampr.Planner().plan(shelf).to_json())])
