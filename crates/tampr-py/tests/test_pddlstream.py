"""Programs that are written for PDDLStream's interface."""

import itertools
import signal
import threading
import traceback

import numpy as np
import pytest
import tampr
from tampr.pddlstream.algorithms.constraints import WILD, PlanConstraints
from tampr.pddlstream.algorithms.focused import solve_focused
from tampr.pddlstream.algorithms.incremental import solve_incremental
from tampr.pddlstream.algorithms.meta import ALGORITHMS, analyze_goal, create_parser, solve
from tampr.pddlstream.algorithms.search import solve_from_pddl
from tampr.pddlstream.language.constants import And, Equal, Exists, ForAll, Imply, Not, PDDLProblem, print_solution
from tampr.pddlstream.language.function import FunctionInfo
from tampr.pddlstream.language.generator import from_fn, from_gen_fn, from_list_fn, from_sampler, from_test
from tampr.pddlstream.language.object import SharedOptValue
from tampr.pddlstream.language.stream import DEBUG, SHARED_DEBUG, PartialInputs, StreamInfo, WildOutput
from tampr.pddlstream.language.temporal import compute_duration, retime_plan
from tampr.pddlstream.utils import INF, read

DOMAIN = """(define (domain harbour) (:constants quay)
  (:action Moor :parameters (?boat ?from ?to ?course)
    :precondition (and (At ?boat ?from) (Course ?from ?to ?course) (not (Crowded ?boat ?to)))
    :effect (and (not (At ?boat ?from)) (At ?boat ?to) (increase (total-cost) (Fuel ?from ?to)) (increase (total-cost) (Fee))))
  (:derived (Crowded ?boat ?p) (exists (?other ?q) (and (At ?other ?q) (not (= ?boat ?other)) (Near ?p ?q))))
  (:derived (Moored ?boat) (exists (?p) (and (At ?boat ?p) (Berth ?p quay)))))"""
STREAMS = """(define (stream harbour)
  (:stream find-berth :inputs (?wall) :domain (Wall ?wall) :outputs (?p) :certified (and (Spot ?p) (Berth ?p ?wall)))
  (:stream steer :inputs (?p ?q) :domain (and (Spot ?p) (Spot ?q)) :fluents (At) :outputs (?c) :certified (Course ?p ?q ?c))
  (:predicate (Near ?p ?q) (and (Spot ?p) (Spot ?q)))
  (:function (Fuel ?p ?q) (and (Spot ?p) (Spot ?q))))"""
STARTS = {"Ada": np.array([20.0]), "Bo": np.array([30.0])}
GOAL = And(("Moored", "Ada"), ("Moored", "Bo"))


def harbour(goal=GOAL, **procedures):
    """Two boats must moor at least 2 apart, on a wall from 0 to 3."""
    rng = np.random.default_rng(0)
    stream_map = {
        "find-berth": from_sampler(lambda wall: (rng.uniform(*wall, size=1),)),
        "steer": from_fn(lambda p, q, fluents: ([p, q, fluents],)),
        "Near": lambda p, q: abs(p - q)[0] < 2,
        "FUEL": lambda p, q: abs(p - q)[0],
    }
    stream_map |= {name.replace("_", "-"): procedure for name, procedure in procedures.items()}
    init = [("Wall", (0, 3)), Equal(("Fee",), 0.5), Equal(("total-cost",), 0)]
    init += [fact for boat, start in STARTS.items() for fact in [("At", boat, start), ("Spot", start)]]
    return PDDLProblem(DOMAIN, {"Quay": (0.0, 3.0)}, [STREAMS], stream_map, init, goal)


def replayed_cost(plan):
    state, cost = dict(STARTS), 0
    for name, (boat, start, end, (course_start, course_end, fluents)) in plan:
        assert name == "moor" and state[boat] is start is course_start and end is course_end
        assert {(fact[0], fact[1], id(fact[2])) for fact in fluents} == {("at", b, id(p)) for b, p in state.items()}
        state[boat] = end
        assert abs(state["Ada"] - state["Bo"]) >= 2
        cost += abs(start - end)[0] + 0.5
    assert all(0 <= spot <= 3 for spot in state.values())
    return cost


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_plans_have_the_original_values(algorithm):
    arguments = create_parser().parse_args(["-a", algorithm])
    plan, cost, (facts, preimage) = solve(harbour(), algorithm=arguments.algorithm, unit_costs=arguments.unit)
    assert cost == pytest.approx(replayed_cost(plan))
    for known in (facts, preimage):
        assert any(fact[0] == "berth" and fact[1] is plan[-1].args[2] for fact in known)
    assert compute_duration(retime_plan(plan)) == len(plan)


def test_plans_improve_until_they_are_cheap_enough():
    seen = set()

    def bound(p, q):
        seen.update(map(type, (p, q)))
        return 1

    info = {"fuel": FunctionInfo(opt_fn=bound, eager=False), "Steer": StreamInfo(PartialInputs(), p_success=1)}
    plan, cost, _ = solve_focused(harbour(), stream_info=info, success_cost=47.2, max_iterations=500)
    assert 47 <= replayed_cost(plan) == pytest.approx(cost) and cost < 47.2
    assert seen == {np.ndarray, SharedOptValue}


