"""Turning, pushing and fixtures from Python, and the user's own samplers."""

import pickle

import numpy as np
import pytest
import tampr
from tampr import Body, Box, Region, Robot, Scene
from tampr.actions import Free, Grasp, Straight

DOMAIN = "(define (domain chores) (:predicates (done)) (:action wave :effect (done)))"


def table(goal, robot=None, domain=None, **keys):
    return Scene(
        robot or Robot(builtin="arm"),
        goal,
        fixed=[Body("bench", Box([2, 2, 0.04]), [0.2, 0, -0.02])],
        movable=[Body("cube", Box([0.06, 0.06, 0.06]), [0.5, -0.1, 0.03], **keys)],
        regions=[Region("top", [0.6, 1], [0.55, 0, 0]), Region("mark", [0.15, 0.15], [0.5, 0.2, 0])],
        domain=domain,
    )


def test_a_body_over_the_payload_is_pushed():
    scene = table("(in cube mark)", Robot(builtin="arm", payload=1), mass=2, pushable=True)
    plan = tampr.Planner().plan(scene)
    scene.check(plan)
    assert [step.push for step in plan.steps if step.push] == ["cube"]
    assert not any(step.attach for step in plan.steps)


def test_a_fixture_holds_a_body_in_the_air():
    def hung(held_by):
        return Scene(
            Robot(builtin="arm"),
            "(at peg hole)",
            fixed=[Body("board", Box([0.2, 0.2, 0.05]), [0.5, 0.2, 0.2])],
            movable=[Body("peg", tampr.Cylinder(0.015, 0.12), [0.5, -0.2, 0.06])],
            poses={"hole": tampr.pose([0.5, 0.2, 0.26])},
            approaches={"hole": tampr.Stroke(direction=[0, 0, -1])},
            held_by=held_by,
        )

    plan = tampr.Planner().plan(hung({"hole": ["board"]}))
    with pytest.raises(tampr.Violation, match="hits `board`"):
        hung({}).check(plan)


def test_samplers_give_the_grasp_and_the_placement():
    scene = table(
        "(in cube mark)",
        grasp_sampler=lambda numbers: tampr.pose([0, 0, 0.01], [np.pi, 0, np.pi * round(numbers[0])]),
        placement_sampler=lambda region, _: tampr.pose([0.02, 0.03, 0]) if region == "mark" else None,
    )
    ends = [scene.robot.link_pose("tool", step.path[-1])[:3, 3] for step in tampr.Planner().plan(scene).steps]
    np.testing.assert_allclose(ends, [[0.5, -0.1, 0.04], [0.52, 0.23, 0.04]], atol=1e-3)


def test_what_a_sampler_raises_comes_out_of_the_plan():
    scene = table("(in cube mark)", grasp_sampler=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tampr.Planner().plan(scene)
    with pytest.raises(ZeroDivisionError):
        tampr.Planner(actions={"wave": lambda _: 1 / 0}).plan(table("(done)", domain=DOMAIN))


def wave(now):
    return [Straight([now.tool @ tampr.pose([0, 0.1, 0]), now.tool])]


def test_an_action_moves_as_its_sampler_says_and_pickles():
    scene = table("(done)", domain=DOMAIN)
    plan = pickle.loads(pickle.dumps(tampr.Planner(actions={"wave": wave}))).plan(scene)
    scene.check(plan)
    points = np.array([scene.robot.link_pose("tool", config)[:3, 3] for config in plan.steps[0].path])
    assert np.linalg.norm(points - points[0], axis=1).max() == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ({"waev": wave}, ValueError, "waev"),
        ({"wave": lambda _: [Grasp("cub")]}, ValueError, "cub"),
        ({"wave": lambda now: [now.tool]}, TypeError, "Free"),
        ({"wave": lambda _: [Free([1, 2, 3])]}, ValueError, "4 by 4"),
        ({"wave": lambda now: now.pose("nothing")}, ValueError, "nothing"),
    ],
)
def test_a_mistake_is_named(actions, error, words):
    with pytest.raises(error, match=words):
        tampr.Planner(actions=actions).plan(table("(done)", domain=DOMAIN))


def test_a_bin_takes_more_bodies_than_its_floor_has_room_for():
    walls = [tampr.Part(Box([0.08, 0.01, 0.1]), [0, side, 0]) for side in (-0.035, 0.035)]
    walls += [tampr.Part(Box([0.01, 0.08, 0.1]), [side, 0, 0]) for side in (-0.035, 0.035)]
    scene = Scene(
        Robot(builtin="arm"),
        "(forall (?cube - body) (in ?cube bin))",
        fixed=[Body("bench", Box([2, 2, 0.04]), [0.2, 0, -0.02]), Body("walls", walls, [0.5, 0.2, 0.05])],
        movable=[Body(f"cube{it}", Box([0.04] * 3), [0.4 + 0.15 * it, -0.1, 0.02]) for it in range(2)],
        regions=[Region("bin", [0.06, 0.06], [0.5, 0.2, 0], drop=0.2)],
    )
    plan = tampr.Planner().plan(pickle.loads(pickle.dumps(scene)))
    scene.check(plan)
    after = scene.after(plan, len(plan.steps))
    assert sorted(after.pose(f"cube{it}")[2, 3] for it in range(2)) == pytest.approx([0.02, 0.06], abs=1e-3)
