"""Plans, their files and replays, and failures."""

import json
import pickle
from html.parser import HTMLParser

import numpy as np
import pytest
import tampr


def test_a_plan_is_the_one_that_the_command_finds(shelf, root, command, tmp_path):
    assert command("plan", root / "scenes/shelf.toml", "--seed", 3, "--output", "plan.json").returncode == 0
    plan = tampr.Planner(seed=3).plan(shelf)
    assert plan == tampr.Plan.load(tmp_path / "plan.json") != tampr.Planner(seed=4).plan(shelf)
    for step, stored in zip(plan.steps, json.loads((tmp_path / "plan.json").read_text())["steps"], strict=True):
        assert step.path.dtype == np.float64 and step.path.tolist() == stored["path"]
        assert [step.attach, step.release, step.width] == [stored.get(key) for key in ("attach", "release", "width")]
        for key in ("positions", "velocities"):
            assert getattr(step.trajectory, key).tolist() == [point[key] for point in stored["trajectory"]]
        assert step.trajectory.times.tolist() == [point["time"] for point in stored["trajectory"]]
    assert command("export", "plan.json", "--period", 0.5, "--output", "plan.csv").returncode == 0
    plan.save_csv(tmp_path / "saved.csv", 0.5)
    assert plan.to_csv(0.5) == (tmp_path / "plan.csv").read_text() == (tmp_path / "saved.csv").read_text()


def test_an_invalid_plan_names_its_step(shelf):
    stored = json.loads(tampr.Planner().plan(shelf).to_json())
    stored["steps"][1]["path"][1][0] = 99.0
    with pytest.raises(tampr.Violation, match="step 2") as caught:
        shelf.check(tampr.Plan.from_json(json.dumps(stored)))
    assert caught.value.step == 1


def test_a_failure_has_its_causes_even_after_pickling(walled_in):
    with pytest.raises(tampr.NoPlan) as caught:
        tampr.Planner(time_limit=60).plan(walled_in)
    failure = pickle.loads(pickle.dumps(caught.value))
    assert failure.status == failure.report.status == "stuck" and str(failure) == failure.report.reason
    assert failure.report.causes[0].region == "dock"


def test_a_cost_of_ones_own_is_lowered(shelf):
    def length(step):
        return np.linalg.norm(np.diff(step.path, axis=0), axis=1).sum()

    switch, calls = tampr.Cancellation(), iter(range(300))

    def counted(step):
        if next(calls, None) is None:
            switch.cancel()
        return length(step)

    first = tampr.Planner().plan(shelf)
    improved = tampr.Planner(improve=600, cost=counted).plan(shelf, cancellation=switch)
    shelf.check(improved)
    assert sum(map(length, improved.steps)) < sum(map(length, first.steps))


def test_an_exception_in_a_callback_reaches_the_caller(shelf):
    def broken(_):
        raise LookupError("mine")

    with pytest.raises(LookupError, match="mine") as caught:
        tampr.Planner().plan(shelf, on_progress=broken)
    assert caught.traceback[-1].name == "broken"
    with pytest.raises(LookupError, match="mine"):
        tampr.Planner(improve=600, threads=2, cost=broken).plan(shelf)
    with pytest.raises(tampr.InputError, match="`cost` must be finite and not negative"):
        tampr.Planner(improve=600, cost=lambda _: -1).plan(shelf)


def test_a_pickled_plan_is_whole(shelf):
    planner = pickle.loads(pickle.dumps(tampr.Planner(seed=5)))
    plan = planner.plan(shelf)
    copy = pickle.loads(pickle.dumps(plan))
    assert copy == plan == tampr.Planner(seed=5).plan(copy.scene) and copy.stats == plan.stats
    for part in (plan.steps, plan.steps[0].trajectory):
        assert pickle.loads(pickle.dumps(part)) == part


def test_a_notebook_gets_the_page_in_one_frame():
    hostile = tampr.Body('"><script>alert(1)</script>&amp;', tampr.Sphere(0.1), [0, 2, 0.1])
    dock = tampr.Region("dock", [1, 1], [2, 0, 0])
    scene = tampr.Scene(tampr.Robot(builtin="mobile-base"), "(robot-in dock)", fixed=[hostile], regions=[dock])
    plan, tags, parser = tampr.Planner().plan(scene), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(plan._repr_html_())
    [(tag, attributes)] = tags
    assert tag == "iframe" and attributes["srcdoc"] == plan.replay().html and "(enter dock)" in attributes["srcdoc"]
    assert tampr.Plan.from_json(plan.to_json())._repr_html_() is None


def test_bad_arguments_are_named(shelf, tmp_path):
    with pytest.raises(ValueError, match="`time_limit`"):
        tampr.Planner(time_limit=float("nan"))
    with pytest.raises(FileNotFoundError, match="nowhere"):
        tampr.Planner().plan(shelf).save(tmp_path / "nowhere/plan.json")
