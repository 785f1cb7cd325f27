"""Abstractions of a simulator that is written in Python, and networks that are trained on scenes."""

import pickle

import pytest
import tampr
from tampr.contexts import Abstraction, Selector


class Rooms:
    """The bits `room`, `a`, `b` and `x`. The action sets `room`, and the next `x` is `a` in room 0 and `b` in room 1."""

    sizes, actions, rewarded = (2, 2, 2, 2), 2, (3,)

    def step(self, state, action, seed):
        room, a, b, _ = state
        x = b if room else a
        return [action, a, b, x], 10 if x else -1, bool(x)


def test_a_context_drops_what_cannot_matter_and_is_left_when_it_fails():
    abstraction = Abstraction(Rooms(), {0: [0]})
    assert abstraction.kept == [True, True, False, True] and all(Abstraction(Rooms(), {}).kept)
    inside, outside = (abstraction.run(Rooms(), state) for state in ([0, 1, 0, 0], [0, 0, 1, 0]))
    assert (inside.reward, inside.fallbacks, outside.reward, outside.fallbacks) == (10, 0, 9, 1)


def test_faults_reach_the_caller():
    world = Rooms()
    world.step = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        Abstraction(world, {})
    with pytest.raises(tampr.InputError, match="cannot be 5"):
        Abstraction(Rooms(), {0: [5]})
    with pytest.raises(tampr.InputError, match="expected 1 features"):
        Selector([([0.0], [1.0, 0.0])], steps=1).select([])


def test_a_guide_and_contexts_are_learned_joined_and_pickled():
    scenes = [tampr.generate("shelf", size=6, seed=seed) for seed in range(3)]
    both = tampr.Experience.learn_guide(scenes, steps=30) | tampr.Experience.learn_contexts(scenes)
    assert '"guide":{' in both.to_json() and '"contexts":{' in both.to_json()
    scenes[0].check(tampr.Planner(experience=pickle.loads(pickle.dumps(both))).plan(scenes[0]))
    with pytest.raises(tampr.InputError, match="no scene"):
        tampr.Experience.learn_guide([])
