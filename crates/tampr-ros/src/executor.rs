//! Sends a program's goals, each command's as soon as those that it waits for have ended.

use std::time::{Duration, Instant};

use tampr::ros::{Command, JointTrajectoryPoint, Message, Program, Time};

use crate::action::{self, Action};
use crate::network::poll;
use crate::{JointStates, Network, Stop};

/// Controllers that must start together are told to start this many seconds from now.
const LEAD: f64 = 0.5;
/// A robot is given this long to come to where it should be.
const SETTLING: Duration = Duration::from_secs(2);
/// A motion may take this many times as long as planned, as it does when an operator turns the speed down.
const SLOWEST: f64 = 20.0;

/// A program whose controllers have all answered.
pub struct Executor<'a> {
    network: &'a Network,
    states: &'a mut JointStates,
    program: &'a Program,
    tolerance: f64,
    /// One for each controller that has a goal.
    actions: Vec<Option<Box<dyn Action>>>,
    /// One for each command.
    stages: Vec<Stage>,
}

#[derive(Clone, PartialEq)]
enum Stage {
    Waiting,
    /// Since this time, the robot is being checked to be where the motion starts.
    Starting(Instant),
    /// Its goals were sent at this time, and these controllers have yet to end theirs.
    Running(Instant, Vec<usize>),
    /// Since this time, the robot is being checked to be where the motion ends.
    Arriving(Instant),
    Done,
}

impl<'a> Executor<'a> {
    /// Finds every controller that has a goal. The robot counts as being somewhere if each joint is within `tolerance`.
    pub fn connect(
        network: &'a mut Network,
        states: &'a mut JointStates,
        program: &'a Program,
        tolerance: f64,
    ) -> Result<Self, Stop> {
        let is_used = |index| program.commands.iter().flat_map(|it| &it.goals).any(|goal| goal.controller == index);
        let actions = (program.controllers.iter().enumerate())
            .map(|(index, controller)| is_used(index).then(|| action::client(network, controller)).transpose());
        let mut actions = actions.collect::<Result<Vec<_>, _>>()?;
        let mut absent = Vec::new();
        network.wait(network.patience, || {
            absent.clear();
            for action in actions.iter_mut().flatten() {
                absent.extend((!action.is_connected()?).then(|| action.name().to_owned()));
            }
            Ok(absent.is_empty().then_some(()))
        })?;
        if !absent.is_empty() {
            let (names, where_) = (absent.join("` or `"), network.in_vain());
            return Err(Stop(format!("no controller answered at `{names}` {where_}; `--controllers` names others")));
        }
        Ok(Self { network, states, program, tolerance, actions, stages: vec![Stage::Waiting; program.commands.len()] })
    }

    /// Runs the program, if the joints are at their `start`. `on_start` hears of each command, and must itself carry out
    /// those that have no goals. If anything fails, every goal is cancelled.
    pub fn run(
        mut self,
        start: &[(String, f64)],
        mut on_start: impl FnMut(&Command) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (network, since) = (self.network, self.fresh()?);
        let mut deviation = None;
        network.wait(SETTLING, || {
            deviation = self.states.update()?.deviation(start, self.tolerance, since);
            Ok(deviation.is_none().then_some(()))
        })?;
        if let Some(deviation) = deviation {
            return Err(Stop(format!("the robot is not where the plan starts: {deviation}")));
        }
        let outcome = network.wait(Duration::MAX, || {
            if let Some(topic) = self.states.update()?.silent_topic(network.patience) {
                return Err(Stop(format!("nothing more came on `{topic}` {}", network.in_vain())));
            }
            for (index, command) in self.program.commands.iter().enumerate() {
                let in_step = |Stop(cause)| Stop(format!("in step {}, {}: {cause}", command.step, command.action));
                self.advance(index, &mut on_start).map_err(in_step)?;
            }
            Ok(self.stages.iter().all(|stage| *stage == Stage::Done).then_some(()))
        });
        outcome.map(drop).map_err(|Stop(cause)| Stop(cause + &self.halt()))
    }

