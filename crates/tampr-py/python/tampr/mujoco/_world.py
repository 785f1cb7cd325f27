"""A simulated robot that takes the same commands as a real one's controllers."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from tampr._errors import InputError
from tampr._native.physics import Referee
from tampr.acting import Mishap, Observation, Simulation
from tampr.mujoco import _model, _senses, _servos

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from tampr._native.planning import Plan, Step
    from tampr._native.scene import Scene
    from tampr._types import Array
    from tampr.mujoco._servos import Activity, Message

# The robot waits this long before and after its fingers move, and the bodies get longer to settle at the end.
PAUSE, SETTLING = 0.15, 0.7
# Looking for bumps costs more than a step does, so it is done only once in a tick of this many steps.
STEPS_PER_TICK = 10
# A gripper with no fingers that move takes a body that is this near to its tool point.
REACH = 0.005
# What the MJCF has each finger press with, in newtons.
GRIP_FORCE = 40.0


@dataclass(frozen=True)
class Outcome:
    """What came of a plan. It is true if the goal holds."""

    unmet: list[str]
    """The parts of the goal that are false, by the tolerances of `Scene.check`."""
    bumps: list[tuple[str, str]]
    """Each pair of bodies or links that met although the plan did not mean them to."""
    missed: list[str]
    """The bodies that a gripper failed to take, or lost on the way."""
    seconds: float
    world: World = field(repr=False)

    def __bool__(self) -> bool:
        return not self.unmet


class World:
    """A scene in MuJoCo. It runs plans, and is a `tampr.acting.World`.

    Hidden bodies are put where the `seed` says, unless `hide` is false. Each finger presses with `grip_force` newtons.
    With `weld`, fingers hold a body that they have closed on whatever it weighs. `on_tick` is called every 10 ms.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        seed: int = 0,
        hide: bool = True,
        grip_force: float | None = None,
        weld: bool = False,
        on_tick: Callable[[World], object] | None = None,
    ) -> None:
        self._referee = referee = Referee(scene)
        self._joints, self._welds, self._on_tick = scene.joints, weld, on_tick
        self._movable_count, self._posed_count = referee.counts
        self._fingers = [joint for joint, _ in referee.grippers]
        self._held = [body for _, body in referee.grippers]
        self._names, labels = [name for name, _ in referee.bodies], [label for _, label in referee.bodies]
        conditional = [labels[body] for body, _ in referee.conditional]
        # Each gripper has a weld, and after those each movable body has one, for a fixture.
        self.model = model = _model.compile_model(scene.to_mjcf(), len(self._held) + self._movable_count, conditional)
        self.data = mujoco.MjData(model)
        self._ids = [model.body(label).id for label in labels]
        self._bumps: set[tuple[int, int]] = set()
        self._missed: list[str] = []
        # The bodies that the plan means the robot to touch for now, and those that are passing into a fixture.
        self._touchable: set[str] = set()
        self._entering: set[int] = set()
        self._steps = self._last_gripper = 0

        if grip_force is not None:
            if not 0 < grip_force < np.inf:
                raise InputError("`grip_force` must be a positive number of newtons")
            for values in (model.actuator_forcerange, model.actuator_gainprm, model.actuator_biasprm):
                values[len(self._joints) :] *= grip_force / GRIP_FORCE
        mujoco.mj_resetDataKeyframe(model, self.data, model.key("start").id)
        if hide and referee.hidden:
            truth = Simulation(scene, seed=seed)
            for name in referee.hidden:
                self.data.joint(f"body:{name}").qpos = _senses.placement(truth.pose(name))
        mujoco.mj_forward(model, self.data)
        self._show_conditional_bodies()
        for body in range(self._movable_count):
            self._seat(body)
        for gripper, held in enumerate(self._held):
            self._hold(gripper, held)
        self._touching_at_start = _senses.touching(model, self.data)

    def run(self, plan: Plan) -> Outcome:
        """Sends the commands of `plan.to_ros()`, each as soon as what it waits for has ended."""
        self._run(plan)
        self.finish(_servos.pause(self.model, SETTLING))
        return self.outcome()

    def execute(self, step: Step) -> None:
        """Takes one step. The gripper opens again if its grasp fails."""
        self._last_gripper = self._referee.gripper(step)
        self._run(step)

    def observe(self) -> Observation:
        """The joints, the gripper that took the last step, and the exact pose of each loose body that a camera sees."""
        loose = [body for body in range(self._movable_count) if body not in self._held]
        seen = [self._names[body] for body in loose if _senses.is_in_sight(self.model, self.data, self._ids[body])]
        is_holding = self._gripped()[self._last_gripper] is not None
        return Observation(self._config(), is_holding, {name: self.pose(name) for name in seen})

    def pose(self, body: str) -> Array:
        """Where a body is."""
        if body not in self._names:
            raise InputError(f"there is no body `{body}`")
        return _senses.pose_of(self.data, self._ids[self._names.index(body)])

    def outcome(self) -> Outcome:
        """How things stand now."""
        self._inform_referee()
        names = dict(zip(self._ids, self._names, strict=True))
        labels = [names.get(body, self.model.body(body).name) for body in range(self.model.nbody)]
        bumps = [(labels[first], labels[second]) for first, second in self._bumps]
        return Outcome(self._referee.unmet, sorted(bumps), list(self._missed), round(self.data.time, 6), self)

    def follow(self, joints: Sequence[str], points: Sequence[Message]) -> Activity:
        """The activity of following a `JointTrajectory`. Call `advance` after taking each of its items."""
        return _servos.follow(self.model, self.data, list(joints), list(points))

    def move_fingers(self, joint: str, value: float) -> Activity:
        """The activity of bringing the joint of a gripper's fingers to a value, or as near as a body lets it."""
        yield from _servos.pause(self.model, PAUSE)
        yield from _servos.move_fingers(self.model, self.data, joint, value)
        yield from _servos.pause(self.model, PAUSE)

    def finish(self, activity: Activity) -> None:
        """Runs an activity to its end."""
        for _ in activity:
            self.advance()

    def advance(self) -> None:
        """Takes one step of the simulation, with the servos' targets as they are."""
        mujoco.mj_step(self.model, self.data)
        self._steps += 1
        if self._steps % STEPS_PER_TICK == 0:
            if self.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
                raise Mishap("the simulation became unstable")
            self._note_bumps()
            for body in self._held:
                if body is not None and body < self._movable_count:
                    self._excuse(body)
            if self._on_tick:
                self._on_tick(self)

    def _run(self, work: Plan | Step) -> None:
        program = json.loads(self._referee.program(work))
        commands, controllers = program["commands"], program["controllers"]
        waiting, ended = dict(enumerate(commands)), set[int]()
        running: dict[int, Activity] = {}
        while waiting or running:
            for index in [index for index, command in waiting.items() if ended.issuperset(command["after"])]:
                running[index] = self._perform(waiting.pop(index), controllers)
            # The robot also touches a body just before it takes or pushes that, and just after it has let go.
            before = {other for index in running for other in commands[index]["after"]}
            next_up = {index for index, command in waiting.items() if running.keys() & command["after"]}
            near = [commands[index] for index in {*running, *before, *next_up}]
            self._touchable = {command[key] for command in near for key in ("attach", "release", "push")}
            while not (done := [index for index, activity in running.items() if next(activity, True)]):
                self.advance()
            ended.update(done)
            running = {index: activity for index, activity in running.items() if index not in done}

    def _perform(self, command: Message, controllers: list[Message]) -> Activity:
        grippers = [index for index, it in enumerate(controllers) if it["type"] == "GripperCommand"]
        motions = []
        for goal in command["goals"]:
            if trajectory := goal["goal"].get("trajectory"):
                robot = controllers[goal["controller"]]["robot"]
                joints = [f"{robot}/{joint}" if robot else joint for joint in trajectory["joint_names"]]
                motions.append(self.follow(joints, trajectory["points"]))
            else:
                gripper, position = grippers.index(goal["controller"]), goal["goal"]["command"]["position"]
                motions.append(self._grip(gripper, position, command["attach"], command["release"]))
        yield from (None for _ in zip_longest(*motions))
        if not motions:
            self._inform_referee()
            self._referee.take(command["action"])
            self._show_conditional_bodies()

    def _grip(self, gripper: int, position: float, attach: str | None, release: str | None) -> Activity:
        joint, held = self._fingers[gripper], self._held[gripper]
        before = self.data.actuator(joint).ctrl[0] if joint else 0.0
        if not joint:
            yield from _servos.pause(self.model, PAUSE)
        if release and held is not None:
            self._missed += [release] * (self._gripped()[gripper] is None)
            self._hold(gripper, None)
            self._seat(held)
        yield from self.move_fingers(joint, position) if joint else _servos.pause(self.model, PAUSE)
        if attach and self._has(gripper, body := self._names.index(attach)):
            self._hold(gripper, body)
            self._seat(body)
        elif attach:
            self._missed.append(attach)
            yield from self.move_fingers(joint, before) if joint else ()

    def _has(self, gripper: int, body: int) -> bool:
        """Whether two links of a gripper's hand touch a body, or its tool point does if it has no fingers."""
        model, tool, own = self.model, self.model.geom(f"tool{gripper}"), self._ids[body]
        if not self._fingers[gripper]:
            return _senses.distance(model, self.data, tool.id, own, 2 * REACH) < REACH
        links = [link for link, other in _senses.touching(model, self.data) if other == own]
        return sum(self._is_below(link, tool.bodyid[0]) for link in links) > 1

    def _is_below(self, link: int, ancestor: int) -> bool:
        while link > ancestor:
            link = self.model.body_parentid[link]
        return link == ancestor

    def _gripped(self) -> list[int | None]:
        """What each gripper still has of what it took."""
        return [
            body if body is not None and (self._is_welding(gripper) or self._has(gripper, body)) else None
            for gripper, body in enumerate(self._held)
        ]

    def _is_welding(self, gripper: int) -> bool:
        return self._welds or not self._fingers[gripper]

    def _hold(self, gripper: int, body: int | None) -> None:
        self._held[gripper] = body
        if self._is_welding(gripper):
            hand = self.model.geom(f"tool{gripper}").bodyid[0]
            _model.weld(self.model, self.data, gripper, None if body is None else (hand, self._ids[body]))

    def _seat(self, body: int) -> None:
        """A fixture holds a body that is seated in it, until a gripper has that."""
        if body < self._movable_count:
            is_seated = self._excuse(body) and body not in self._held
            _model.weld(self.model, self.data, len(self._held) + body, (0, self._ids[body]) if is_seated else None)

    def _excuse(self, body: int) -> bool:
        """Lets a body overlap a fixture that it is passing into, and says whether it is seated there."""
        is_entering, is_seated = self._referee.fixture(body, _senses.pose_of(self.data, self._ids[body]))
        is_excused = is_seated or is_entering and body in self._held
        if is_excused != (body in self._entering):
            self._entering ^= {body}
            _model.let_touch(self.model, self._ids[body], _model.ONLY_ROBOTS if is_excused else _model.MOVABLE)
        return is_seated

    def _show_conditional_bodies(self) -> None:
        for body, exists in self._referee.conditional:
            _model.let_touch(self.model, self._ids[body], _model.FIXED if exists else _model.NOTHING)

    def _note_bumps(self) -> None:
        if pairs := _senses.touching(self.model, self.data) - self._touching_at_start - self._bumps:
            meant = {
                own for body, own in enumerate(self._ids) if body in self._held or self._names[body] in self._touchable
            }
            is_link = self.model.body_rootid == _senses.ROBOT
            meant.update(np.flatnonzero(is_link).tolist())
            # Two links never touch on purpose. The robot's come first, so a pair of them ends with one.
            self._bumps.update(pair for pair in pairs if is_link[pair[1]] or not meant.issuperset(pair))

    def _config(self) -> Array:
        return np.array([self.data.joint(joint).qpos[0] for joint in self._joints])

    def _inform_referee(self) -> None:
        poses = [_senses.pose_of(self.data, own) for own in self._ids[: self._posed_count]]
        jointed = self._names[self._movable_count : self._posed_count]
        values = [self.data.joint(f"body:{name}").qpos[0] for name in jointed]
        self._referee.update(self._config(), poses, values, self._gripped())
