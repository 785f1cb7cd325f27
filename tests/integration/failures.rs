//! Goals that cannot be met, and what the planner says about them.

use std::time::Duration;

use tampr::{Cancellation, NoPlan, Plan, Planner, Status};

use crate::planning::{picks, plans, with_goal};
use crate::{edited, scene, text};

const SWAP: &str = "tests/scenes/swap.toml";

/// The planner must end by itself.
#[track_caller]
fn fails(text: &str, status: Status, cause: &str) -> NoPlan {
    let failure = Planner::new().time_limit(Duration::from_secs(60)).plan(&scene(text)).unwrap_err();
    assert!(failure.status() == status && failure.reason().contains(cause), "{}: {failure}", failure.status());
    assert_eq!(&Plan::from_json(&failure.report().to_json()).unwrap(), failure.report());
    failure
}

#[test]
fn proves_what_the_sizes_rule_out() {
    let swap = |from, to| edited(&text(SWAP), from, to);
    fails(&swap("radius = 0.03", "radius = 0.06"), Status::Impossible, "`a` is too wide to grasp: 100.0 mm");
    let far =
        fails(&swap("[0.5, 0.15, 0.05]", "[3.0, 0.15, 0.05]"), Status::Impossible, "`a` is out of the robot's reach");
    assert_eq!(
        (&far.causes()[0].bodies[..], far.causes()[0].position),
        (&["a".to_owned()][..], Some([3.0, 0.15, 0.05]))
    );
    let small =
        fails(&swap("size = [0.07, 0.07]", "size = [0.04, 0.4]"), Status::Impossible, "`first` is too small for `b`");
    assert_eq!(small.causes()[0].region.as_deref(), Some("first"));
    fails(
        &swap("[0.5, 0.15, 0.0]", "[0.5, 1.9, 0.0]"),
        Status::Impossible,
        "place for `b` in `first` is out of the robot's reach",
    );
    fails(&swap("(in a second)", "(in a first)"), Status::Impossible, "`first` is too small for `a`, `b` together");
}

#[test]
fn proves_what_logic_rules_out() {
    for (goal, cause) in [
        ("(on a b)", "`b` is not `stackable`"),
        ("(and (in a spare) (not (in a spare)))", "cannot both hold"),
        ("(and (holding a) (holding b))", "cannot both hold"),
        ("(and (on a b) (on b a))", "above itself"),
    ] {
        fails(&with_goal(SWAP, goal), Status::Impossible, cause);
    }
    let kitchen = with_goal("scenes/kitchen.toml", "(not (clean tea))");
    fails(&kitchen, Status::Impossible, "no actions lead to (not (clean tea))");
}

#[test]
fn names_the_fixed_body_that_shuts_another_in() {
    let cover = "fixed = [{ name = \"cover\", position = [0.5, 0.15, 0.0], parts = [
        { box = [0.2, 0.2, 0.01], position = [0, 0, 0.15] },
        { box = [0.01, 0.2, 0.15], position = [0.1, 0, 0.075] }, { box = [0.01, 0.2, 0.15], position = [-0.1, 0, 0.075] },
        { box = [0.2, 0.01, 0.15], position = [0, 0.1, 0.075] }, { box = [0.2, 0.01, 0.15], position = [0, -0.1, 0.075] }] },";
    let covered = |goal| edited(&with_goal(SWAP, goal), "fixed = [", cover);
    let failure = fails(&covered("(in a spare)"), Status::Stuck, "`cover` is in the way");
    assert_eq!(failure.causes()[0].bodies, ["a", "cover"]);
    assert!(
        plans(&covered("(or (holding a) (and (in b spare) (not (in b second))))"))
            .iter()
            .all(|plan| picks(plan) == ["b"])
    );

    let walled = edited(&text("scenes/button.toml"), "while = \"(not (open))\"", "");
    assert!(fails(&walled, Status::Stuck, "no path to `parcel`").causes()[0].bodies.len() > 1);
}

