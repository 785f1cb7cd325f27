"""Times each job from Rust, from Python and through the command, on a scene and on one that is ten times as large.

python benches/growth.py [FAMILY …]

TAMPR names the command, if it is not `tampr`. The command's times are of the whole process, which loads its files.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tampr

ROOT = Path(__file__).parents[1]
COMMAND = os.environ.get("TAMPR", "tampr")
# Each family with its smaller size. The seed is one that nothing was tuned on.
SIZES = {"cabinets": 4, "crew": 12, "stocking": 10, "mobile": 8, "buttons": 1, "shelf": 4}
SEED, PERIOD = 9100, 0.01
# A job is repeated until it has taken this many seconds in all, or this many times. The least time counts.
ENOUGH, MOST_REPEATS = 0.3, 5

Job = Callable[[], object]


def command(*arguments: str | Path) -> None:
    subprocess.run([COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)


def jobs(file: Path, output: Path) -> dict[str, tuple[Job, Job | None]]:
    """Each job of `growth.rs`, from Python and through the command."""
    scene, planner, saved = tampr.Scene.load(file), tampr.Planner(time_limit=60), file.with_suffix(".json")
    plan = planner.plan(scene)
    plan.save(saved)

    def export(name: str, source: Path = saved) -> Job:
        return partial(command, "export", source, "--scene", file, "--format", name, "-o", output)

    return {
        "load": (partial(tampr.Scene.load, file), None),
        "plan": (partial(planner.plan, scene), partial(command, "plan", file, "--threads", "1", "--time-limit", "60")),
        "check": (partial(scene.check, plan), partial(command, "check", file, saved)),
        "json": (lambda: tampr.Plan.from_json(plan.to_json()), None),
        "csv": (partial(plan.save_csv, output, PERIOD), export("csv")),
        "ros": (plan.to_ros, export("ros")),
        "mcap": (partial(plan.save_mcap, output, PERIOD), export("mcap")),
        "mjcf": (scene.to_mjcf, export("mjcf", file)),
        "page": (lambda: plan.replay().html, partial(command, "view", file, saved, "-o", output)),
        "replan": (lambda: planner.replan(scene.after(plan, 0)), None),
        "library": (lambda: tampr.Experience(scene.robot).add(plan), None),
    }


def least(measure: Callable[[], float]) -> float:
    times = [measure()]
    while sum(times) < ENOUGH and len(times) < MOST_REPEATS:
        times.append(measure())
    return min(times)


def timed(job: Job) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def ask(rust: subprocess.Popen[str], name: str, file: Path) -> float:
    assert rust.stdin and rust.stdout
    print(name, file, file=rust.stdin, flush=True)
    return float(rust.stdout.readline())


def main() -> None:
    line = ["cargo", "bench", "--quiet", "-p", "tampr-benches", "--bench", "growth"]
    with TemporaryDirectory() as folder:
        output, pipe = Path(folder, "output"), subprocess.PIPE
        environment = {**os.environ, "TAMPR_GROWTH": str(output)}
        with subprocess.Popen(line, cwd=ROOT, env=environment, stdin=pipe, stdout=pipe, text=True) as rust:
            print(f"{'ms':24}{'Rust':>10}{'Python':>10}{'command':>10}")
            for family in sys.argv[1:] or SIZES:
                for size in (SIZES[family], 10 * SIZES[family]):
                    file = Path(folder, f"{family}{size}.toml")
                    command("generate", family, "--size", str(size), "--seed", str(SEED), "-o", file)
                    for name, others in jobs(file, output).items():
                        times = [least(partial(ask, rust, name, file))]
                        times += [least(partial(timed, job)) for job in others if job]
                        print(f"{f'{family} {size} {name}':24}", *(f"{1e3 * it:10.1f}" for it in times), sep="")


if __name__ == "__main__":
    main()
