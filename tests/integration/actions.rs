//! The seams of the core: an action from outside, and a world state with two grippers.

use smallvec::SmallVec;
use tampr::{Axis, Cause, Gripper, Status, StepKind};
use tampr_actions::sampling::Context;
use tampr_actions::{Action, Actions, Aim, Candidate, Effect, FailureReason, Operator};
use tampr_plan::{Event, Label, Segment, WorldState};
use tampr_planner::Search;
use tampr_scene::{Atom, Scene};

use crate::scene;

const SCENE: &str = r#"
    goal = "(and (in lid tray) (robot-at rest))"
    robot = { urdf = "gantry.urdf", gripper = { kind = "contact", link = "cup", approach = "-z" }, start = { x = 0, y = 0, z = 0, turn = 0 } }
    fixed = [{ name = "bench", box = [1.2, 0.8, 0.04], position = [0, 0, -0.02] }]
    region = [{ name = "tray", size = [0.2, 0.2], position = [0.36, 0, 0] }]
    posture = [{ name = "rest", joints = { x = -0.3 } }]
    movable = [
      { name = "lid", box = [0.06, 0.06, 0.04], position = [0.06, 0, 0.02] },
      { name = "tag", box = [0.06, 0.06, 0.04], position = [0.06, 0.2, 0.02] },
    ]"#;

/// Goes to a posture under a name of its own, which its label must spell out.
struct Retire;

impl Action for Retire {
    fn aims_for(&self, _: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        matches!(wish, Aim::Make(Atom::RobotAt { .. }, true)).then_some(wish).into_iter().collect()
    }

    fn operator(&self, _: &Scene, aim: Aim) -> Operator {
        let Aim::Make(atom, value) = aim else { unreachable!() };
        Operator { effects: vec![Effect::new(atom, value)], ..Operator::default() }
    }

    fn sample(&self, context: &mut Context, _: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let target = context.target(context.scene.postures[0].1.clone());
        context.moving_to(("(retire rest)".to_owned(), StepKind::Other), target.as_slice())
    }

    fn validate(&self, _: &Scene, label: &Label) -> Result<(), String> {
        if label.verb == "retire" && label.arguments != "rest" { Err("no such place".to_owned()) } else { Ok(()) }
    }

    fn explain(&self, _: &Scene, _: Aim, _: FailureReason) -> Cause {
        Cause::default()
    }
}

#[test]
fn the_search_and_the_checker_take_an_action_that_they_have_never_heard_of() {
    let (scene, actions) = (scene(SCENE), &Actions::new([std::sync::Arc::new(Retire) as _]));
    let alone = crate::scene(&SCENE.replace("(in lid tray)", ""));
    let search = Search {
        seed: 0,
        threads: 1,
        persists: false,
        timing: Default::default(),
        actions,
        advisor: None,
        without: None,
        halt: &|| None,
    };
    let mut plan = search.run(&alone, |_| {});
    assert_eq!(Vec::from_iter(plan.steps.iter().map(|step| &step.action)), ["(retire rest)"]);
    assert_eq!(actions.check(&alone, &plan), Ok(()));
    plan.steps[0].action = "(retire elsewhere)".to_owned();
    assert!(actions.check(&alone, &plan).unwrap_err().message.contains("no such place"));
    // With no action that moves a body, the whole goal is out of its reach.
    assert_ne!(search.run(&scene, |_| {}).status, Status::Solved);
}

#[test]
fn two_grippers_hold_two_bodies_or_hand_one_over() {
    let mut scene = Scene::clone(&scene(SCENE));
    scene.add_gripper(Gripper::contact("carriage", Axis::NegZ)).unwrap();
    let (mut state, [lid, tag]) = (WorldState::start(&scene), [0, 1]);
    let take = |state: &mut WorldState, to: [f64; 4], events: &[Event]| {
        state.apply(
            &scene,
            &Segment { pushed: None, path: vec![state.config.clone(), to[..].into()], events: events.into() },
        );
        [lid, tag].map(|body| state.poses[body].translation.vector.map(|it| (it * 1e3).round()).into())
    };
    take(
        &mut state,
        [0.0, 0.0, 0.2, 0.0],
        &[Event::Attach { gripper: 0, body: lid }, Event::Attach { gripper: 1, body: tag }],
    );
    // The cup rises with the ram, and the carriage does not.
    let both: [[f64; 3]; 2] = take(&mut state, [0.1, 0.0, 0.1, 0.0], &[Event::Release { gripper: 1, settles: true }]);
    assert_eq!(both, [[160.0, 0.0, 120.0], [160.0, 200.0, 20.0]]);
    let handover = [Event::Attach { gripper: 1, body: lid }, Event::Release { gripper: 0, settles: true }];
    take(&mut state, [0.1, 0.0, 0.1, 0.0], &handover);
    assert_eq!(take(&mut state, [0.2, 0.0, 0.0, 0.0], &[]), [[260.0, 0.0, 120.0], [160.0, 200.0, 20.0]]);
    assert!(state.is_held(lid) && !state.is_held(tag));
}
