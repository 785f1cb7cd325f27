"""Times the same calls from Python and from Rust, turn and turn about, and prints the least time of each."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tampr

ROOT = Path(__file__).parents[1]
ROUNDS = 300
# Short calls are repeated to fill this many seconds.
BATCH = 1e-3
DISCS = 8
DOMAIN = """(define (domain hanoi) (:predicates (clear ?x) (on ?x ?y) (fits ?x ?y))
  (:action move :parameters (?disc ?from ?to)
    :precondition (and (on ?disc ?from) (clear ?disc) (clear ?to) (fits ?disc ?to))
    :effect (and (on ?disc ?to) (clear ?from) (not (on ?disc ?from)) (not (clear ?to)))))"""


def hanoi() -> str:
    names = [*(f"d{index}" for index in range(DISCS)), "a", "b", "c"]
    fits = " ".join(f"(fits {names[index]} {below})" for index in range(DISCS) for below in names[index + 1 :])
    tower, bottom = " ".join(f"(on d{index} d{index + 1})" for index in range(DISCS - 1)), names[DISCS - 1]
    return f"""(define (problem tower) (:objects {" ".join(names)})
      (:init {fits} {tower} (on {bottom} a) (clear d0) (clear b) (clear c)) (:goal (and {tower} (on {bottom} c))))"""


def calls() -> dict[str, Callable[[], float]]:
    """The same as in `calls.rs`."""
    shelf, table, namo = (tampr.Scene.load(ROOT / f"scenes/{name}.toml") for name in ("shelf", "table", "namo"))
    file, plan, task = str(ROOT / "scenes/shelf.toml"), tampr.Planner().plan(shelf), tampr.pddl.Task(DOMAIN, hanoi())
    robot = tampr.Robot(builtin="arm").prepare()
    workspace = robot.among([tampr.Body("wall", tampr.Box([0.4, 0.02, 0.5]), [0.6, -0.2, 0.25])])
    start, target = robot.start, tampr.pose([0.5, -0.4, 0.2], [np.pi, 0, 0])
    goals = np.array([workspace.reach("tool", target)])
    configs = np.linspace(start, goals[0], 1000)
    return {
        "plan shelf": lambda: tampr.Planner().plan(shelf).duration,
        "plan table": lambda: tampr.Planner().plan(table).duration,
        "plan namo": lambda: tampr.Planner().plan(namo).duration,
        "load": lambda: len(tampr.Scene.load(file).joints),
        "check": lambda: shelf.check(plan) is None,  # type: ignore[func-returns-value]
        "pddl": lambda: task.solve().cost,
        "path": lambda: len(tampr.Planner().path(workspace, start, goals)),
        "are_clear": lambda: int(np.count_nonzero(workspace.are_clear(configs))),
        "reach": lambda: 0 if (config := workspace.reach("tool", target, start)) is None else len(config),
        "contact": lambda: workspace.contact(start) is None,
        "link_pose": lambda: len(robot.link_pose("tool", start)),
    }


def timed(call: Callable[[], float], repeats: int) -> float:
    began = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - began) / repeats


def main() -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "domain.pddl").write_text(DOMAIN)
        Path(folder, "problem.pddl").write_text(hanoi())
        line = ["cargo", "bench", "--quiet", "-p", "tampr-benches", "--bench", "calls"]
        environment, pipe = {**os.environ, "TAMPR_CALLS": folder}, subprocess.PIPE
        with subprocess.Popen(line, cwd=ROOT, env=environment, stdin=pipe, stdout=pipe, text=True) as rust:
            assert rust.stdin and rust.stdout
            for name, call in calls().items():
                repeats, times = 1 + int(BATCH / timed(call, 10)), []
                for _ in range(ROUNDS):
                    print(repeats, name, file=rust.stdin, flush=True)
                    seconds, result = map(float, rust.stdout.readline().split())
                    times.append((seconds, timed(call, repeats)))
                assert abs(result - call()) < 1e-6, f"{name} gives another result in Rust"
                in_rust, in_python = 1e6 * np.min(times, axis=0)
                print(f"{name:12}{in_rust:10.2f} µs in Rust{in_python:10.2f} µs in Python{in_python / in_rust:7.2f}")


if __name__ == "__main__":
    main()
