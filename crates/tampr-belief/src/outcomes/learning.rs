//! Plays episodes in the simulation, some of them rashly, and fits the model to what came of their steps.

use std::ops::Deref;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use tampr_plan::Step;
use tampr_robot::InputError;
use tampr_scene::Scene;
use tampr_search::Rng;

use super::{LookTraits, Outcomes};
use crate::{Decision, Executive, News, Simulation, World};

/// Each episode prices a collision at a power of ten seconds in this range, so that there are risks of every size.
const RASHNESS: std::ops::Range<f64> = -2.0..2.0;
/// An episode that takes more steps than this has little more to teach.
const STEP_LIMIT: usize = 100;

#[derive(Default)]
struct Samples {
    collisions: Vec<([f64; 4], f64)>,
    misses: Vec<([f64; 7], f64)>,
    looks: Vec<(LookTraits, f64)>,
    durations: Vec<f64>,
}

impl Outcomes {
    /// Learns from so many simulated episodes in all, which take the scenes in turn. The model knows nothing of a scene's
    /// names or layout, so it serves for others with a like robot.
    pub fn learn(scenes: &[impl Deref<Target = Scene>], episodes: usize, seed: u64) -> Result<Self, InputError> {
        Self::learn_until(scenes, episodes, seed, || false)
    }

    /// The same, but as soon as `is_cancelled` returns true it makes do with the episodes so far.
    pub fn learn_until(
        scenes: &[impl Deref<Target = Scene>],
        episodes: usize,
        seed: u64,
        is_cancelled: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<Self, InputError> {
        if scenes.is_empty() || episodes == 0 {
            return Err(InputError::new("learning the outcomes of steps needs at least one scene and one episode"));
        } else if scenes.iter().any(|scene| !scene.arms.is_empty()) {
            return Err(InputError::new("the outcomes of steps cannot be learned in a scene with several arms"));
        }
        let executives = scenes.iter().map(|scene| Executive::new(scene)).collect::<Result<Vec<_>, _>>()?;
        let (prior, mut samples, mut rng) = (Self::prior(), Samples::default(), Rng::seed_from_u64(seed));
        let is_cancelled = Arc::new(is_cancelled);
        for (scene, executive) in scenes.iter().zip(&executives).cycle().take(episodes).take_while(|_| !is_cancelled())
        {
            let rash = Self { collision_cost: 10f64.powf(rng.random_range(RASHNESS)), ..prior.clone() };
            let is_cancelled = is_cancelled.clone();
            let executive = executive.clone().seed(rng.random()).step_limit(STEP_LIMIT).hedging(rash);
            let mut executive = executive.cancel_when(move || is_cancelled());
            executive.refuses = false;
            samples.play(executive, Simulation::new(scene, rng.random())?.shaken());
        }
        let Samples { collisions, misses, looks, durations } = samples;
        Ok(Self {
            collision: prior.collision.logistic(&collisions),
            miss: prior.miss.logistic(&misses),
            look: prior.look.linear(&looks),
            step_time: (prior.step_time + durations.iter().sum::<f64>()) / (1 + durations.len()) as f64,
            ..prior
        })
    }
}

impl Samples {
    fn play(&mut self, mut executive: Executive, mut world: Simulation) -> Option<()> {
        // The look that is being prepared, and the time that has gone into that.
        let mut look: Option<(LookTraits, f64)> = None;
        loop {
            let decision = executive.decide();
            let (step, keeps_to_plan) = match decision {
                Decision::End(_) => return None,
                Decision::Act { step, keeps_to_plan } => (step, keeps_to_plan),
                Decision::Observe => {
                    executive.observe(&world.observe().ok()?).ok()?;
                    continue;
                }
            };
            let (exposure, duration) = (executive.exposure.take(), step.trajectory.duration());
            if !keeps_to_plan {
                look = executive.next_look().map(|traits| (traits, 0.0));
            }
            look.iter_mut().for_each(|(_, seconds)| *seconds += duration);
            let is_look = executive.under_way.as_ref().is_some_and(|next| next.looks_for.is_some());
            let collides = world.execute(&step).is_err();
            if duration > 0.0 {
                self.durations.push(duration);
                self.collisions.extend(exposure.as_ref().map(|it| (it.of_collision(0), f64::from(collides))));
            }
            (!collides).then_some(())?;
            let news = executive.observe(&world.observe().ok()?).ok()?;
            let is_found = news.iter().any(|it| matches!(it, News::Found(_)));
            self.looks.extend(look.take_if(|_| is_look || is_found).filter(|(_, seconds)| *seconds > 0.0));
            let fails = news.iter().any(|it| matches!(it, News::Fumbled(_))) || is_misplaced(&executive, &world, &step);
            self.misses.extend(exposure.and_then(|it| it.of_miss(0)).map(|features| (features, f64::from(fails))));
        }
    }
}

/// Whether the body that a step let go of is not on the support that it was meant for.
fn is_misplaced(executive: &Executive, world: &Simulation, step: &Step) -> bool {
    let setting = &executive.setting;
    let body = step.release.as_ref().and_then(|name| setting.body_named(name).ok());
    body.is_some_and(|body| {
        let [believed, truly] =
            [&executive.belief.situation, world.truth()].map(|it| setting.support(it, body, &it.poses[body]?));
        believed != truly
    })
}
