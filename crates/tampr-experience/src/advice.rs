//! Answers the planner's questions from an experience, and takes notes to teach a guide from.

use std::cell::RefCell;

use rand::RngExt;
use tampr_actions::sampling::{Access, Context, Place, Proposal, Proposer, Surface, Trail};
use tampr_actions::{CollisionWorld, GroundAction};
use tampr_learning::networks::Decision;
use tampr_motion::Library;
use tampr_planner::{Advisor, SearchState};
use tampr_robot::math::Pose;
use tampr_scene::PreparedRobot;
use tampr_search::Sampler;

use crate::guide::Relations;
use crate::{Experience, Guide, Notes, propose, recall, relations};

/// A guide moves an estimate by less than this. A move counts 2, so it only reorders actions that look about as good.
const SWAY: f64 = 0.5;
/// While a guide is being taught, estimates are shaken by this much, so that other orders get tried.
const SHAKE: f64 = 0.2;

/// The [`Advisor`] of one search.
pub struct Advice<'a> {
    experience: Option<&'a Experience>,
    study: Option<RefCell<Study>>,
}

#[derive(Default)]
struct Study {
    notes: Notes,
    /// Each decision that the search came to: its state, and the actions on offer.
    offers: Vec<(Relations, Vec<GroundAction>)>,
}

impl<'a> Advice<'a> {
    /// The advice of an experience, unless that belongs to another robot.
    pub fn new(experience: Option<&'a Experience>, robot: &PreparedRobot) -> Self {
        Self { experience: experience.filter(|it| it.suits(robot)), study: None }
    }

    /// Also makes the search explore, and notes what it chose, and how its grasps and placements turned out.
    #[must_use]
    pub fn studying(self) -> Self {
        Self { study: Some(RefCell::default()), ..self }
    }

    /// What was noted while studying.
    pub fn into_notes(self) -> Notes {
        self.study.unwrap_or_default().into_inner().notes
    }

    fn experience(&self, context: &Context) -> Option<&'a Experience> {
        self.experience.filter(|_| context.takes_proposals())
    }

    fn guide(&self, context: &Context) -> Option<&'a Guide> {
        self.experience(context)?.guide.as_ref()
    }
}

impl Proposer for Advice<'_> {
    fn paths(&self) -> Option<&Library> {
        self.experience.map(Experience::library)
    }

    fn recall_grasps(&self, context: &Context, body: usize, pose: &Pose) -> Vec<Proposal<'_>> {
        self.experience(context).map_or(Vec::new(), |experience| recall::grasps(experience, context, body, pose))
    }

    fn select_grasps(
        &self,
        context: &mut Context,
        body: usize,
        open: &mut Vec<Proposal>,
        limits: (usize, f64),
    ) -> bool {
        if let Some(study) = self.study.as_ref().filter(|_| !open.is_empty()) {
            study.borrow_mut().notes.grasps.extend(propose::study_grasps(context, body, open));
        }
        let sampler = self.guide(context).and_then(|guide| guide.grasps.as_ref());
        sampler.map(|sampler| propose::keep_promising(sampler, context, open, limits)).is_some()
    }

    fn propose_places(
        &self,
        context: &mut Context,
        body: usize,
        surfaces: &[Surface],
        picks: &[Access],
        trail: &Trail,
    ) -> Vec<Place<'_>> {
        if let Some(study) = &self.study {
            study.borrow_mut().notes.places.extend(propose::study_places(context, body, surfaces, picks, trail));
        }
        let recalled = self.experience(context).map_or(Vec::new(), |it| recall::places(it, context, body, surfaces));
        match self.guide(context).and_then(|guide| guide.places.as_ref()).filter(|_| recalled.is_empty()) {
            Some(sampler) => propose::places(sampler, context, body, surfaces, trail),
            None => recalled.into_iter().map(|(_, place)| place).collect(),
        }
    }
}

impl Advisor for Advice<'_> {
    fn confine(&self, world: &mut CollisionWorld) -> bool {
        self.experience.and_then(|it| it.contexts.as_ref()).is_some_and(|it| it.confine(world))
    }

    fn advise(
        &self,
        world: &CollisionWorld,
        state: &SearchState,
        options: &mut [(GroundAction, f64)],
        sampler: &mut Sampler,
    ) -> Option<usize> {
        let guide = self.experience.and_then(|it| it.guide.as_ref()).filter(|_| sampler.effort == 1);
        let ranking = guide.and_then(|guide| guide.ranking.as_ref());
        if options.len() < 2 || ranking.is_none() && self.study.is_none() {
            return None;
        }
        let relations = relations::of(world, state, options);
        if let Some(ranking) = ranking {
            let values = ranking.values(&relations);
            let best = values.iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f64> = values.iter().map(|value| f64::from(value - best).exp()).collect();
            let total: f64 = odds.iter().sum();
            // The softmax, counted from its greatest. A value that is not a number changes nothing.
            for ((_, estimate), odds) in options.iter_mut().zip(odds).filter(|_| total.is_finite()) {
                *estimate += SWAY * (1.0 - odds) / total;
            }
        }
        let offers = &mut self.study.as_ref()?.borrow_mut().offers;
        options.iter_mut().for_each(|(_, estimate)| *estimate += SHAKE * sampler.rng.random::<f64>());
        offers.push((relations, options.iter().map(|(ground, _)| *ground).collect()));
        Some(offers.len() - 1)
    }

    fn note_plan(&self, decisions: &[(Option<usize>, GroundAction)]) {
        let Some(mut study) = self.study.as_ref().map(RefCell::borrow_mut) else { return };
        let Study { notes, offers } = &mut *study;
        notes.decisions.extend(decisions.iter().zip((1..=decisions.len()).rev()).filter_map(
            |(&(number, ground), remaining)| {
                let (graph, offered) = &offers[number?];
                let taken = offered.iter().position(|&offered| offered == ground)?;
                Some(Decision { graph: graph.clone(), taken, value: -(remaining as f32) })
            },
        ));
    }
}
