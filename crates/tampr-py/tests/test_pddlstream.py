"""Programs that are written for PDDLStream's interface."""

import itertools
import signal
import threading
import traceback

import numpy as np
import pytest
import tampr
from tampr.pddlstream.algorithms.common import SOLUTIONS
from tampr.pddlstream.algorithms.constraints import WILD, PlanConstraints
from tampr.pddlstream.algorithms.focused import solve_focused
from tampr.pddlstream.algorithms.incremental import solve_incremental
from tampr.pddlstream.algorithms.meta import ALGORITHMS, analyze_goal, create_parser, solve
from tampr.pddlstream.algorithms.satisfaction import SatisfactionProblem, constraint_satisfaction, dump_assignment
from tampr.pddlstream.algorithms.search import ABSTRIPSLayer, solve_from_pddl
from tampr.pddlstream.algorithms.skeleton import SkeletonQueue
from tampr.pddlstream.language import exogenous
from tampr.pddlstream.language.constants import (
    Action,
    And,
    DurativeAction,
    Equal,
    Exists,
    ForAll,
    Imply,
    Minimize,
    Not,
    PDDLProblem,
    StreamAction,
    Type,
    get_parameter_name,
    partition_facts,
    print_plan,
    print_solution,
    str_from_plan,
)
from tampr.pddlstream.language.external import defer_unique
from tampr.pddlstream.language.function import FunctionInfo
from tampr.pddlstream.language.generator import (
    accelerate_list_gen_fn,
    from_fn,
    from_gen,
    from_gen_fn,
    from_list_fn,
    from_sampler,
    from_test,
)
from tampr.pddlstream.language.object import SharedOptValue
from tampr.pddlstream.language.stream import DEBUG, SHARED_DEBUG, PartialInputs, StreamInfo, WildOutput
from tampr.pddlstream.language.temporal import compute_duration, retime_plan
from tampr.pddlstream.retired.satisfaction import solve_pddlstream_satisfaction
from tampr.pddlstream.utils import INF, neighbors_from_orders, read, safe_apply_mapping, value_or_id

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
    _, start, end, course = solve(harbour()._replace(stream_map=DEBUG)).plan[0].args
    assert (course.stream, course.output_parameter) == ("steer", "?c")
    assert course.input_values[0] is start and course.input_values[1] is end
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
        ("SkeletonQueue", lambda: SkeletonQueue(None, domain=None)),
        ("lit", lambda: solve(cellar())),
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


def test_hints_leave_the_plan_whole_and_on_record():
    info = {
        "steer": StreamInfo(PartialInputs("?p ?q"), defer_fn=defer_unique),
        "fuel": FunctionInfo(lambda p, q: len(q.values), eager=False),
    }
    plan, cost, _ = solve(harbour(), stream_info=info, replan_actions={"moor"}, hierarchy=[ABSTRIPSLayer(["At"])])
    assert cost == pytest.approx(replayed_cost(plan))
    (record,) = SOLUTIONS
    assert record.plan is plan and record.cost == cost and record.time > 0
    assert solve(harbour(("Sunk",))).plan is None and not SOLUTIONS


@pytest.mark.parametrize("options", [{}, {"max_skeletons": None, "search_sample_ratio": None}])
def test_solve_focused_resamples_with_no_share_for_sampling(options):
    assert replayed_cost(solve_focused(harbour(), max_time=20, **options).plan)


def test_a_variable_may_have_the_type_object():
    assert len(solve(harbour(Exists(Type("?b", "object"), ("Moored", "?b")))).plan) == 1


def cellar(*facts):
    """A label can be read only in the light, and a bottle is opened with the tool that its label names."""
    domain = """(define (domain cellar)
      (:action light :parameters (?b) :precondition (Bottle ?b) :effect (Lit ?b))
      (:action open :parameters (?b ?t) :precondition (Opens ?t ?b) :effect (Open ?b)))"""
    streams = """(define (stream cellar)
      (:stream read :inputs (?b) :domain (and (Bottle ?b) (Lit ?b)) :outputs (?l) :certified (Label ?b ?l))
      (:stream fetch :inputs (?b ?l) :domain (Label ?b ?l) :outputs (?t) :certified (Opens ?t ?b)))"""
    procedures = {"read": from_fn(lambda _: ("cork",)), "fetch": from_fn(lambda _, label: (f"{label} key",))}
    return PDDLProblem(domain, {}, streams, procedures, [("Bottle", 1), *facts], ("Open", 1))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stream_waits_for_a_changeable_fact(algorithm, monkeypatch):
    monkeypatch.setattr(exogenous, "REPLACE_STREAM", False)
    plan, _, (facts, _) = solve(cellar(), algorithm)
    assert plan == [("light", (1,)), ("open", (1, "cork key"))]
    assert sorted(facts) == [("bottle", 1), ("label", 1, "cork"), ("opens", "cork key", 1)]
    plan = solve(cellar(("Label", 1, "cap")), algorithm, unit_costs=True, success_cost=0).plan
    assert plan == [("open", (1, "cap key"))]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_actions_change_a_certified_fact(algorithm):
    domain = """(define (domain fair)
      (:action ride :parameters (?t ?r) :precondition (and (Valid ?t) (Ride ?r)) :effect (and (Rode ?r) (not (Valid ?t))))
      (:action renew :parameters (?t) :precondition (Ticket ?t) :effect (Valid ?t)))"""
    streams = "(define (stream fair) (:stream buy :outputs (?t) :certified (and (Ticket ?t) (Valid ?t))))"
    problem = (
        domain,
        {},
        streams,
        {"buy": from_gen([("red",)])},
        [("Ride", 1), ("Ride", 2)],
        And(("Rode", 1), ("Rode", 2)),
    )
    plan, _, (facts, _) = solve(problem, algorithm, unit_costs=True, planner="dijkstra")
    assert [step.name for step in plan] == ["ride", "renew", "ride"] and ("valid", "red") in facts


