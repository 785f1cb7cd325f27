"""Policies from demonstrations, and habits."""

import pickle

import pytest
import tampr
from tampr import Body, Box, Region, Robot
from tampr.operators import Habit, PddlSimulator, Skills

LAMPS = """(define (domain lamps) (:predicates (used ?l) (lit ?l))
  (:action light :parameters (?l) :precondition (not (lit ?l)) :effect (lit ?l)))"""


def hall(lamps, used):
    facts = " ".join(f"(used {lamp})" for lamp in used)
    return f"(define (problem hall) (:objects {' '.join(lamps)}) (:init {facts}) (:goal (and)))"


def cubes(sides, goal="(and)"):
    spots = [Region("bench", [0.4, 0.8], [0.5, 0, 0])]
    table = Body("table", Box([2, 2, 0.04]), [0, 0, -0.02])
    movable = [
        Body(f"c{n}", Box([side, side, 0.04]), [0.5, 0.15 * n - 0.3, 0.02], stackable=True)
        for n, side in enumerate(sides)
    ]
    return tampr.Scene(Robot(builtin="arm"), goal, fixed=[table], regions=spots, movable=movable)


def test_a_policy_is_learned_followed_run_and_taken_back():
    plans = [(hall("abcd", "bd"), "(light b) (light d)"), (hall("abcde", "abe"), "(light e) (light a) (light b)")]
    policy = Skills(LAMPS).imitate("welcome", plans)
    skills = Skills(LAMPS)
    skills.register_rules(policy.operator, "\ufeff" + policy.rules)
    assert skills.follow("welcome", hall("uvwxyz", "vz")) == [("light", "v"), ("light", "z")]
    world = PddlSimulator(LAMPS, [hall("xyz", "y")])
    world.reset(0)
    assert skills.run(world, "welcome").actions == [("light", "y")]


def test_a_habit_of_stacking_is_learned_from_plan_files():
    shown = []
    for sides, goal in [
        ([0.06, 0.04], "(on c1 c0)"),
        ([0.03, 0.05], "(on c0 c1)"),
        ([0.045, 0.035], "(on c1 c0)"),
        ([0.05, 0.06], "(on c0 c1)"),
    ]:
        plan = tampr.Planner().plan(cubes(sides, goal))
        shown.append((cubes(sides), tampr.Plan.from_json(plan.to_json())))
    scene = pickle.loads(pickle.dumps(Habit.learn(shown).apply(cubes([0.035, 0.055]))))
    cubes([0.035, 0.055], "(on c0 c1)").check(tampr.Planner().plan(scene))


def test_faults_name_their_place():
    with pytest.raises(tampr.InputError, match=r"2:8: there is no action `throw`"):
        Habit("(:format 1)\n(:rule (throw ?a))")
    with pytest.raises(tampr.InputError, match="to and fro"):
        Habit("(:rule (put ?a ?b)) (:rule (stack ?a ?b))").apply(cubes([0.04, 0.05]))
    plan = tampr.Planner().plan(cubes([0.06, 0.04], "(on c1 c0)"))
    with pytest.raises(tampr.InputError, match="in demonstration 1"):
        Habit.learn([(cubes([0.06]), plan)])
