//! Where the bodies are believed to be, and how steps and observations change that.

mod fix;
mod particles;
mod update;

use std::fmt;

use tampr_robot::InputError;
use tampr_robot::math::Pose;

pub(crate) use fix::{Fix, Gaussian, LEAST_RATE};
use particles::Room;

use crate::setting::{Layout, Setting, Situation, Support};
pub(crate) use particles::{Particle, Particles};

/// With less evidence than this, a hidden body is at none of its particles.
const LEAST_EVIDENCE: f64 = 1e-5;
/// A lost body is first looked for within this many of the distances that bodies get moved by.
const STRAYING: f64 = 1.5;
/// All the regions get this many times as many particles as a few places do.
const WIDER: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Belief {
    /// It has a pose for each body that is located, unless that is held.
    pub(crate) situation: Situation,
    pub(crate) bodies: Vec<Estimate>,
    /// The bodies that have been looked for in every region since they were last seen.
    widened: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(crate) enum Estimate {
    Located(Fix),
    Hidden(Particles),
}

/// One pose that a body may have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guess {
    /// The pose, in the scene's coordinates.
    pub pose: Pose,
    /// The chance that the body is about there.
    pub weight: f64,
}

/// Something that an observation showed about the body that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum News {
    /// It was hidden, and now it is seen.
    Found(String),
    /// It was looked for in vain.
    NotSeen(String),
    /// It is seen away from where it was.
    Moved(String),
    /// It is no longer where it was, and is now hidden.
    Lost(String),
    /// The gripper closed without it.
    Fumbled(String),
    /// It has left the gripper unbidden.
    Dropped(String),
}

impl Belief {
    /// The scene's prior. It reads nothing of a hidden body's pose but its way up.
    pub(crate) fn new(setting: &Setting) -> Result<Self, InputError> {
        let (situation, model) = (setting.start(), &setting.scene().uncertainty);
        let (layout, robot) = (Layout::new(setting, &situation, &[]), setting.robot_in(&situation));
        let room = Room { setting, situation: &situation, layout: &layout, robot: &robot };
        let estimate = |body: usize| {
            let places = setting.places(body);
            let on = |&(support, odds): &(Support, f64)| {
                let particles = room.on(body, support, model.particles / places.len(), odds);
                if particles.is_empty() { Err(no_room(setting, body, support)) } else { Ok(particles) }
            };
            let particles = places.iter().map(on).collect::<Result<Vec<_>, _>>()?.concat();
            Ok(if places.is_empty() {
                Estimate::Located(Fix::at(setting.whereabouts(&situation, body).unwrap_or_default()))
            } else {
                Estimate::Hidden(Particles::new(particles))
            })
        };
        let bodies: Vec<Estimate> = (0..situation.poses.len()).map(estimate).collect::<Result<_, InputError>>()?;
        Ok(Self { widened: vec![false; bodies.len()], situation, bodies })
    }

    /// The bodies that are not located.
    pub(crate) fn hidden(&self) -> impl Iterator<Item = (usize, &Particles)> {
        (0..self.bodies.len()).filter_map(|body| Some((body, self.particles(body)?)))
    }

    pub(crate) fn particles(&self, body: usize) -> Option<&Particles> {
        if let Estimate::Hidden(particles) = &self.bodies[body] { Some(particles) } else { None }
    }

    pub(crate) fn fix(&self, body: usize) -> Option<&Fix> {
        if let Estimate::Located(fix) = &self.bodies[body] { Some(fix) } else { None }
    }

    /// Whether a body may well not be where it is located.
    pub(crate) fn is_doubtful(&self, body: usize) -> bool {
        self.fix(body).is_some_and(Fix::is_doubtful)
    }

    /// Each hidden body at each of its credible poses, but for those in a drawer, which would keep that from moving.
    pub(crate) fn fog(&self, setting: &Setting) -> Vec<(usize, Pose)> {
        let credible = self.hidden().flat_map(|(body, particles)| {
            let carriers = particles.carriers(setting, &self.situation);
            particles
                .credible()
                .into_iter()
                .filter(move |&index| carriers[index].is_none())
                .map(move |index| (body, particles.all[index].pose))
        });
        credible.collect()
    }

    pub(crate) fn guesses(&self, setting: &Setting, body: usize) -> Vec<Guess> {
        let guess = |pose: Pose, weight: f64| Guess { pose: Pose::from(setting.origin()) * pose, weight };
        match &self.bodies[body] {
            Estimate::Located(fix) => {
                setting.whereabouts(&self.situation, body).map(|it| guess(it, 1.0 - fix.doubt)).into_iter().collect()
            }
            Estimate::Hidden(particles) => particles.all.iter().map(|it| guess(it.pose, it.weight)).collect(),
        }
    }

    /// Whether a hidden body would surely have been seen by now, if it were at any of its particles.
    pub(crate) fn is_exhausted(&self, body: usize) -> bool {
        self.particles(body).is_some_and(|particles| particles.evidence < LEAST_EVIDENCE || particles.all.is_empty())
    }

    /// Spreads a body over every region, unless that has been tried.
    pub(crate) fn widen(&mut self, setting: &Setting, body: usize) -> bool {
        let is_new = !std::mem::replace(&mut self.widened[body], true);
        if is_new {
            self.scatter(setting, body, None);
        }
        is_new
    }

    /// Hides a body: near its `last` pose, or else anywhere in the regions.
    fn scatter(&mut self, setting: &Setting, body: usize, last: Option<Pose>) {
        self.situation.poses[body] = None;
        let (situation, model) = (&self.situation, &setting.scene().uncertainty);
        let (layout, robot) = (Layout::new(setting, situation, &[]), setting.robot_in(situation));
        let room = Room { setting, situation, layout: &layout, robot: &robot };
        let particles = match last {
            Some(last) => room.around(body, &last, STRAYING * model.move_distance, model.particles, 1.0),
            None => {
                let area: f64 = setting.regions().iter().map(|(_, area)| area).sum();
                let share = |(region, own): (Support, f64)| {
                    room.on(body, region, (WIDER * model.particles as f64 * own / area).ceil() as usize, own)
                };
                setting.regions().into_iter().flat_map(share).collect()
            }
        };
        self.bodies[body] = Estimate::Hidden(Particles::new(particles));
    }
}

/// The error for a place where a hidden body cannot be.
pub(crate) fn no_room(setting: &Setting, body: usize, support: Support) -> InputError {
    let (body, place) = (setting.name(body), setting.support_name(support));
    InputError::new(format!(
        "`uncertainty.hidden` has `{place}` as a place for `{body}`, but there is no room for it there"
    ))
}

impl fmt::Display for News {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found(body) => write!(f, "found {body}"),
            Self::NotSeen(body) => write!(f, "did not see {body}"),
            Self::Moved(body) => write!(f, "{body} has moved"),
            Self::Lost(body) => write!(f, "{body} is gone from its place"),
            Self::Fumbled(body) => write!(f, "the grasp of {body} failed"),
            Self::Dropped(body) => write!(f, "dropped {body}"),
        }
    }
}

impl News {
    /// Several pieces of news on one line.
    pub fn in_words(news: &[Self]) -> String {
        news.iter().map(Self::to_string).collect::<Vec<_>>().join("; ")
    }
}
