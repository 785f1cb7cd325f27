//! The simulation does what the scene says, as often as it says.

use tampr_belief::{Simulation, World};
use tampr_plan::Step;

use crate::{HIDDEN, calm, changed, hidden, play};

#[test]
fn the_can_is_hidden_by_its_odds_where_the_camera_cannot_see_it() {
    let (scene, mut counts) = (hidden(calm), [0.0; 3]);
    for seed in 0..600 {
        let mut world = Simulation::new(&scene, seed).unwrap();
        counts[(world.pose("can").unwrap().translation.y / 0.24 + 1.0).round() as usize] += 1.0 / 600.0;
        assert!(world.observe().unwrap().detections.iter().all(|it| it.body != "can"), "seed {seed}");
    }
    assert!(
        counts.iter().zip([0.35, 0.25, 0.4]).all(|(count, odds): (&f64, f64)| (count - odds).abs() < 0.06),
        "{counts:?}"
    );
}

#[test]
fn detections_are_missed_and_blurred_at_the_stated_rates() {
    let mut world = Simulation::new(&hidden(|_| {}), 0).unwrap();
    let detections = (0..2000).flat_map(|_| world.observe().unwrap().detections);
    let errors: Vec<f64> = detections.filter(|it| it.body == "tea").map(|it| it.pose.translation.x - 0.6).collect();
    let deviation = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
    assert!(errors.len().abs_diff(1800) < 50 && (deviation - 0.002).abs() < 1.5e-4, "{} {deviation}", errors.len());
}

#[test]
fn grasps_fail_and_bodies_move_at_the_stated_rates() {
    let pick = play(&hidden(calm), 0).0.turns.remove(0).step;
    let scene = hidden(|it| (it.grasp_failure_rate, it.move_rate) = (0.3, 0.6));
    let (mut fumbles, mut moves) = (0_usize, 0_usize);
    for seed in 0..300 {
        let mut world = Simulation::new(&scene, seed).unwrap();
        let positions =
            |world: &Simulation| ["can", "oats", "rice", "tea"].map(|it| world.pose(it).unwrap().translation.vector);
        let before = positions(&world);
        world.execute(&pick).unwrap();
        let furthest = before.iter().zip(positions(&world)).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
        assert!(furthest <= 0.05);
        (fumbles, moves) =
            (fumbles + usize::from(!world.observe().unwrap().is_holding), moves + usize::from(furthest > 1e-3));
    }
    assert!(fumbles.abs_diff(90) < 25 && moves.abs_diff(180) < 30, "{fumbles} {moves}");
}

#[test]
fn a_step_meets_the_true_bodies_and_not_the_believed_ones() {
    let pick: Step = play(&hidden(calm), 0).0.turns.remove(0).step;
    let with_oats_at =
        |position: &str| Simulation::new(&changed(&HIDDEN.replace("[0.6, 0.205, 0.41]", position), calm), 0);

    let mut world = with_oats_at("[0.2, 0.6, 0.11]").unwrap();
    world.execute(&pick).unwrap();
    assert!(!world.observe().unwrap().is_holding);

    let mut world = with_oats_at("[0.6, 0.21, 0.41]").unwrap();
    world.execute(&pick).unwrap();
    assert!(world.observe().unwrap().is_holding && (world.pose("oats").unwrap().translation.y - 0.205).abs() < 1e-3);

    let mut world = with_oats_at("[0.6, 0.235, 0.41]").unwrap();
    assert!(world.execute(&pick).unwrap_err().to_string().contains("hits `oats`"));
    assert!(world.execute(&Step::default()).is_err());
}