def test_constraints_and_goals(capsys):
    order = [("moor", ["Bo", WILD, "?p", WILD]), ("moor", ["Bo", "?p", WILD, WILD]), ("moor", ["Ada"] + [WILD] * 3)]
    everyone = ForAll(["?b"], Imply(Exists(["?p"], ("At", "?b", "?p")), ("Moored", "?b")))
    plan, cost, _ = solve(harbour(everyone), constraints=PlanConstraints([order]), unit_costs=True)
    assert replayed_cost(plan) and [step.args[0] for step in plan] == ["Bo", "Bo", "Ada"] and cost == 3
    assert solve(harbour(Not(("Moored", "Ada")))).plan == []

    solution = solve_incremental(harbour(), PlanConstraints(max_cost=47), max_complexity=5, verbose=True)
    print_solution(solution)
    assert solution[:2] == (None, INF)
    assert "no plan: out of searches or levels" in (printed := capsys.readouterr().out) and "Solved: False" in printed


def test_wild_outputs_and_failed_attempts():
    ends = [np.array([0.0]), np.array([3.0])]
    facts = [fact for end in ends for fact in [("Spot", end), ("Berth", end, (0, 3))]]
    for procedure in (
        from_list_fn(lambda _: WildOutput(facts=facts)),
        lambda _: itertools.chain([WildOutput([[end] for end in ends], enumerated=True)], map(pytest.fail, ["again"])),
        from_gen_fn(lambda _: [None, (ends[0],), None, (ends[1],)]),
    ):
        assert replayed_cost(solve(harbour(find_berth=procedure), success_cost=0).plan) == 48


def test_debug_invents_outputs():
    assert len(solve(harbour()._replace(stream_map=DEBUG)).plan) == 2
    first, second = solve(harbour()._replace(stream_map=SHARED_DEBUG)).plan
    assert first.args[2] is second.args[2]


def test_a_samplers_exception_keeps_its_traceback():
    class Aground(Exception):
        pass

    def soundings(_):
        yield None
        raise Aground("no water")

    with pytest.raises(Aground, match="no water") as caught:
        solve(harbour(find_berth=from_gen_fn(soundings)))
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "soundings"
    with pytest.raises(ZeroDivisionError):
        solve(harbour(FUEL=lambda *_: 1 / 0))


def test_ctrl_c_stops_it():
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        solve(harbour(), success_cost=0, max_time=60)


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("replan_actions", lambda: solve(harbour(), replan_actions={"moor"})),
        ("visualize", lambda: solve(harbour(), visualize=True)),
        ("max_effort", lambda: solve(harbour(), max_effort=3)),
        ("max_tmie", lambda: solve(harbour(), max_tmie=3)),
        ("groups", lambda: PlanConstraints(groups={"g": [1]})),
        ("colour", lambda: StreamInfo(colour="red")),
        ("actions", lambda: WildOutput(actions=["extra"])),
    ],
)
def test_an_unsupported_option_is_named(name, use):
    with pytest.raises(NotImplementedError, match=f"`{name}`"):
        use()


@pytest.mark.parametrize(
    ("error", "message", "problem"),
    [
        (tampr.InputError, "procedure for the stream `steer`", harbour(steer=None)),
        (
            tampr.InputError,
            "`steer` has 1 outputs, but its procedure gave 0",
            harbour(steer=from_test(lambda *_, fluents: True)),
        ),
        (TypeError, "`steer` gave 7, but must give a tuple", harbour(steer=from_fn(lambda *_, fluents: 7))),
        (TypeError, "`steer` gave None, but must give an iterator", harbour(steer=lambda *_, fluents: None)),
        (TypeError, "`fuel` gave 'far', but must give a number", harbour(FUEL=lambda *_: "far")),
        (tampr.InputError, "the goal: `\\?x` is not declared", harbour(("Moored", "?x"))),
        (tampr.InputError, "no name in PDDL", harbour(("Moored) (", "Ada"))),
        (tampr.InputError, "an initial fact must be a tuple", harbour()._replace(init=["Calm"])),
        (tampr.InputError, "stream file 1, line 3", harbour()._replace(stream_pddl=STREAMS.replace(":fluents", ":f"))),
    ],
)
def test_a_fault_is_named(error, message, problem):
    with pytest.raises(error, match=message):
        solve(problem)


def test_problems_without_streams(tmp_path):
    domain = """(define (domain hops) (:predicates (at ?a) (near ?a ?b))
      (:action hop :parameters (?a ?b) :precondition (and (at ?a) (near ?a ?b)) :effect (at ?b)))"""
    problem = "(define (problem p) (:objects a b c) (:init (at a) (near a b)) (:goal (at b)))"
    (tmp_path / "domain.pddl").write_text(domain, encoding="utf-16")
    assert solve_from_pddl(read(tmp_path / "domain.pddl"), problem) == ([("hop", ("a", "b"))], 1)
    assert solve_from_pddl(domain, problem.replace("(at b)", "(at c)"), planner="dijkstra") == (None, INF)
    stated = (domain, {}, None, {}, [("at", 1), ("at", 9), ("near", 1.0, 2)], ("at", 2))
    assert solve(stated, planner="max-astar", debug=True, hierarchy=[]).plan == [("hop", (1, 2))]
    assert analyze_goal(stated, use_actions=True) == [("at", 1)]


def test_a_predicate_that_nothing_makes_true_is_named(capsys):
    assert solve(harbour(goal=("Mored", "Ada")), max_time=60).plan is None
    assert capsys.readouterr().out.endswith("; nothing makes `mored` true\n")
