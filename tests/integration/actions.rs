//! The seams of the core: an action from outside, and a world state with two grippers.

use smallvec::SmallVec;
use tampr::{Cause, Status, StepKind};
use tampr_actions::sampling::Context;
use tampr_actions::{Action, Actions, Aim, Candidate, Effect, FailureReason, Operator};
use tampr_plan::Label;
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
