//! The user's own samplers: for the motions of an action, and for placements.

use std::time::Duration;

use tampr::{Body, Planner, Pose, Region, Robot, Scene, Segment, Situation, pose};
use tampr_robot::math::Vector;

use crate::arrangements::{ARM, table_with, thing};
use crate::planning::{actions, picks};
use crate::{checked, oracle, scene};

const WIPING: &str = "domain = '(define (domain chores) (:predicates (clean)) \
    (:action wipe :parameters (?s - body) :precondition (and (sponge ?s) (holding ?s)) :effect (clean)))'\n";

fn dirty_table() -> String {
    let things = [
        thing("region", "top", "size = [0.6, 1.1]", [0.55, 0.0, 0.0]),
        thing("movable", "pad", "box = [0.05, 0.05, 0.05]\ntags = ['sponge']", [0.5, -0.35, 0.025]),
        thing("movable", "can", "cylinder = { radius = 0.03, length = 0.1 }", [0.5, 0.2, 0.05]),
    ];
    WIPING.to_owned() + &table_with(ARM, "(clean)", things)
}

/// Takes the sponge along a line a millimetre above the table.
fn wipe(now: &mut Situation) -> Option<Vec<Segment>> {
    let (grasp, yaw) = (now.held()?.1, 6.3 * now.random());
    let tool = |y: f64| pose([0.5, y, 0.026], [0.0, 0.0, yaw]) * grasp.inverse();
    (now.arguments() == ["pad"]).then(|| vec![Segment::Free(tool(0.0)), Segment::Straight(vec![tool(0.3)])])
}

#[test]
fn what_is_in_the_way_of_a_users_motion_is_moved_first() {
    let (text, scene) = (dirty_table(), scene(&dirty_table()));
    for seed in 0..8 {
        let plan = Planner::new().seed(seed).action("Wipe", wipe).plan(&scene).unwrap();
        scene.check(&plan).unwrap();
        assert_eq!(picks(&plan), ["can", "pad"]);
        assert_eq!(actions(&plan)[3..], ["(wipe:1 pad)", "(wipe:2 pad)", "(wipe pad)"]);
        assert!((oracle::replay_every(0.005, &text, &plan, 5e-4)["pad"].y - 0.3).abs() < 1e-3);
    }
}

#[test]
fn a_users_action_turns_a_valve() {
    let domain = "domain = '(define (domain pipes) (:predicates (shut)) (:action turn :effect (shut)))'\n";
    let valve = thing(
        "jointed",
        "valve",
        "box = [0.1, 0.02, 0.04]\njoint = { kind = 'hinge', axis = [0, 0, 1], range = [0, 1.6] }",
        [0.55, 0.0, 0.2],
    );
    let text = domain.to_owned() + &table_with(ARM, "(shut)", [valve]);
    let turn = |now: &mut Situation| {
        let (grasp, hub) = (now.grasp("valve")?, now.pose("valve")?);
        let turned = |step: i32| hub * Pose::rotation(Vector::z() * 0.05 * f64::from(step)) * hub.inv_mul(&grasp);
        let back = |tool: Pose| tool * Pose::translation(0.0, 0.0, -0.08);
        Some(vec![
            Segment::Free(back(grasp)),
            Segment::Straight(vec![grasp]),
            Segment::Grasp("valve".to_owned()),
            Segment::Straight((1..=30).map(turned).collect()),
            Segment::Release,
            Segment::Straight(vec![back(turned(30))]),
        ])
    };
    let plan = Planner::new().action("turn", turn).plan(&scene(&text)).unwrap();
    scene(&text.replace("goal = '(shut)'", "goal = '(and (shut) (open valve))'")).check(&plan).unwrap();
    oracle::replay_every(0.005, &text, &plan, 5e-4);
}

#[test]
fn a_sampler_that_fails_or_has_no_action_is_named() {
    let (scene, planner) = (scene(&dirty_table()), || Planner::new().time_limit(Duration::from_millis(300)));
    let far = |_: &mut Situation| Some(vec![Segment::Free(pose([9.0; 3], [0.0; 3]))]);
    let failure = planner().action("wipe", far).plan(&scene).unwrap_err();
    assert!(failure.reason().contains("(wipe pad): the robot cannot follow"), "{failure}");
    assert!(planner().action("wpie", wipe).plan(&scene).unwrap_err().reason().contains("`wpie`"));
}

#[test]
fn a_placement_sampler_decides_where_a_body_goes() {
    let corner = |region: &str, _: [f64; 4]| (region == "tray").then(|| pose([0.1, -0.05, 0.0], [0.0, 0.0, 0.4]));
    let scene = Scene::builder(Robot::arm())
        .region(Region::new("tray", [0.3, 0.3]).at([0.5, 0.3, 0.0]))
        .movable(Body::cuboid("cube", [0.05; 3]).at([0.5, -0.2, 0.025]).placement_sampler(corner))
        .goal("(in cube tray)");
    let plan = checked(&scene.clone().build().unwrap(), 0);
    let exact = scene.pose("corner", pose([0.6, 0.25, 0.025], [0.0, 0.0, 0.4])).goal("(at cube corner)");
    exact.build().unwrap().check(&plan).unwrap();
}
