"""Simulators and policies that are written in Python."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
import tampr
from tampr.operators import Learner, PddlSimulator, Skills, Turn

ROOT = Path(__file__).parents[3]
BLOCKS = ROOT / "crates/tampr-operators/domains/blocks"
VOCABULARY = """(define (domain jars) (:predicates (shut ?j) (full ?j))
  (:action unscrew :parameters (?j)) (:action pour :parameters (?j)))"""


class Jars:
    """A shut jar cannot be filled. A lid comes off at the last of several turns."""

    def __init__(self, count: int, turns: int = 1) -> None:
        self.names = [f"Jar{number}" for number in range(count)]
        self.turns = turns
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.lids = dict.fromkeys(self.names, self.turns)
        self.full: set[str] = set()

    def objects(self) -> dict[str, str]:
        return dict.fromkeys(self.names, "object")

    def facts(self) -> set[tuple[str, ...]]:
        return {("shut", jar) for jar in self.names if self.lids[jar]} | {("full", jar) for jar in self.full}

    def act(self, action: tuple[str, ...]) -> None:
        name, jar = action
        if name == "unscrew":
            self.lids[jar] = max(0, self.lids[jar] - 1)
        elif not self.lids[jar]:
            self.full.add(jar)


def texts(pattern: str) -> list[str]:
    return [file.read_text() for file in sorted(BLOCKS.glob(pattern))]


def test_learns_from_a_python_simulator_and_acts_in_a_larger_one() -> None:
    learner = Learner(VOCABULARY)
    learner.explore(Jars(2), 10)
    assert ":precondition (not (shut ?j))" in str(learner.model())
    jars = Jars(5)
    execution = Skills(learner.model().likeliest).achieve(jars, "(forall (?j) (full ?j))")
    assert (execution.is_achieved, len(execution.actions), len(jars.full)) == (True, 10, 5)

    again = Learner(VOCABULARY)
    again.read_log(learner.log())
    assert str(again.model()) == str(learner.model())


def test_seven_successes_in_ten() -> None:
    learner = Learner(VOCABULARY)
    for attempt in range(10):
        learner.observe({"a": "object"}, [], ("pour", "a"), [("full", "a")] if attempt < 7 else [])
    assert "(probabilistic 0.7 (full ?j))" in str(learner.model())


def test_a_policy_runs_until_its_effects_hold() -> None:
    skills = Skills("""(define (domain jars) (:predicates (shut ?j) (full ?j))
      (:action pour :parameters (?j) :precondition (not (shut ?j)) :effect (full ?j)))""")
    turns: list[Turn] = []

    def keep_turning(turn: Turn) -> tuple[str, ...]:
        turns.append(turn)
        return ("unscrew", *turn.arguments)

    skills.register("(:action open :parameters (?j) :effect (not (shut ?j)))", keep_turning)
    execution = skills.achieve(Jars(1, turns=3), "(full jar0)")
    assert execution == (True, [("unscrew", "Jar0")] * 3 + [("pour", "Jar0")], 0)
    assert turns[2] == (("Jar0",), {("shut", "Jar0"), ("goal-full", "Jar0")}, 2)


def test_exceptions_pass_through_and_bad_facts_are_named(monkeypatch: pytest.MonkeyPatch) -> None:
    jars = Jars(1)
    with pytest.raises(AttributeError, match="fork"):
        Learner(VOCABULARY, strategy="oracle").explore(jars, 1)
    skills = Skills(VOCABULARY)
    skills.register("(:action fill :parameters (?j) :effect (full ?j))", lambda turn: ("pour", turn.arguments[1]))
    with pytest.raises(IndexError):
        skills.achieve(jars, "(full jar0)")
    with pytest.raises(tampr.InputError, match="`lid` is not declared"):
        skills.achieve(jars, "(full lid)")
    for facts, message in [([("open", "Jar0")], "`open` is not declared"), (["shut"], "a tuple of names")]:
        monkeypatch.setattr(jars, "facts", facts.__iter__)
        with pytest.raises(tampr.InputError, match=message):
            Learner(VOCABULARY).explore(jars, 1)


def test_learns_blocks_and_then_skills_that_pay() -> None:
    (domain,) = texts("domain.pddl")
    learner = Learner(domain, strategy="oracle")
    curve = learner.explore(PddlSimulator(domain, texts("train-*")), 10, PddlSimulator(domain, texts("test-1*")).score)
    assert (curve[0], curve[-1][1]) == ((0, 0.0), 1.0)

    def tower(size: int, seed: int) -> str:
        names = [f"b{number}" for number in range(size)]
        order = random.Random(seed).sample(names, size)
        start, goal = ("".join(f"(on {up} {down})" for down, up in pairwise(it)) for it in (order, names))
        return f"""(define (problem tower) (:objects {" ".join(names)} - block)
          (:init (hand-empty) (on-table {order[0]}) {start} (clear {order[-1]})) (:goal (and {goal})))"""

    skills = Skills(domain)
    lesson = skills.learn([tower(5, seed) for seed in range(6)], [tower(16, 6)])
    assert lesson.speedup >= 2
    restored = Skills(domain)
    for skill in lesson.kept:
        restored.register_sequence(skill.operator, skill.calls)
    restored.prefer(lesson.preferred)
    plan = skills.plan(tower(20, 7))
    assert plan
    assert restored.plan(tower(20, 7)) == plan
