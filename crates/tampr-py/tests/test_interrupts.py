"""Each search here would run for ten minutes. A Python thread stops it, which it can only if the GIL is free."""

import signal
import threading
import time

import pytest
import tampr

LONG = 600


def endless_plan(scenes, **options):
    tampr.Planner(time_limit=LONG, persist=True, threads=2).plan(scenes["walled_in"], **options)


def endless_improvement(scenes, **options):
    return tampr.Planner(improve=LONG, threads=2).plan(scenes["shelf"], **options)


def endless_path(scenes, **options):
    workspace = scenes["walled_in"].robot.among([tampr.Body("wall", tampr.Box([0.1, 20, 1]), [1, 0, 0.5])])
    tampr.Planner(time_limit=LONG).path(workspace, [0, 0, 0], [[2, 0, 0]], **options)


def endless_pddl(_, **options):
    """Forty pigeons do not fit in thirty-nine holes."""
    domain = """(define (domain loft) (:types pigeon hole) (:predicates (home ?p) (full ?h))
      (:action land :parameters (?p - pigeon ?h - hole) :precondition (not (full ?h)) :effect (and (home ?p) (full ?h))))"""
    pigeons, holes = (" ".join(f"{kind}{index}" for index in range(count)) for kind, count in [("p", 40), ("h", 39)])
    problem = f"""(define (problem full) (:objects {pigeons} - pigeon {holes} - hole) (:init)
      (:goal (forall (?p - pigeon) (home ?p))))"""
    tampr.pddl.Task(domain, problem).solve(time_limit=LONG, **options)


@pytest.fixture
def scenes(shelf, walled_in):
    return {"shelf": shelf, "walled_in": walled_in}


@pytest.mark.parametrize("search", [endless_plan, endless_improvement, endless_path, endless_pddl])
def test_ctrl_c_stops_a_search(scenes, search):
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        search(scenes)
    assert time.monotonic() - began < LONG / 20


@pytest.mark.parametrize(
    ("search", "message"), [(endless_plan, "cancelled"), (endless_path, "stopped"), (endless_pddl, "cancelled")]
)
def test_another_thread_cancels_a_search(scenes, search, message):
    switch, began = tampr.Cancellation(), time.monotonic()
    threading.Timer(0.1, switch.cancel).start()
    with pytest.raises(tampr.Error, match=message):
        search(scenes, cancellation=switch)
    assert time.monotonic() - began < LONG / 20
