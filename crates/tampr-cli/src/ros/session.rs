//! Measures, plans, asks and executes.

use std::error::Error;
use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use tampr::ros::{Command, Program};
use tampr::{Cancellation, Changes, NoPlan, Plan, Scene};
use tampr_ros::{Executor, JointStates, Network, Stop, Surroundings, finger_joints};
use tampr_view::Page;

use super::Arguments;
use crate::options::{check_outputs, save};
use crate::plan::summary;
use crate::view::save_page;
use crate::{Outcome, interruption, say, warn};

/// A gap between fingers that is measured within this many metres of the scene's is taken to be that.
const GAP_NOISE: f64 = 2e-4;

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    match session(arguments) {
        Err(error) if error.is::<Stop>() => {
            warn(&format!("stopped: {error}"));
            Ok(false)
        }
        outcome => outcome.map(|()| true),
    }
}

fn session(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let (described, controllers) = (Scene::load(&arguments.scene)?, arguments.controllers.load()?);
    let given = arguments.plan.as_ref().map(Plan::load).transpose()?;
    let inputs = || described.sources().iter().chain(&arguments.controllers.files).chain(&arguments.plan);
    check_outputs(arguments.output.iter().chain(&arguments.html), inputs())?;

    let cancellation = interruption()?;
    let mut network = Network::join(&arguments.namespace, arguments.wait, cancellation.clone())?;
    let mut states = JointStates::listen(&mut network, &described)?;
    states.check_locked(&described, arguments.tolerance)?;
    let mut scene = at_start(&described, &states, given.as_ref())?;
    if let Some(name) = &arguments.planning_scene {
        let Surroundings { poses, obstacles } = Surroundings::fetch(&mut network, name, &scene)?;
        say(&format!("From MoveIt: {} poses of the scene's bodies, and {} obstacles", poses.len(), obstacles.len()))?;
        let changes = poses.into_iter().fold(Changes::new(), |changes, (name, pose)| changes.pose(name, pose));
        let built = scene.changed(&obstacles.into_iter().fold(changes, Changes::fixed));
        scene = built.map_err(|error| Stop(format!("with MoveIt's planning scene, {error}")))?;
    }

    crate::adjust::report(described.adjustments());
    crate::adjust::report(scene.adjustments());
    let planner = arguments.search.planner().improve(arguments.improve.unwrap_or_default());
    let outcome = given.map_or_else(|| planner.cancellation(&cancellation).plan(&scene), Ok);
    if let Some(page) = &arguments.html {
        let plan = outcome.as_ref().unwrap_or_else(NoPlan::report);
        save_page(page, |title| Page::new(title, &scene, Some(plan)), &arguments.scene, inputs())?;
    }
    let plan = outcome.map_err(|failure| Stop(failure.reason().to_owned()))?;
    scene.check(&plan).map_err(|violation| Stop(format!("the plan is not valid here: {violation}")))?;
    if let Some(output) = &arguments.output {
        save(output, &plan.to_json(), inputs())?;
    }
    say(&summary(&plan))?;

    let program = Program::new(&plan, Some(&scene), &controllers)?;
    if let Some(own) = program.commands.iter().find(|it| it.goals.is_empty() && arguments.own_actions.is_none()) {
        let (step, action) = (own.step, &own.action);
        return Err(format!("step {step}, {action}, is not for a controller; give `--own-actions PROGRAM`").into());
    }
    let executor = Executor::connect(&mut network, &mut states, &program, arguments.tolerance)?;
    if arguments.dry_run {
        return Ok(say("Every controller answered. Nothing was moved.")?);
    } else if !arguments.yes && std::io::stdin().is_terminal() && !is_confirmed(&cancellation) {
        return Err(Stop("nothing was moved".to_owned()).into());
    }
    let mut announced = std::collections::HashSet::new();
    executor.run(&Vec::from_iter(scene.joints().into_iter().zip(scene.robot().start())), |command| {
        if announced.insert(command.step) {
            // A log that cannot be written is no reason to stop a robot.
            _ = say(&format!("Running {}. {}", command.step, command.action));
        }
        let own = arguments.own_actions.as_ref().filter(|_| command.goals.is_empty());
        own.map_or(Ok(()), |program| carry_out(program, command))
    })?;
    Ok(say("Done.")?)
}

/// The scene with the robot where it says that it is, or where a plan that was given starts.
fn at_start(scene: &Scene, states: &JointStates, plan: Option<&Plan>) -> Result<Scene, Stop> {
    let planned = |joint: &String| {
        let waypoint = plan?.steps.iter().find_map(|step| step.path.first())?;
        waypoint.get(plan?.joints.iter().position(|name| name == joint)?).copied()
    };
    let mut changes = Changes::new();
    for joint in scene.joints() {
        changes = planned(&joint).or(states.get(&joint)).into_iter().fold(changes, |it, value| it.joint(&joint, value));
    }
    for joint in finger_joints(scene) {
        match states.get(&joint) {
            Some(value) if is_as_described(scene, &joint, value) => {}
            Some(value) => changes = changes.joint(&joint, value),
            None => warn(&format!("The joint states lack `{joint}`, so it is taken to be where the scene says.")),
        }
    }
    scene.changed(&changes).map_err(|error| Stop(format!("with the robot where it starts, {error}")))
}

/// Fingers that are a hair from fully open would otherwise get a step of their own.
fn is_as_described(scene: &Scene, joint: &str, value: f64) -> bool {
    let mut fingers = scene.rigs.iter().filter_map(|rig| rig.fingers.as_ref()).filter(|it| it.joint == joint);
    fingers.any(|it| (it.width_at(value) - it.width_at(it.start)).abs() < GAP_NOISE)
}

/// Reading a line would outlast Ctrl-C, so another thread does that.
fn is_confirmed(cancellation: &Cancellation) -> bool {
    warn("Move the robot? [y/N]");
    let reader = std::thread::spawn(|| std::io::stdin().lines().next()?.ok());
    while !reader.is_finished() && !cancellation.is_cancelled() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let answer = (!cancellation.is_cancelled()).then(|| reader.join().ok()?).flatten();
    answer.is_some_and(|answer| ["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

fn carry_out(program: &Path, command: &Command) -> Result<(), Stop> {
    let words = command.action.trim_matches(['(', ')']).split_whitespace();
    match std::process::Command::new(program).args(words).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Stop(format!("{} failed, with {status}", program.display()))),
        Err(error) => Err(Stop(format!("{} cannot be run: {error}", program.display()))),
    }
}
