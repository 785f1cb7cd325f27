import math
import pickle

import numpy as np
import pytest
import tampr


def two_arms():
    robots = [
        tampr.Robot(builtin="arm", name="left", position=(-0.6, 0, 0.002)),
        tampr.Robot(builtin="arm", name="right", position=(0.6, 0, 0.002), rpy=(0, 0, math.pi)),
    ]
    bar = tampr.Body("bar", tampr.Box((0.03, 0.25, 0.04)), position=(-0.9, 0.5, 0.02))
    tray = tampr.Region("tray", (0.35, 0.35), position=(0.9, -0.5, 0))
    return tampr.Scene(robots, "(in bar tray)", movable=[bar], regions=[tray])


def test_two_arms_hand_a_body_over():
    scene = pickle.loads(pickle.dumps(two_arms()))
    plan = tampr.Planner().plan(scene)
    scene.check(plan)
    assert [(step.gripper, step.attach) for step in plan.steps if step.attach] == [("left", "bar"), ("right", "bar")]
    take = next(own for own in plan.schedule if own.step.action == "(take bar)")
    assert take.joints[0] == "right/joint1" and take.step.path.shape[1] == 7 and "hands `bar`" in take.step.reason
    assert plan.schedule[take.waits[-1].step].step.action == "(offer bar)"


def test_a_late_arm_holds_the_other_up():
    scene = two_arms()
    plan = tampr.Planner().plan(scene)
    late = plan.delayed(np.eye(len(plan.schedule))[0] * 5)
    scene.check(late)
    assert late.duration == pytest.approx(plan.duration + 5, abs=0.01)
    assert plan.duration < plan.one_at_a_time().duration
    with pytest.raises(ValueError, match="2 delays"):
        plan.delayed([0, 0])
