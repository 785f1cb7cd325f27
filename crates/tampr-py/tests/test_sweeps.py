"""Sweeps give the same runs wherever they are made."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tampr
from dask.distributed import Client, LocalCluster, WorkerPlugin

OPTIONS = {"planners": ["default", "rsc"], "seeds": 3, "time_limit": 120}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    for seed in range(4):
        (folder / f"{seed}.toml").write_text(tampr.generate("shelf", 4, seed).text)
    return folder


@pytest.fixture(scope="module")
def alone(suite):
    runs = tampr.sweep(suite, **OPTIONS)
    assert len(runs) == 24 and {run.outcome for run in runs} == {"solved"}
    return runs


def untimed(runs):
    """A file of results keeps six decimals."""
    return [run._replace(seconds=0, length=round(run.length, 6), duration=round(run.duration, 6)) for run in runs]


def test_a_run_is_the_planners_own(suite, alone):
    plan = tampr.Planner(seed=2).plan(tampr.Scene.load(suite / "0.toml"))
    assert alone[2][:3] == ("default", "0.toml", 2) and alone[2].steps == len(plan.steps)
    assert alone[2].duration == pytest.approx(plan.duration)


def test_a_dask_cluster_agrees_even_when_it_loses_a_worker(suite, alone, tmp_path):
    class Crash(WorkerPlugin):
        """Ends the first worker that starts its third run, with that run and its results unsent."""

        def setup(self, worker):
            self.started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if self.started == 3:
                try:
                    Path(tmp_path, "crashed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        executor, workers = client.get_executor(), set(client.nthreads())
        scenes, planner = [tampr.Scene.load(file) for file in sorted(suite.iterdir())], tampr.Planner()
        assert list(executor.map(planner.plan, scenes)) == list(map(planner.plan, scenes))
        spread, here = (tampr.collect_experience(scenes, executor=it).to_json() for it in (executor, None))
        assert spread == here

        client.register_plugin(Crash())
        assert untimed(tampr.sweep(suite, executor=executor, **OPTIONS)) == untimed(alone)
        assert len(workers - set(client.nthreads())) == 1


def test_a_sweep_resumes_after_its_executor_fails(suite, alone, tmp_path):
    class Failing(ThreadPoolExecutor):
        def __init__(self, patience):
            super().__init__(max_workers=1)
            self.patience, self.calls = patience, 0

        def submit(self, function, /, *arguments):
            self.calls += 1
            return super().submit(function, *arguments) if self.calls <= self.patience else super().submit(divmod, 1, 0)

    with Failing(10) as executor, pytest.raises(ZeroDivisionError):
        tampr.sweep(suite, executor=executor, output=tmp_path / "runs.csv", **OPTIONS)
    with Failing(24) as executor:
        runs = tampr.sweep(suite, executor=executor, output=tmp_path / "runs.csv", **OPTIONS)
    assert executor.calls == 14 and untimed(runs) == untimed(alone)


def test_the_command_starts_its_trials_and_shares_the_file(suite, alone, command, tmp_path):
    done = command("bench", "scenes", suite, "--seeds", 1, "--time-limit", 120, "--output", "runs.csv")
    assert done.returncode == 0 and (tmp_path / "runs.csv").read_text().count(",solved,") == 4, done.stderr
    assert untimed(tampr.sweep(suite, output=tmp_path / "runs.csv", **OPTIONS)) == untimed(alone)


def test_bad_input_is_named(suite, tmp_path):
    with pytest.raises(tampr.InputError, match="no planner `best`"):
        tampr.sweep(suite, planners=["best"])
    (tmp_path / "bad.toml").write_text("goal = 1")
    assert [run.outcome for run in tampr.sweep(tmp_path, seeds=1)] == ["bad-scene"]
