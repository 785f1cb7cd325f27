"""The executive, against worlds that are written in Python."""

import re
import signal

import numpy as np
import pytest
import tampr
from tampr.acting import Camera, Executive, Mishap, Observation, Outcomes, Simulation, Uncertainty


@pytest.fixture(scope="module")
def hidden(root):
    return tampr.Scene.load(root / "scenes/hidden.toml")


class Tabletop:
    """A world with none of tampr's simulation in it: the can is always seen, and never slips."""

    def __init__(self, scene, can):
        self.robot, self.config, self.can, self.grasp = scene.robot, np.array(scene.robot.start), can, None

    def observe(self):
        return Observation(self.config, self.grasp is not None, {"can": self.can} if self.grasp is None else {})

    def execute(self, step):
        self.config = step.path[-1] if len(step.path) else self.config
        tool = self.robot.link_pose("tool", self.config)
        if step.attach:
            assert np.linalg.norm((tool - self.can)[:3, 3]) < 0.06
            self.grasp = np.linalg.inv(tool) @ self.can
        if step.release:
            self.can, self.grasp = tool @ self.grasp, None


class Faulty:
    def __init__(self, world, *, observe=None, execute=None):
        self.observe, self.execute = observe or world.observe, execute or world.execute


def test_an_episode_is_the_one_that_the_command_plays(hidden, root, command):
    world = Simulation(hidden, seed=1)
    episode = Executive(hidden, seed=1, time_limit=120).run(world)
    assert (episode.status, world.is_success) == ("done", True)
    assert ["found can"] in [[it for it in turn.news if "found" in it] for turn in episode.turns]
    listing = command("run", root / "scenes/hidden.toml", "--seed", 1, "--time-limit", 120).stdout
    assert [turn.step.action for turn in episode.turns] == re.findall(r"\d\. (\(.*?\))", listing)
    assert np.abs(world.pose("can")[:2, 3] - [0.3, -0.55]).max() < 0.053
    assert '"verdict":"reached"' in episode.replay(world).html
    assert "<iframe" in episode._repr_html_()


def test_a_world_and_a_scene_of_ones_own():
    can = tampr.Body("can", tampr.Cylinder(0.03, 0.12), [0.5, 0, 0.06])
    regions = [tampr.Region("mat", [0.3, 0.3], [0.5, -0.2, 0]), tampr.Region("tray", [0.2, 0.2], [0.5, 0.3, 0])]
    scene = tampr.Scene(tampr.Robot(builtin="arm"), "(in can tray)", movable=[can], regions=regions)
    uncertainty = Uncertainty(hidden={"can": {"mat": 1}}, cameras=[Camera(position=[1.5, 0, 1], rpy=[0, 0.8, np.pi])])
    executive, world = Executive(scene, uncertainty=uncertainty), Tabletop(scene, tampr.pose([0.55, -0.28, 0.06]))
    assert len(executive.belief("can")) == 100
    assert executive.run(world).status == "done"
    assert np.abs(world.can[:3, 3] - [0.5, 0.3, 0.06]).max() < 0.071
    ((pose, _),) = executive.belief("can")
    assert np.allclose(pose, world.can, atol=2e-3)


def test_what_a_world_raises_reaches_the_caller_but_a_mishap_ends_the_episode(hidden):
    def run(error):
        def execute(_):
            raise error

        return Executive(hidden).run(Faulty(Simulation(hidden), execute=execute))

    with pytest.raises(ZeroDivisionError) as raised:
        run(ZeroDivisionError())
    assert raised.traceback[-1].name == "execute"
    episode = run(Mishap("the stop button is pressed"))
    assert (episode.status, episode.reason, len(episode.turns)) == ("mishap", "the stop button is pressed", 1)


def test_ctrl_c_and_a_cancellation_stop_it(hidden):
    with pytest.raises(KeyboardInterrupt):
        Executive(hidden).run(Faulty(Simulation(hidden), execute=lambda _: signal.raise_signal(signal.SIGINT)))
    switch = tampr.Cancellation()
    world = Faulty(Simulation(hidden), execute=lambda _: switch.cancel())
    assert Executive(hidden).run(world, cancellation=switch).status == "cancelled"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _: None, "must return an `Observation`"),
        (lambda it: it._replace(config=[0]), "1 values for 7 joints"),
        (lambda it: it._replace(detections={"cam": np.eye(4)}), "did you mean `can`"),
        (lambda it: it._replace(detections={"can": [0, 0, 0]}), "4 by 4"),
    ],
)
def test_a_senseless_observation_is_refused(hidden, change, cause):
    world = Simulation(hidden)
    with pytest.raises(tampr.InputError, match=cause):
        Executive(hidden).run(Faulty(world, observe=lambda: change(world.observe())))


def test_a_bad_uncertainty_has_the_message_that_a_file_gets(hidden):
    with pytest.raises(tampr.InputError, match="`miss_rate` must be a chance"):
        Simulation(hidden, uncertainty=Uncertainty(miss_rate=2))


def test_hedging_observes_less_where_observations_are_dear(hidden):
    noisy = Uncertainty(position_noise=0.01, cameras=[Camera(position=[-0.35, 0, 1.35], rpy=[0, 0.9, 0])])
    outcomes = Outcomes.learn([hidden], episodes=5, uncertainty=noisy)

    def observations(seconds):
        world, calls = Simulation(hidden, uncertainty=noisy), []
        counted = Faulty(world, observe=lambda: calls.append(0) or world.observe())
        Executive(hidden, uncertainty=noisy, step_limit=1, hedging=outcomes.priced(observation_time=seconds)).run(
            counted
        )
        return len(calls)

    assert observations(1000) < observations(0.01)
    with pytest.raises(tampr.InputError, match="at least one scene"):
        Outcomes.learn([])
    with pytest.raises(ValueError, match="collision_cost"):
        outcomes.priced(collision_cost=-1)
