"""A plan works in MuJoCo, and the example can tell when it does not."""

import importlib

import pytest


@pytest.fixture
def example(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/simulation")
    monkeypatch.setattr("sys.argv", ["shelf.py", "--scenes", "1", "--size", "1"])
    return importlib.import_module("shelf")


def test_the_goal_holds_at_the_end(example, capsys):
    assert example.main() == 0
    assert "in 1 of 1; in 1, nothing else" in capsys.readouterr().out


def test_weak_fingers_fail(example, capsys, monkeypatch):
    monkeypatch.setattr(example.world, "GRIP_FORCE", 1.0)
    assert example.main() == 1
    assert "(in shelf1-target tray) is false" in capsys.readouterr().out
