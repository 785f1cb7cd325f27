"""Scenes and files that several tests use."""

import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
import tampr


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises() -> None:
    """A shell's background job starts with the signal ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def shelf(root: Path) -> tampr.Scene:
    return tampr.Scene.load(root / "scenes/shelf.toml")


@pytest.fixture(scope="session")
def walled_in() -> tampr.Scene:
    """A goal that cannot be reached, though no proof from sizes says so."""
    walls = [tampr.Body(f"x{side}", tampr.Box([0.1, 3, 1]), [side, 0, 0.5]) for side in (-1, 1)]
    walls += [tampr.Body(f"y{side}", tampr.Box([3, 0.1, 1]), [0, side, 0.5]) for side in (-1, 1)]
    robot = tampr.Robot(builtin="mobile-base", base=[[-4, 4], [-4, 4]])
    return tampr.Scene(robot, "(robot-in dock)", fixed=walls, regions=[tampr.Region("dock", [1, 1], [3, 0, 0])])


@pytest.fixture
def command(tmp_path: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    """Runs the `tampr` command in the test's folder."""

    def run(*arguments: object) -> subprocess.CompletedProcess[str]:
        line = [sys.executable, "-m", "tampr", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run
