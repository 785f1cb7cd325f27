//! The loop, and the record of it.

use std::sync::Arc;
use std::time::Instant;

use tampr_plan::Step;

use crate::setting::{Setting, Situation};
use crate::{Chronicle, Decision, Ending, Entry, Executive, News, Particle, World, WorldError};

/// All that an executive did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Episode {
    /// Why it stopped.
    pub ending: Ending,
    /// What it learned before its first step.
    pub first_news: Vec<News>,
    /// Its steps, in order.
    pub turns: Vec<Turn>,
    setting: Arc<Setting>,
    /// What it believed before the first step and after each.
    entries: Vec<Believed>,
}

/// What was believed at one moment.
#[derive(Debug)]
struct Believed {
    situation: Situation,
    particles: Vec<Particle>,
    /// Whether the step before it was taken only to see.
    is_look: bool,
}

/// One step, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// The step. A look is called `(look BODY)`, and has no path if the robot can see from where it is.
    pub step: Step,
    /// Whether it came from the skeleton of the plan before, and not from a new search.
    pub keeps_to_plan: bool,
    /// The wall time of deciding on it, in seconds.
    pub seconds: f64,
    /// What the observations after it showed.
    pub news: Vec<News>,
}

impl Executive {
    /// Observes, updates the belief, plans and acts, until the goal is believed to hold or there is no way on.
    pub fn run(&mut self, world: &mut (impl World + ?Sized)) -> Episode {
        let (setting, entries) = (self.setting.clone(), vec![self.entry(false)]);
        let mut episode = Episode { ending: Ending::Done, first_news: Vec::new(), turns: Vec::new(), setting, entries };
        episode.ending = self.take_turns(world, &mut episode).unwrap_or_else(Ending::WorldFailed);
        episode
    }

    fn take_turns(&mut self, world: &mut (impl World + ?Sized), episode: &mut Episode) -> Result<Ending, WorldError> {
        let mut seconds = 0.0;
        loop {
            let began = Instant::now();
            let decision = self.decide();
            seconds += began.elapsed().as_secs_f64();
            match decision {
                Decision::End(ending) => return Ok(ending),
                Decision::Act { step, keeps_to_plan } => {
                    let seconds = std::mem::take(&mut seconds);
                    episode
                        .entries
                        .push(self.entry(self.under_way.as_ref().is_some_and(|next| next.looks_for.is_some())));
                    episode.turns.push(Turn { step: step.clone(), keeps_to_plan, seconds, news: Vec::new() });
                    world.execute(&step)?;
                }
                Decision::Observe => {
                    let news = self.observe(&world.observe()?)?;
                    episode.turns.last_mut().map_or(&mut episode.first_news, |turn| &mut turn.news).extend(news);
                    let is_look = episode.entries.pop().is_some_and(|entry| entry.is_look);
                    episode.entries.push(self.entry(is_look));
                }
            }
        }
    }

    fn entry(&self, is_look: bool) -> Believed {
        let particles = self.belief.hidden().flat_map(|(body, particles)| {
            particles.all.iter().map(move |it| Particle { body, position: it.centre, weight: it.weight })
        });
        Believed { situation: self.belief.situation.clone(), particles: particles.collect(), is_look }
    }
}

impl Episode {
    /// The wall time of all its decisions, in seconds.
    pub fn planning_time(&self) -> f64 {
        self.turns.iter().fold(0.0, |sum, turn| sum + turn.seconds)
    }

    /// What a replay shows, with the bodies where they were believed to be.
    pub fn chronicle(&self) -> Chronicle {
        self.retold(&[], (!matches!(self.ending, Ending::Done)).then(|| self.ending.to_string()))
    }

    /// The same with the bodies as in `truth`, as far as that goes.
    pub(crate) fn retold(&self, truth: &[Situation], failure: Option<String>) -> Chronicle {
        let (setting, news) = (&self.setting, self.turns.iter().map(|turn| &turn.news));
        let situation = |index: usize| truth.get(index).unwrap_or(&self.entries[index].situation);
        let entry = |(index, (believed, news)): (usize, (&Believed, &Vec<News>))| Entry {
            state: setting.state(situation(index)),
            absent: (0..setting.scene().movable_count).filter(|&body| !situation(index).knows(body)).collect(),
            particles: believed.particles.clone(),
            news: News::in_words(news),
            is_look: believed.is_look,
        };
        let entries = self.entries.iter().zip(std::iter::once(&self.first_news).chain(news)).enumerate().map(entry);
        let mut scene = setting.started_in(situation(0), &[]);
        // A body whose place was never learned is not shown, but it must be somewhere near.
        for body in (0..scene.movable_count).filter(|&body| situation(0).poses[body].is_none()) {
            scene.bodies[body].pose = setting.scene().bodies[body].pose;
        }
        let steps = self.turns.iter().map(|turn| turn.step.clone()).collect();
        Chronicle { scene, steps, entries: entries.collect(), failure, planning_time: self.planning_time() }
    }
}
