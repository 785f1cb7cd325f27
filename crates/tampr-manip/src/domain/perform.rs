//! Turns a witness with nothing in its way into steps. Every path that a plan holds is proved here.

use tampr_motion::{MotionPlanner, Path, append};
use tampr_robot::Config;

use crate::rules::grasp_fault;
use crate::scene::Atom;
use crate::witness::{Cause, Destination, Moment, Passage, STRAIGHT_WAYPOINTS, Task, Witness, World};
use crate::{Scene, Step};

/// The steps of a complete witness, and where they leave everything. `motion` must have every body at rest as solid.
pub(super) fn perform(
    world: &World,
    moment: &Moment,
    witness: &Witness,
    motion: &mut MotionPlanner,
) -> Result<(Vec<Step>, Moment), Cause> {
    let _span = tracing::trace_span!("perform").entered();
    let (scene, rig) = (world.scene, &world.scene.rig);
    let mut moment = moment.clone();
    let mut steps = Vec::new();
    if let Some((body, pick)) = witness.task.body().zip(witness.pick.as_ref()) {
        let path = travel(motion, &mut moment, witness.approach.as_ref(), pick.path()).ok_or(Cause::NoApproach)?;
        let grasp = rig.tool_pose(&moment.exit[0]).inv_mul(&moment.poses[body]);
        if grasp_fault(&rig.gripper, &scene.bodies[body], &grasp.inverse()).is_some() {
            return Err(Cause::NoGrasp);
        }
        moment.held = Some((body, grasp));
        moment.stacks.retain(|&[above, _]| above != body);
        let name = &scene.bodies[body].name;
        steps.push(Step { attach: Some(name.clone()), ..step(scene, format!("(pick {name})"), &path) });
    }
    if let Some((body, grasp)) = moment.held {
        motion.checker.solid.remove(body);
        motion.checker.load = Some(world.load(body, &grasp));
    }
    match (witness.task, moment.held, &witness.place) {
        (Task::Put(_, destination), Some((body, grasp)), Some(place)) => {
            let path = travel(motion, &mut moment, witness.carry.as_ref(), place.path()).ok_or(Cause::NoCarry)?;
            (moment.poses[body], moment.held) = (rig.tool_pose(&moment.exit[0]) * grasp, None);
            let snapshot = moment.snapshot(scene);
            if snapshot.release_fault(body, &moment.poses[body]).is_some() {
                return Err(Cause::NoRoom);
            }
            let action = placing(scene, &moment, body, destination);
            let pairs = (0..moment.poses.len()).flat_map(|other| [[body, other], [other, body]]);
            let stacks: Vec<[usize; 2]> = pairs.filter(|&[above, below]| snapshot.rests_on(above, below)).collect();
            moment.stacks.extend(stacks);
            steps.push(Step { release: Some(scene.bodies[body].name.clone()), ..step(scene, action, &path) });
        }
        (Task::Enter(region) | Task::Leave(region), ..) => {
            let path = travel(motion, &mut moment, witness.carry.as_ref(), &[]).ok_or(Cause::NoApproach)?;
            let verb = if witness.task == Task::Enter(region) { "enter" } else { "leave" };
            steps.push(step(scene, format!("({verb} {})", scene.regions[region].name), &path));
        }
        _ => {}
    }
    Ok((steps, moment))
}

/// The proved path out by the robot's exit, along `route`, and in by `leg`, which becomes the next exit.
fn travel(motion: &mut MotionPlanner, moment: &mut Moment, route: Option<&Passage>, leg: &[Config]) -> Option<Path> {
    let kinematics = motion.checker.kinematics();
    let mut guess = moment.exit.clone();
    append(kinematics, &mut guess, route?.path());
    append(kinematics, &mut guess, leg.iter().rev());

    let straight = |waypoints: usize| waypoints.clamp(1, STRAIGHT_WAYPOINTS) - 1;
    let (first, last) = (straight(moment.exit.len()), guess.len() - 1 - straight(leg.len()));
    let mut path = vec![guess[0].clone()];
    for stretch in [&guess[..=first], &guess[first..=last], &guess[last..]] {
        path.extend(motion.finish(stretch)?.into_iter().skip(1));
    }
    moment.exit = vec![path[path.len() - 1].clone()];
    append(kinematics, &mut moment.exit, leg);
    Some(path)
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
        _ => format!("(park {name})"),
    }
}

fn step(scene: &Scene, action: String, path: &[Config]) -> Step {
    let waypoint =
        |config: &Config| config.iter().enumerate().map(|(joint, value)| value + scene.joint_offset(joint)).collect();
    Step { action, path: path.iter().map(waypoint).collect(), attach: None, release: None }
}
