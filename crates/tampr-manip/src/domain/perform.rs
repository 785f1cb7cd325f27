//! Turns a witness with nothing in its way into steps. Every path that a plan holds is proved here.

use tampr_motion::{MotionPlanner, Trajectory, append};
use tampr_robot::math::first_lanes;
use tampr_robot::{Config, config_lanes};

use crate::rules::grip;
use crate::scene::Atom;
use crate::witness::{Cause, Destination, Moment, Passage, STRAIGHT_WAYPOINTS, Task, Witness, World};
use crate::{FreeMotion, Scene, Step};

/// What free motions keep from bodies where there is room, unless the scene says otherwise.
const DEFAULT_CLEARANCE: f64 = 0.003;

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
        let step =
            travel(scene, motion, &mut moment, witness.approach.as_ref(), pick.path()).ok_or(Cause::NoApproach)?;
        let grasp = rig.tool_pose(&moment.exit[0]).inv_mul(&moment.poses[body]);
        let width = grip(&rig.gripper, &scene.bodies[body], &grasp.inverse()).map_err(|_| Cause::NoGrasp)?;
        moment.held = Some((body, grasp));
        moment.stacks.retain(|&[above, _]| above != body);
        let name = &scene.bodies[body].name;
        steps.push(Step { action: format!("(pick {name})"), attach: Some(name.clone()), width, ..step });
    }
    if let Some((body, grasp)) = moment.held {
        motion.checker.solid.remove(body);
        motion.checker.load = Some(world.load(body, &grasp));
    }
    match (witness.task, moment.held, &witness.place) {
        (Task::Put(_, destination), Some((body, grasp)), Some(place)) => {
            let step =
                travel(scene, motion, &mut moment, witness.carry.as_ref(), place.path()).ok_or(Cause::NoCarry)?;
            (moment.poses[body], moment.held) = (rig.tool_pose(&moment.exit[0]) * grasp, None);
            let snapshot = moment.snapshot(scene);
            if snapshot.release_fault(body, &moment.poses[body]).is_some() {
                return Err(Cause::NoRoom);
            }
            let action = placing(scene, &moment, body, destination);
            let pairs = (0..moment.poses.len()).flat_map(|other| [[body, other], [other, body]]);
            let stacks: Vec<[usize; 2]> = pairs.filter(|&[above, below]| snapshot.rests_on(above, below)).collect();
            moment.stacks.extend(stacks);
            steps.push(Step { action, release: Some(scene.bodies[body].name.clone()), ..step });
        }
        (Task::Enter(region) | Task::Leave(region), ..) => {
            let step = travel(scene, motion, &mut moment, witness.carry.as_ref(), &[]).ok_or(Cause::NoApproach)?;
            let verb = if witness.task == Task::Enter(region) { "enter" } else { "leave" };
            steps.push(Step { action: format!("({verb} {})", scene.regions[region].name), ..step });
        }
        _ => {}
    }
    Ok((steps, moment))
}

/// The proved motion out by the robot's exit, along `route`, and in by `leg`, which becomes the next exit.
fn travel(
    scene: &Scene,
    motion: &mut MotionPlanner,
    moment: &mut Moment,
    route: Option<&Passage>,
    leg: &[Config],
) -> Option<Step> {
    let kinematics = motion.checker.kinematics();
    let mut guess = moment.exit.clone();
    append(kinematics, &mut guess, route?.path());
    append(kinematics, &mut guess, leg.iter().rev());

    let clearances = scene.clearance.map_or(vec![DEFAULT_CLEARANCE, 0.0], |required| vec![required]);
    let (clearance, [first, last], free) = clearances.into_iter().find_map(|clearance| {
        motion.keeping(clearance, |motion| {
            let first = departure(motion, &moment.exit)?;
            let last = guess.len() - 1 - departure(motion, leg)?;
            let free = motion.skip_waypoints(&guess[first..=last]);
            Some((clearance, [first, last], motion.finish(&free)?))
        })
    })?;
    let mut path = follow(motion, &guess[..=first])?;
    let waypoints = [path.len() - 1, path.len() + free.len() - 2];
    path.extend(free.into_iter().chain(follow(motion, &guess[last..])?.into_iter().skip(1)).skip(1));

    moment.exit = vec![path[path.len() - 1].clone()];
    append(kinematics, &mut moment.exit, leg);
    let robot = &scene.rig.robot;
    let path: Vec<Vec<f64>> = path.iter().map(|config| robot.outward(config)).collect();
    let (trajectory, free_motion) =
        (Trajectory::along(&path, robot.rate_limits()), Some(FreeMotion { waypoints, clearance }));
    Some(Step { path, trajectory, free_motion, ..Step::default() })
}

fn follow(motion: &mut MotionPlanner, leg: &[Config]) -> Option<Vec<Config>> {
    let ends = [leg.first()?, leg.last()?];
    if leg.len() > 2 && motion.checker.prove(ends[0], ends[1]) {
        Some(ends.map(Config::clone).into())
    } else {
        motion.finish(leg)
    }
}

/// The waypoint at which free motion may take over from a leg: after its straight part, with the clearance from there on.
fn departure(motion: &mut MotionPlanner, leg: &[Config]) -> Option<usize> {
    let (straight, Some(outer)) = (leg.len().clamp(1, STRAIGHT_WAYPOINTS) - 1, leg.len().checked_sub(1)) else {
        return Some(0);
    };
    let free = motion.checker.contacts(&config_lanes(|lane| leg[lane.min(outer)].clone()), first_lanes(leg.len())).free;
    (straight..=outer).rev().take_while(|waypoint| free >> waypoint & 1 == 1).last()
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
