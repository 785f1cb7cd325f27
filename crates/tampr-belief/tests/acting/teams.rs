use tampr_belief::{Ending, Executive, News, Simulation, World};
use tampr_plan::Plan;
use tampr_scene::{Scene, Uncertainty};

use crate::{changed, executive, overhead, play};

const RELAY: &str = include_str!("../../../../tests/scenes/team/relay.toml");
const BEAM: &str = include_str!("../../../../tests/scenes/team/beam.toml");
const SPRING: &str = include_str!("../../../../tests/scenes/team/spring.toml");

fn watched(text: &str, change: impl FnOnce(&mut Uncertainty)) -> Scene {
    changed(text, |model| {
        let from = |y: f64| tampr_scene::Camera { position: [0.0, y, 1.6], ..overhead(0.0) };
        model.cameras = vec![from(-0.7), from(0.7)];
        change(model);
    })
}

#[test]
fn with_no_surprise_the_steps_of_several_arms_are_one_valid_plan() {
    for text in [RELAY, BEAM, SPRING] {
        let scene = watched(text, |_| {});
        let (episode, world) = play(&scene, 0);
        assert_eq!(world.failure(&episode), None);
        assert!(episode.turns[1..].iter().all(|turn| turn.keeps_to_plan));
        let steps = Vec::from_iter(episode.turns.iter().map(|turn| turn.step.clone()));
        assert!(["left", "right"].iter().all(|&arm| steps.iter().any(|it| it.gripper.as_deref() == Some(arm))));
        tampr_plan::check(&scene, &Plan::new(scene.joints(), steps), &|_| Ok(())).unwrap();
    }
}

#[test]
fn several_arms_recover_from_failed_grasps_and_moved_bodies() {
    let scene = watched(RELAY, |model| (model.grasp_failure_rate, model.move_rate, model.miss_rate) = (0.3, 0.2, 0.1));
    let mut turns = Vec::new();
    for seed in 0..4 {
        let (episode, world) = play(&scene, seed);
        assert_eq!(world.failure(&episode), None, "seed {seed}");
        turns.extend(episode.turns.into_iter().skip(1));
    }
    let news = || turns.iter().flat_map(|turn| &turn.news);
    assert!(news().any(|it| matches!(it, News::Fumbled(_))) && news().any(|it| matches!(it, News::Moved(_))));
    assert!(turns.iter().any(|turn| !turn.keeps_to_plan));
}

#[test]
fn a_grasp_that_fails_again_and_again_beside_a_held_door_or_load_is_tried_until_it_holds() {
    for text in [BEAM, SPRING] {
        let (episode, world) = play(&watched(text, |model| model.grasp_failure_rate = 0.8), 1);
        assert_eq!(world.failure(&episode), None);
        assert!(episode.turns.iter().filter(|turn| matches!(turn.news[..], [News::Fumbled(_)])).count() > 2);
    }
}

#[test]
fn the_simulation_stops_an_arm_that_runs_into_what_it_does_not_know_of() {
    let walled = RELAY.replace("fixed = [", "fixed = [{ name = 'wall', box = [0.02, 2, 2], position = [0, 0, 1] }, ");
    let mut world = Simulation::new(&watched(&walled, |_| {}), 0).unwrap();
    let episode = executive(&changed(RELAY, |_| {}), 0).run(&mut world);
    assert!(matches!(&episode.ending, Ending::WorldFailed(error) if error.to_string().contains("`wall`")));
    assert!(!world.is_success() && world.execute(&episode.turns[0].step).is_err());
}

#[test]
fn noise_and_hidden_bodies_are_refused_with_several_arms() {
    let noisy = watched(RELAY, |model| model.position_noise = 0.001);
    let hidden = watched(RELAY, |model| crate::hide(model, "can", &["middle"]));
    for (scene, key) in [(noisy, "position_noise"), (hidden, "hidden")] {
        let error = Executive::new(&scene).err().unwrap();
        assert!(error.message().contains(key) && error.message().contains("several arms"), "{error}");
    }
}