#[test]
fn a_search_that_is_stopped_gives_its_furthest_steps_and_its_troubles() {
    let blocked = edited(
        &text(SWAP),
        "fixed = [",
        "fixed = [{ name = \"post\", box = [0.2, 0.2, 0.05], position = [0.1, 0.5, 0.025] },",
    );
    let blocked =
        edited(&blocked, "region = [", "region = [{ name = \"side\", size = [0.1, 0.1], position = [0.2, -0.5, 0] },");
    let scene = scene(&edited(&blocked, "(and (in a second) (in b first))", "(and (in b side) (in a spare))"));
    let stop = Cancellation::new();
    let planner = Planner::new().persist(true).time_limit(Duration::MAX).cancellation(&stop);
    let failure = planner
        .on_progress(|progress| {
            if progress.refinements >= 30 {
                stop.cancel()
            }
        })
        .plan(&scene)
        .unwrap_err();
    assert_eq!((failure.status(), failure.report().stats.refinements), (Status::Cancelled, 30));
    assert!(failure.reason().contains("no room was found for `a` in `spare`"), "{failure}");
    assert_eq!(failure.partial()[0].action, "(pick b)");
    let verdict = scene.check(&Plan::new(scene.joints(), failure.partial().to_vec())).unwrap_err();
    assert_eq!(verdict.step, None, "{verdict}");
    assert_eq!(Planner::new().time_limit(Duration::ZERO).plan(&scene).unwrap_err().status(), Status::TimedOut);
}

#[test]
fn time_that_was_spent_on_loading_counts_against_the_limit() {
    let (scene, hour) = (crate::scene(&crate::text("scenes/shelf.toml")), std::time::Duration::from_secs(3600));
    let outcome = tampr::Planner::new().time_limit(hour).time_spent(hour).plan(&scene);
    assert_eq!(outcome.unwrap_err().status(), tampr::Status::TimedOut);
}

#[test]
fn a_body_that_cannot_be_picked_up_is_not_blamed_on_its_destination() {
    let text = r#"
        goal = "(and (in book mat) (up book +x))"
        robot = { builtin = "arm" }
        fixed = [{ name = "bench", box = [2, 2, 0.04], position = [0.2, 0, -0.02] }]
        region = [{ name = "mat", size = [0.3, 0.3], position = [0.4, 0.4, 0] }]
        movable = [{ name = "book", box = [0.18, 0.13, 0.04], position = [0.5, 0, 0.02] }]"#;
    fails(text, Status::Stuck, "every grasp of `book` that was tried, since `bench` is in the way");
}

#[test]
fn a_search_that_is_stopped_names_what_the_gripper_kept_hitting() {
    // The jug could move, so no one look shows that the hand never fits into it.
    let text = r#"
        goal = "(in cube inside)"
        robot = { builtin = "arm" }
        fixed = [{ name = "bench", box = [2, 2, 0.04], position = [0.2, 0, -0.02] }]
        region = [{ name = "inside", frame = "jug", size = [0.06, 0.06], position = [0, 0, 0.01] }]
        movable = [
          { name = "cube", box = [0.03, 0.03, 0.03], position = [0.5, 0, 0.015] },
          { name = "jug", position = [0.4, 0.3, 0], parts = [
            { box = [0.08, 0.08, 0.01], position = [0, 0, 0.005] },
            { box = [0.01, 0.08, 0.2], position = [0.035, 0, 0.1] }, { box = [0.01, 0.08, 0.2], position = [-0.035, 0, 0.1] },
            { box = [0.08, 0.01, 0.2], position = [0, 0.035, 0.1] }, { box = [0.08, 0.01, 0.2], position = [0, -0.035, 0.1] },
          ] },
        ]"#;
    let cancellation = Cancellation::new();
    let mut planner = Planner::new().cancellation(&cancellation).on_progress(|progress| {
        if progress.restarts > 2 {
            cancellation.cancel();
        }
    });
    let failure = planner.plan(&scene(text)).unwrap_err();
    assert!(failure.reason().contains("that the robot can reach, since `jug` is in the way"), "{failure}");
}
