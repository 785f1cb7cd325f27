//! Whole episodes, the belief between their steps, the simulation, and bad input.

mod episodes;
mod hedging;
mod input;
mod rays;
mod risks;
mod senses;
mod simulation;
mod teams;

use std::time::Duration;

use tampr_belief::setting::{Setting, Situation};
use tampr_belief::{Entry, Episode, Executive, Simulation};
use tampr_scene::{Camera, Scene, Uncertainty};

const HIDDEN: &str = include_str!("../../../../scenes/hidden.toml");

/// The example scene, with a change to what is uncertain.
fn hidden(change: impl FnOnce(&mut Uncertainty)) -> Scene {
    changed(HIDDEN, change)
}

fn changed(text: &str, change: impl FnOnce(&mut Uncertainty)) -> Scene {
    let scene = Scene::parse(text, concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes")).unwrap();
    let mut uncertainty = scene.uncertainty.clone();
    change(&mut uncertainty);
    scene.with_uncertainty(uncertainty).unwrap()
}

/// Leaves only the cameras and the hidden bodies.
fn calm(uncertainty: &mut Uncertainty) {
    let Uncertainty { cameras, hidden, .. } = std::mem::take(uncertainty);
    *uncertainty = Uncertainty { cameras, hidden, ..Uncertainty::default() };
}

fn hide(uncertainty: &mut Uncertainty, body: &str, places: &[&str]) {
    uncertainty.hidden.insert(body.to_owned(), places.iter().map(|&place| (place.to_owned(), 1.0)).collect());
}

/// A camera that looks straight down from this height.
fn overhead(height: f64) -> Camera {
    let rpy = [0.0, std::f64::consts::FRAC_PI_2, 0.0];
    Camera { position: [0.6, 0.0, height], rpy, field_of_view: [2.5, 2.5], ..Camera::default() }
}

fn executive(scene: &Scene, seed: u64) -> Executive {
    Executive::new(scene).unwrap().seed(seed).time_limit(Duration::MAX)
}

fn play(scene: &Scene, seed: u64) -> (Episode, Simulation) {
    let mut world = Simulation::new(scene, seed).unwrap();
    (executive(scene, seed).run(&mut world), world)
}

fn actions(episode: &Episode) -> Vec<&str> {
    episode.turns.iter().map(|turn| turn.step.action.as_str()).collect()
}

fn situation_at(setting: &Setting, entry: &Entry) -> Situation {
    let (state, mut situation) = (&entry.state, setting.start());
    for (body, pose) in situation.poses.iter_mut().enumerate() {
        *pose = (!entry.absent.contains(&body) && !state.is_held(body)).then_some(state.poses[body]);
    }
    situation.held = state.grippers[0].attached.map(|it| (it.body, it.grasp));
    Situation { exit: vec![state.config.clone()], ..situation }
}
