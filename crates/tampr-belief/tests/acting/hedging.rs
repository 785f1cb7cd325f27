//! Learned outcomes, and searches in drawers and cupboards.

use std::time::Duration;

use tampr_belief::{Episode, Outcomes, Simulation, World};
use tampr_scene::{Camera, Scene};

use crate::{actions, changed, executive, hidden, hide, play};

const FRIDGE: &str = include_str!("../../../../scenes/fridge.toml");

fn hedged(scene: &Scene, outcomes: &Outcomes, seed: u64) -> (Episode, Simulation) {
    let mut world = Simulation::new(scene, seed).unwrap();
    (executive(scene, seed).hedging(outcomes.clone()).run(&mut world), world)
}

#[test]
fn with_no_noise_the_steps_are_the_usual_ones() {
    let outcomes = Outcomes::learn(&[&hidden(|_| {})], 4, 0).unwrap();
    let scene = hidden(|model| *model = Default::default());
    for seed in 0..3 {
        let steps = |episode: Episode| Vec::from_iter(episode.turns.into_iter().map(|turn| turn.step));
        assert_eq!(steps(hedged(&scene, &outcomes, seed).0), steps(play(&scene, seed).0));
    }
}

/// An open finger comes within 55 mm of the carton's middle, and no camera can tell better where the tin is.
#[test]
fn a_neighbour_is_moved_only_where_that_pays() {
    let beside = |gap: f64| {
        let text = "goal = '(in carton tray)'\nrobot = { builtin = 'arm' }\n\
            fixed = [{ name = 'bench', box = [2, 2, 0.04], position = [0, 0, -0.02] }]\n\
            region = [{ name = 'mat', size = [0.4, 0.5], position = [0.5, 0, 0] }, \
                      { name = 'tray', size = [0.3, 0.3], position = [0.3, 0.5, 0] }]\n\
            movable = [{ name = 'carton', box = [0.1, 0.024, 0.04], position = [0.5, 0, 0.02] }, \
                       { name = 'tin', box = [0.2, 0.03, 0.04], position = [0.5, Y, 0.02] }]";
        changed(&text.replace('Y', &(0.07 + gap).to_string()), |model| model.position_noise = 0.003)
    };
    let learned = Outcomes::learn(&[&beside(0.002)], 30, 0).unwrap();
    let rash = learned.clone().collision_cost(Duration::ZERO);
    // In truth the tin is 4 mm nearer.
    for (outcomes, gap, first, succeeds) in [
        (&learned, 0.002, "(pick tin)", true),
        (&rash, 0.002, "(pick carton)", false),
        (&learned, 0.04, "(pick carton)", true),
    ] {
        let mut world = Simulation::new(&beside(gap - 0.004), 0).unwrap();
        let episode = executive(&beside(gap), 0).hedging(outcomes.clone()).run(&mut world);
        assert_eq!((actions(&episode)[0], world.is_success()), (first, succeeds), "{}", episode.ending);
    }
}

/// The fingers have 3 mm to spare across the carton's length, and 33 mm across its width.
#[test]
fn the_grasp_with_more_room_is_taken() {
    let text = "goal = '(in carton tray)'\nrobot = { builtin = 'arm' }\n\
        region = [{ name = 'mat', size = [0.3, 0.3], position = [0.5, 0, 0] }, \
                  { name = 'tray', size = [0.3, 0.3], position = [0.3, 0.5, 0] }]\n\
        movable = [{ name = 'carton', box = [0.024, 0.084, 0.1], position = [0.5, 0, 0.05] }]";
    let scene = changed(text, |model| model.position_noise = 0.003);
    let outcomes = Outcomes::learn(&[&scene], 20, 0).unwrap();
    for seed in 0..10 {
        assert!(hedged(&scene, &outcomes, seed).0.turns[0].step.width.unwrap() < 0.03, "seed {seed}");
    }
}

#[test]
fn a_search_opens_a_drawer_and_a_door_and_closes_them_again() {
    let goal = FRIDGE.lines().find(|line| line.starts_with("goal")).unwrap();
    let text = FRIDGE.replace(goal, "goal = '(in spice worktop)'").replace("[0.38, 0.46]", "[0.2, 0.3]");
    let scene = changed(&text.replace("size = [0.4, 0.5]", "size = [0.3, 0.3]"), |model| {
        let (link, rpy) = (Some("hand".to_owned()), [0.0, -std::f64::consts::FRAC_PI_2, 0.0]);
        model.cameras = vec![Camera { link, position: [0.04, 0.0, 0.03], rpy, ..Camera::default() }];
        hide(model, "spice", &["drawer-floor", "fridge-shelf"]);
    });
    let (outcomes, mut opened) = (Outcomes::learn(&[&scene], 2, 0).unwrap(), Vec::new());
    for seed in 0..4 {
        let (episode, world) = if seed % 2 == 0 { play(&scene, seed) } else { hedged(&scene, &outcomes, seed) };
        assert_eq!(world.failure(&episode), None, "seed {seed}: {:?}", actions(&episode));
        let entries = world.chronicle(&episode).entries;
        let is_open = |at: usize, joint: usize| !scene.joints[joint].is_closed(entries[at].state.joints[joint]);
        assert!(!is_open(entries.len() - 1, 0) && !is_open(entries.len() - 1, 1));
        opened.push([0, 1].map(|joint| (0..entries.len()).any(|at| is_open(at, joint))));
    }
    assert!(opened.contains(&[true; 2]) && !opened.contains(&[false; 2]), "{opened:?}");
}

#[test]
fn there_must_be_something_to_learn_from() {
    let scene = hidden(|_| {});
    assert!(Outcomes::learn(&[&scene], 0, 0).is_err() && Outcomes::learn(&[&scene][..0], 1, 0).is_err());
}

#[test]
fn a_joint_that_reads_just_past_its_limit_is_no_error() {
    let scene = hidden(|_| {});
    let mut observation = Simulation::new(&scene, 0).unwrap().observe().unwrap();
    for (excess, is_taken) in [(1e-4, true), (0.1, false)] {
        observation.config[1] = scene.kinematics().variables()[1].clamp(1e3) + excess;
        assert_eq!(executive(&scene, 0).observe(&observation).is_ok(), is_taken);
    }
}
