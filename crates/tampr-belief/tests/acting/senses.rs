//! What one observation does to the belief.

use tampr_belief::{Decision, Detection, Executive, News, Observation};
use tampr_robot::math::Pose;
use tampr_scene::Scene;

use crate::{changed, executive, hide, overhead};

/// A can that is in the open or under a cover, and a tray that things can ride on.
const COVERED: &str = r#"
    goal = "(in can open)"
    robot = { builtin = "arm" }
    fixed = [{ name = "cover", box = [0.3, 0.3, 0.02], position = [0.8, 0.4, 0.15] }]
    region = [
      { name = "open", size = [0.15, 0.15], position = [0.8, -0.4, 0] },
      { name = "covered", size = [0.15, 0.15], position = [0.8, 0.4, 0] },
    ]
    movable = [
      { name = "can", cylinder = { radius = 0.03, length = 0.1 }, position = [0.8, 0.4, 0.05] },
      { name = "tray", box = [0.2, 0.2, 0.02], position = [1.0, 0, 0.01], stackable = true },
    ]
"#;

fn covered(places: &[&str], miss_rate: f64) -> Scene {
    changed(COVERED, |it| {
        (it.cameras, it.miss_rate, it.position_noise) = (vec![overhead(2.0)], miss_rate, 0.002);
        hide(it, "can", places);
    })
}

fn seeing(scene: &Scene, bodies: &[(&str, [f64; 3])]) -> Observation {
    let detections = bodies.iter().map(|&(body, position)| Detection { body: body.into(), pose: Pose::from(position) });
    Observation { config: scene.robot().start(), is_holding: false, detections: detections.collect() }
}

fn mean(executive: &Executive, body: &str) -> tampr_robot::math::Vector {
    executive.belief(body).unwrap().iter().map(|guess| guess.pose.translation.vector * guess.weight).sum()
}

const TRAY: (&str, [f64; 3]) = ("tray", [1.0, 0.0, 0.01]);

#[test]
fn an_empty_look_at_one_of_two_places_leaves_an_eleventh_there() {
    let scene = covered(&["open", "covered"], 0.1);
    let mut executive = executive(&scene, 0);
    assert_eq!(executive.observe(&seeing(&scene, &[TRAY])).unwrap(), []);
    let guesses = executive.belief("can").unwrap();
    let in_the_open: f64 = guesses.iter().filter(|it| it.pose.translation.y < 0.0).map(|it| it.weight).sum();
    assert!(guesses.len() == 100 && (in_the_open - 1.0 / 11.0).abs() < 1e-9, "{in_the_open}");
}

#[test]
fn a_detection_collapses_the_belief_onto_the_surface_under_it() {
    let scene = covered(&["open", "covered"], 0.1);
    let mut executive = executive(&scene, 0);
    let mut observation = seeing(&scene, &[("can", [0.81, -0.4, 0.046]), TRAY]);
    observation.detections[0].pose *= tampr_robot::math::pose([0.0; 3], [0.05, 0.0, 0.0]);
    assert_eq!(executive.observe(&observation).unwrap(), [News::Found("can".into())]);
    let [guess] = executive.belief("can").unwrap()[..] else { panic!("there should be one pose") };
    assert!((guess.pose.translation.vector - Pose::from([0.81, -0.4, 0.05]).translation.vector).norm() < 5e-4);
    assert!(guess.pose.rotation.angle() < 1e-9);
}

#[test]
fn particles_ride_on_their_support() {
    let scene = covered(&["tray"], 0.5);
    let mut executive = executive(&scene, 0);
    let before = mean(&executive, "can");
    let news = executive.observe(&seeing(&scene, &[("tray", [1.0, -0.1, 0.01])])).unwrap();
    assert_eq!(news, [News::Moved("tray".into())]);
    assert!((mean(&executive, "can") - before + Pose::from([0.0, 0.1, 0.0]).translation.vector).norm() < 1e-9);
    assert!((before.z - 0.07).abs() < 1e-3);
}

#[test]
fn one_miss_is_forgiven_and_several_lose_the_body() {
    let scene = covered(&["covered"], 0.1);
    let mut executive = executive(&scene, 0);
    let lost_after = (1..20).find(|_| executive.observe(&seeing(&scene, &[])).unwrap() == [News::Lost("tray".into())]);
    // Its odds of having gone start at 1 in 10,000, and each miss multiplies them by ten.
    assert_eq!(lost_after, Some(6));
    assert!(executive.belief("tray").unwrap().len() > 1);
    assert_eq!(executive.observe(&seeing(&scene, &[TRAY])).unwrap(), [News::Found("tray".into())]);
}

#[test]
fn nothing_is_decided_before_an_observation_and_a_senseless_one_is_refused() {
    let scene = covered(&["open"], 0.1);
    let mut executive = executive(&scene, 0);
    assert!(matches!(executive.decide(), Decision::Observe));
    for (observation, cause) in [
        (seeing(&scene, &[("cam", [0.0; 3])]), "there is no movable body `cam`; did you mean `can`?"),
        (seeing(&scene, &[("can", [f64::NAN; 3])]), "not finite"),
        (Observation { config: vec![0.0], ..seeing(&scene, &[]) }, "1 values for 7 joints"),
        (Observation { is_holding: true, ..seeing(&scene, &[]) }, "it has taken nothing"),
    ] {
        assert!(executive.observe(&observation).unwrap_err().to_string().contains(cause), "{cause}");
    }
}
