//! Works out where a witness with nothing in its way leaves everything, and the steps that it takes.

use tampr_motion::append;
use tampr_robot::Config;

use super::proof::Stage;
use crate::rules::{door_fault, grip};
use crate::scene::Atom;
use crate::witness::{Destination, Moment, Passage, Snag, Task, Witness, World};
use crate::{Scene, Step};

/// The stages of a complete witness, still to be proved, and the moment after them. `world` must show `moment`.
pub(super) fn perform(world: &World, moment: &Moment, witness: &Witness) -> Result<(Vec<Stage>, Moment), Snag> {
    let (scene, rig) = (world.scene, &world.scene.rig);
    let mut moment = moment.clone();
    let mut stages = Vec::new();
    if let Some((body, pick)) = witness.task.body().zip(witness.pick.as_ref()) {
        let mut stage = travel(world, &mut moment, witness.approach.as_ref(), pick.path(), Snag::NoApproach)?;
        let (grasp, name) = (rig.tool_pose(&moment.exit[0]).inv_mul(&moment.poses[body]), &scene.bodies[body].name);
        let width = grip(&rig.gripper, &scene.bodies[body], &grasp.inverse()).map_err(|_| Snag::NoGrasp)?;
        moment.held = Some((body, grasp));
        moment.stacks.retain(|&[above, _]| above != body);
        stage.step = Step { action: format!("(pick {name})"), attach: Some(name.clone()), width, ..Step::default() };
        stages.push(stage);
    }
    let (route, leg) = (witness.carry.as_ref(), witness.place.as_ref().map_or(&[][..], |place| place.path()));
    let (verb, name) = match (witness.task, moment.held) {
        (Task::Put(_, destination), Some((body, grasp))) => {
            let mut stage = travel(world, &mut moment, route, leg, Snag::NoCarry)?;
            (moment.poses[body], moment.held) = (rig.tool_pose(&moment.exit[0]) * grasp, None);
            if moment.snapshot(scene).release_fault(body, &moment.poses[body]).is_some() {
                return Err(Snag::NoRoom);
            }
            moment.restack(world, body, &world.placed(body, &moment.poses[body]));
            (stage.step.action, stage.step.release) =
                (placing(scene, &moment, body, destination), Some(scene.bodies[body].name.clone()));
            stages.push(stage);
            return Ok((stages, moment));
        }
        (Task::Act(rule), _) => {
            if route.is_some() {
                let stage = travel(world, &mut moment, route, leg, Snag::NoApproach)?;
                stages.push(Stage { step: Step { action: "(withdraw)".to_owned(), ..Step::default() }, ..stage });
            }
            let (stage, moment) = act(world, moment, rule)?;
            stages.push(stage);
            return Ok((stages, moment));
        }
        (Task::Enter(region), _) => ("enter", &scene.regions[region].name),
        (Task::Leave(region), _) => ("leave", &scene.regions[region].name),
        (Task::Vacate(Atom::ToolAt { pose }), _) => ("leave", &scene.poses[pose].0),
        (Task::Vacate(Atom::RobotAt { posture }), _) => ("leave", &scene.postures[posture].0),
        (Task::Reach(pose), _) => ("reach", &scene.poses[pose].0),
        (Task::Assume(posture), _) => ("assume", &scene.postures[posture].0),
        _ => return Ok((stages, moment)),
    };
    let mut stage = travel(world, &mut moment, route, leg, Snag::NoApproach)?;
    stage.step.action = format!("({verb} {name})");
    Ok((vec![stage], moment))
}

/// The motion out by the robot's exit, along `route`, and in by `leg`, which becomes the next exit.
fn travel(
    world: &World,
    moment: &mut Moment,
    route: Option<&Passage>,
    leg: &[Config],
    snag: Snag,
) -> Result<Stage, Snag> {
    let (kinematics, mut guess) = (world.scene.rig.kinematics(), moment.exit.clone());
    append(kinematics, &mut guess, route.ok_or(snag)?.path());
    append(kinematics, &mut guess, leg.iter().rev());
    let legs = [moment.exit.len(), leg.len().max(1)];
    moment.exit = guess.iter().rev().take(legs[1]).cloned().collect();
    let load = moment.held.map(|(body, grasp)| world.load(body, &grasp));
    let solid = &(&world.fixed | &world.forgotten) | &world.removable(moment);
    Ok(Stage { step: Step::default(), guess, legs, solid, load, snag })
}

/// Takes one of the user's actions, unless a door would appear where something is.
fn act(world: &World, mut moment: Moment, rule: usize) -> Result<(Stage, Moment), Snag> {
    let (rule, snapshot, before) = (&world.scene.rules[rule], moment.snapshot(world.scene), world.removable(&moment));
    if snapshot.unmet(&rule.precondition).is_some() {
        return Err(Snag::NoRoom);
    }
    moment.facts = snapshot.facts_after(rule);
    let (resting, load) = (&before & &world.movable, moment.held.map(|(body, grasp)| world.load(body, &grasp)));
    for door in world.removable(&moment).difference(&before) {
        let is_free = |config: &&Config| {
            door_fault(world.scene, &world.obstacles, door, &resting, (config, load.as_ref())).is_none()
        };
        let clear = moment.exit.iter().take_while(is_free).count();
        moment.exit.truncate(Some(clear).filter(|&clear| clear > 0).ok_or(Snag::NoRoom)?);
    }
    let step = Step { action: rule.name.clone(), ..Step::default() };
    Ok((Stage { step, guess: Vec::new(), legs: [0; 2], solid: before, load: None, snag: Snag::NoRoom }, moment))
}

fn placing(scene: &Scene, moment: &Moment, body: usize, destination: Destination) -> String {
    let snapshot = moment.snapshot(scene);
    let area = |region: usize| scene.regions[region].size.iter().product::<f64>();
    let regions = (0..scene.regions.len()).filter(|&region| snapshot.holds(Atom::In { body, region }));
    let region = regions.min_by(|&a, &b| area(a).total_cmp(&area(b))).map(Destination::Region);
    let support =
        || (0..moment.poses.len()).find(|&below| snapshot.holds(Atom::On { body, below })).map(Destination::Body);
    let name = &scene.bodies[body].name;
    match if destination == Destination::Aside { region.or_else(support) } else { Some(destination) } {
        Some(Destination::Region(region)) => format!("(place {name} {})", scene.regions[region].name),
        Some(Destination::Body(below)) => format!("(stack {name} {})", scene.bodies[below].name),
        Some(Destination::Pose(pose)) => format!("(place {name} {})", scene.poses[pose].0),
        _ => format!("(park {name})"),
    }
}
