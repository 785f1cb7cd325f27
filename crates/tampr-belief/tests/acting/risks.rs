//! Steps are clear of the true bodies, and not only of the estimates.

use tampr_belief::setting::Setting;
use tampr_belief::{Ending, Simulation};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;

use crate::{HIDDEN, changed, executive, hidden, overhead, play};

fn check_successes(scene: &Scene, seeds: impl IntoIterator<Item = u64>) {
    for seed in seeds {
        let (episode, world) = play(scene, seed);
        assert_eq!(world.failure(&episode), None, "seed {seed}");
    }
}

/// If only the estimate is tested, these seeds draw a grasp that leaves the palm or a finger a millimetre or two.
#[test]
fn a_grasp_leaves_room_for_the_error_in_the_estimate() {
    check_successes(&hidden(|_| {}), [273, 363, 440, 537, 545, 696, 738, 965, 997]);
}

/// The fingers clear a box by 12.5 mm, so that takes dozens of detections.
#[test]
fn a_noisy_camera_is_read_until_the_grasp_is_sure() {
    check_successes(&hidden(|it| it.position_noise = 0.01), 0..30);
}

/// In these seeds a box is slid against a finger, or to where it hides the can and is itself out of sight.
#[test]
fn bodies_that_are_slid_at_the_worst_moment_are_not_hit() {
    check_successes(&hidden(|it| it.move_rate = 0.6), [189, 222, 225, 384, 469]);
    check_successes(&hidden(|_| {}), [6634]);
}

#[test]
fn the_fingers_withdraw_clear_of_a_box_that_may_have_been_slid_against_one() {
    let text = HIDDEN.replace("(in can tray)", "(and (in oats counter) (in tea counter))");
    let [told, real] = [0.05, 0.0]
        .map(|move_rate| changed(&text, |it| *it = tampr_scene::Uncertainty { move_rate, ..Default::default() }));
    let setting = Setting::new(&real);
    for seed in 0..10 {
        let mut world = Simulation::new(&real, seed).unwrap();
        let episode = executive(&told, seed).run(&mut world);
        assert!(world.is_success(), "seed {seed}: {}", episode.ending);
        let body = setting.body_named(episode.turns[1].step.release.as_ref().unwrap()).unwrap();
        for side in [-1.0, 1.0] {
            let mut situation = crate::situation_at(&setting, &world.chronicle(&episode).entries[2]);
            let slide = setting.tool_pose(&situation.exit[0]) * Vector::y() * side * 0.0124;
            situation.poses[body] = situation.poses[body].map(|pose| Pose::from(slide) * pose);
            assert_eq!(setting.fault(&situation, &[], &episode.turns[2].step), None, "seed {seed}");
        }
    }
}

#[test]
fn a_grasp_that_no_camera_can_make_sure_of_is_refused() {
    let text = r#"
        goal = "(holding block)"
        robot = { builtin = "arm" }
        movable = [{ name = "block", box = [0.07, 0.07, 0.1], position = [0.6, 0, 0.05] }]
    "#;
    let seen_from = |height: f64| changed(text, |it| (it.cameras, it.position_noise) = (vec![overhead(height)], 0.008));
    check_successes(&seen_from(2.0), [0]);

    let (episode, _) = play(&seen_from(10.0), 0);
    assert!(matches!(episode.ending, Ending::NoPlan(_)) && episode.turns.is_empty(), "{}", episode.ending);
    assert!(episode.ending.to_string().contains("no camera can tell precisely enough where `block` is"));
}
