"""Classical planning."""

import pickle

import pytest
import tampr
from tampr.pddl import Task

DOMAIN = """(define (domain hops) (:predicates (at ?place) (near ?from ?to))
  (:action hop :parameters (?from ?to)
    :precondition (and (at ?from) (near ?from ?to)) :effect (and (at ?to) (not (at ?from)))))"""
PROBLEM = """(define (problem out) (:objects a b c d)
  (:init (at a) (near a b) (near b c)) (:goal (at c)))"""


def test_solves_and_validates():
    task = pickle.loads(pickle.dumps(Task("\ufeff" + DOMAIN, PROBLEM)))
    assert task.solve(optimal=True) == (["(hop a b)", "(hop b c)"], 2, True)
    assert task.validate("(HOP a b)\r\n(hop b c) ; done") == 2
    with pytest.raises(tampr.Violation, match=r"\(at a\) is false") as caught:
        task.validate(["(hop a b)", "(hop a b)"])
    assert caught.value.step == 1


def test_says_when_there_is_no_plan():
    with pytest.raises(tampr.NoPlan, match="proved unsolvable") as caught:
        Task(DOMAIN, PROBLEM.replace("(at c)", "(at d)")).solve()
    assert caught.value.status == "impossible"


def test_names_the_file_at_fault(tmp_path):
    (tmp_path / "domain.pddl").write_text(DOMAIN)
    (tmp_path / "problem.pddl").write_text(PROBLEM.replace("(at c)", "(at e)"))
    with pytest.raises(tampr.InputError, match="`e`") as caught:
        Task.load(tmp_path / "domain.pddl", tmp_path / "problem.pddl")
    assert (caught.value.file.name, caught.value.line) == ("problem.pddl", 2)