def test_an_undeclared_variable_matters_only_in_a_rule_that_is_used():
    domain = DOMAIN.replace("(:derived (Moored", "(:derived (Adrift ?boat) (At ?boat ?sea)) (:derived (Moored")
    assert replayed_cost(solve(harbour()._replace(domain_pddl=domain)).plan)
    with pytest.raises(tampr.InputError, match=r"line 6: `\?sea` is not declared"):
        solve(harbour(("Adrift", "Ada"))._replace(domain_pddl=domain))


def numbers(*terms):
    streams = """(define (stream numbers) (:stream digit :outputs (?x) :certified (Digit ?x))
      (:stream below :inputs (?x ?y) :domain (and (Digit ?x) (Digit ?y)) :certified (Below ?x ?y))
      (:predicate (Even ?x) (Digit ?x)) (:function (Gap ?x ?y) (and (Digit ?x) (Digit ?y))))"""
    procedures = {
        "digit": from_gen([(8,), (4,), (7,), (5,)]),
        "below": from_test(lambda x, y: x < y),
        "even": lambda x: x % 2 == 0,
        "gap": lambda x, y: abs(x - y),
    }
    return SatisfactionProblem(streams, procedures, [("Digit", 3)], terms)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_constraints_are_satisfied_at_the_least_cost(algorithm, capsys):
    problem = numbers(Minimize(("Gap", 3, "?x")), Not(("Even", "?x")), ("Below", 3, "?x"), ("Digit", "?x"))
    solution = solve_pddlstream_satisfaction(problem, algorithm=algorithm, success_cost=0, max_time=20)
    assert solution[:2] == ({"?x": 5}, 2)
    assert {fact[0] for fact in solution.facts.all_facts} <= {"digit", "below", "even"}
    dump_assignment(solution)
    assert capsys.readouterr().out.endswith("?x = 5\n")
    assert constraint_satisfaction(problem, costs=False).cost == 0


def test_constraints_that_nothing_satisfies():
    assert constraint_satisfaction(numbers(("Below", "?x", 3)), max_time=20)[:2] == (None, INF)
    assert constraint_satisfaction(numbers())[:2] == ({}, 0)
    with pytest.raises(tampr.InputError, match=r"`\?y` is in no asserted atom"):
        constraint_satisfaction(numbers(("Digit", "?x"), Not(("Even", "?y"))))


def test_attempts_are_joined():
    procedure = from_gen([None, None, None, (1,), (2,), None, (3,)])
    assert list(accelerate_list_gen_fn(procedure, max_attempts=3)()) == [[], [(1,)], [(2,)], [(3,)]]
    assert list(accelerate_list_gen_fn(procedure, 2, INF)()) == [[(1,), (2,)], [(3,)]]
    assert list(accelerate_list_gen_fn(procedure, 2, INF, max_time=0)()) == list(procedure())


def test_small_helpers(capsys):
    facts = [("On", 1), Not(("On", 2)), Equal(("Mass", 1), 5), Minimize(("Mass", 2))]
    assert partition_facts(facts) == ([("On", 1)], [("On", 2)], [("Mass", 1), ("Mass", 2)])
    assert [get_parameter_name(value) for value in ("?cup", "cup", 3)] == ["cup", "cup", 3]
    assert value_or_id((1,)) == (1,) and value_or_id(facts) == id(facts)
    assert safe_apply_mapping("ba", {"a": 1, "b": 2}) == (2, 1)
    assert neighbors_from_orders([(1, 2), (1, 3)]) == ({2: {1}, 3: {1}}, {1: {2, 3}})

    plan = [StreamAction("aim", ("a",), (1,)), Action("go", ("a", 1)), DurativeAction("rest", ("a",), 1, 0.5)]
    assert str_from_plan(plan) == "[aim(a), go(a, 1), rest(a)]" and str_from_plan(None) == "None"
    print_plan(plan)
    assert capsys.readouterr().out == "    aim(a)->(1)\n 1) go a 1\n1.00 - 1.50) rest a\n"