    fn advance(&mut self, index: usize, on_start: &mut impl FnMut(&Command) -> Result<(), Stop>) -> Result<(), Stop> {
        let command = &self.program.commands[index];
        self.stages[index] = match self.stages[index].clone() {
            Stage::Waiting if command.after.iter().all(|&earlier| self.stages[earlier] == Stage::Done) => {
                on_start(command)?;
                Stage::Starting(self.fresh()?)
            }
            Stage::Starting(since) if self.is_at(command, <[_]>::first, since, "starts")? => {
                // The stage is set first, so that a goal is cancelled if the next cannot be sent.
                let controllers = Vec::from_iter(command.goals.iter().map(|goal| goal.controller));
                let robot = controllers.first().and_then(|&it| self.program.controllers[it].robot.as_deref());
                let start = if controllers.len() > 1 { self.states.now(robot) + LEAD } else { 0.0 };
                self.stages[index] = Stage::Running(Instant::now(), controllers);
                let mut goals = command.goals.iter();
                return goals
                    .try_for_each(|it| self.action(it.controller).send(&it.message, Time::from_seconds(start)));
            }
            Stage::Running(_, busy) if busy.is_empty() => Stage::Arriving(self.fresh()?),
            Stage::Running(sent, busy) => return busy.into_iter().try_for_each(|it| self.watch(index, it, sent)),
            Stage::Arriving(since) if self.is_at(command, <[_]>::last, since, "ends")? => Stage::Done,
            _ => return Ok(()),
        };
        Ok(())
    }

    /// Looks at one goal of a running command.
    fn watch(&mut self, index: usize, controller: usize, sent: Instant) -> Result<(), Stop> {
        let (command, patience) = (&self.program.commands[index], self.network.patience.as_secs_f64());
        let planned = self.points(command, <[_]>::last).map(|(_, point)| point.time_from_start.seconds());
        let (limit, waited) = (patience + SLOWEST * planned.fold(1.0, f64::max), sent.elapsed().as_secs_f64());
        let action = self.action(controller);
        let (ending, name) = (action.poll()?, action.name().to_owned());
        let fault = match ending {
            None if action.is_unanswered() && waited > patience => Some(format!("did not answer within {patience} s")),
            None => (waited > limit).then(|| format!("has not finished after {limit:.0} s")),
            Some(ending) => {
                if let Stage::Running(_, busy) = &mut self.stages[index] {
                    busy.retain(|&other| other != controller);
                }
                // Fingers that close on a body are meant to stall, though many controllers call that a failure.
                ending.fault.filter(|_| !(ending.has_stalled && command.attach.is_some()))
            }
        };
        fault.map_or(Ok(()), |fault| Err(Stop(format!("`{name}` {fault}"))))
    }

    /// Whether the joints are at one `end` of a motion. It is an error if they have had time to get there. A controller
    /// with no tolerances reports success wherever its joints are.
    fn is_at(&self, command: &Command, end: End, since: Instant, verb: &str) -> Result<bool, Stop> {
        let joints = |(controller, point): (usize, &JointTrajectoryPoint)| {
            Vec::from_iter(self.program.controllers[controller].scene_joints().zip(point.positions.iter().copied()))
        };
        let wanted = Vec::from_iter(self.points(command, end).flat_map(joints));
        match self.states.deviation(&wanted, self.tolerance, since) {
            Some(deviation) if since.elapsed() > SETTLING => {
                Err(Stop(format!("the robot is not where the motion {verb}: {deviation}")))
            }
            deviation => Ok(deviation.is_none()),
        }
    }

    /// The point at one end of each trajectory of a motion, with its controller. One for fingers has only its target.
    fn points<'c>(&self, command: &'c Command, end: End) -> impl Iterator<Item = (usize, &'c JointTrajectoryPoint)> {
        command.goals.iter().filter_map(move |goal| match &goal.message {
            Message::Trajectory(it) if it.points.len() > 1 => Some((goal.controller, end(&it.points)?)),
            _ => None,
        })
    }

    /// Cancels every goal, and says which controllers did not confirm that they had stopped.
    fn halt(&mut self) -> String {
        let running =
            self.stages.iter().filter_map(|it| if let Stage::Running(_, busy) = it { Some(busy) } else { None });
        let mut busy = Vec::from_iter(running.flatten().copied());
        // A controller that cannot be reached must not keep the others from being stopped.
        busy.iter().for_each(|&controller| _ = self.action(controller).cancel());
        _ = poll(self.network.patience, || {
            busy.retain(|&controller| !matches!(self.action(controller).poll(), Ok(Some(_))));
            Ok(busy.is_empty().then_some(()))
        });
        let warning = |it| format!("\n`{}` did not confirm that it stopped, and may be moving", self.action(it).name());
        busy.into_iter().map(warning).collect()
    }

    /// The time after which a joint's value is new.
    fn fresh(&mut self) -> Result<Instant, Stop> {
        self.states.update().map(|_| Instant::now())
    }

    fn action(&mut self, controller: usize) -> &mut dyn Action {
        self.actions[controller].as_deref_mut().expect("each controller with a goal has a client")
    }
}

type End = fn(&[JointTrajectoryPoint]) -> Option<&JointTrajectoryPoint>;
