//! One file of each format that users store, as its first release wrote it. Never change these files: add new ones.

use tampr::operators::{Learner, load_log, load_simulator};
use tampr::{Experience, Plan, Planner, Scene};

use crate::repository;

#[test]
fn a_stored_plan_is_valid_in_its_stored_scene() {
    let (scene, plan) = (repository("tests/stored/scene-1.toml"), repository("tests/stored/plan-1.json"));
    let (scene, plan) = (Scene::load(scene).unwrap(), Plan::load(plan).unwrap());
    scene.check(&plan).unwrap();
    assert_eq!(plan.steps.last().unwrap().action, "(place can tray)");
    assert!(plan.steps.iter().all(|step| step.trajectory.duration() > 0.0));
}

#[test]
fn a_stored_guide_and_stored_contexts_still_plan() {
    let scene = Scene::load(repository("tests/stored/scene-1.toml")).unwrap();
    let experience = Experience::load(repository("tests/stored/networks-1.json"), scene.robot()).unwrap();
    assert!(experience.guide.is_some() && experience.contexts.is_some());
    scene.check(&Planner::new().experience(&experience).plan(&scene).unwrap()).unwrap();
}

#[test]
fn a_stored_log_is_read_whole() {
    let domain = repository("crates/tampr-operators/domains/blocks/domain.pddl");
    let mut learner = Learner::new(load_simulator(domain, &[""; 0]).unwrap().vocabulary()).unwrap();
    load_log(&mut learner, repository("tests/stored/transitions-1.log")).unwrap();
    assert_eq!((learner.transitions(), learner.misses().unwrap()), (12, 0));
}
