//! What a guide says during one search, and how far it is believed.
//!
//! Advice to leave work out, or to change the order, is *audited* when it is first given, and ever more seldom after that: the
//! search does what it would have done anyway, and sees whether the advice was right. Advice that was wrong is not taken again in that search.

use std::cell::RefCell;

use tampr_actions::GroundAction;
use tampr_actions::sampling::{Access, Context, Place, Question, Surface, Trail, Work};
use tampr_learning::networks::Decision;
use tampr_planner::Choice;

use crate::judge::{self, Features, WORKS};
use crate::relations::{self, Relations};
use crate::{Guide, Notes, propose};

/// Each audit comes after this many times as much advice as the last.
const AUDIT_SPACING: usize = 4;
/// The Q-function overrules the search only with this lead. It is trained to lead by 1.
const LEAD: f32 = 0.5;
/// The sampler is dropped once this many of its places have been out of reach for each that was not, and as many more.
const MISSES: usize = 3;
/// The number of leave that nobody wants to hear of.
const UNHEEDED: usize = usize::MAX;

/// The guide of one search, or the notes to teach one from.
#[derive(Default)]
pub(crate) struct Counsel<'a> {
    guide: Option<&'a Guide>,
    is_studying: bool,
    record: RefCell<Record>,
}

#[derive(Default)]
struct Record {
    notes: Notes,
    work: [Trust; WORKS.len()],
    order: Trust,
    /// How many proposed places were out of reach, and how many were not.
    places: [usize; 2],
    /// The work that was allowed, with its features if it is to be learned from.
    allowed: Vec<(Work, Option<Features>)>,
    /// The choices that none of the moves since has settled.
    open: Vec<Offer>,
    /// Whether the search's own first choice has ever had to wait for another. Until then it needs no help.
    has_waited: bool,
}

struct Offer {
    options: Vec<GroundAction>,
    /// What the Q-function advised if that was not the first, and whether that was taken.
    advised: Option<(usize, bool)>,
    lesson: Option<(Relations, f32)>,
}

#[derive(Clone, Copy, Default)]
struct Trust {
    given: usize,
    is_lost: bool,
}

impl Trust {
    /// Counts one more piece of advice, and says whether to audit it.
    fn audits(&mut self) -> bool {
        self.given += 1;
        self.given == AUDIT_SPACING.pow(self.given.ilog(AUDIT_SPACING))
    }
}

impl<'a> Counsel<'a> {
    pub(crate) fn new(guide: Option<&'a Guide>) -> Self {
        Self { guide, ..Self::default() }
    }

    /// One that gives no advice, since work that is left out teaches nothing.
    pub(crate) fn studying() -> Self {
        Self { is_studying: true, ..Self::default() }
    }

    pub(crate) fn is_studying(&self) -> bool {
        self.is_studying
    }

    pub(crate) fn into_notes(self) -> Notes {
        self.record.into_inner().notes
    }

    pub(crate) fn heeds_choices(&self) -> bool {
        self.is_studying || self.guide.is_some_and(|guide| guide.q_function.is_some())
    }

    /// The best option, and its lead over the first.
    pub(crate) fn best(&self, choice: &Choice) -> Option<(usize, f32)> {
        let values = self.guide?.q_function.as_ref()?.values(&relations::of(choice));
        let best = (0..values.len()).rev().max_by(|&a, &b| values[a].total_cmp(&values[b]))?;
        Some((best, values[best] - values[0]))
    }

    pub(crate) fn note_step(&self, choice: &Choice, taken: usize) {
        let decision = Decision { graph: relations::of(choice), taken, value: value(choice) };
        self.record.borrow_mut().notes.decisions.push(decision);
    }

    pub(crate) fn first_of(&self, choice: &Choice) -> usize {
        let record = &mut *self.record.borrow_mut();
        let best = (record.has_waited && !record.order.is_lost).then(|| self.best(choice)).flatten();
        let advised = best.filter(|&(_, lead)| lead > LEAD).map(|(best, _)| (best, !record.order.audits()));
        let lesson = self.is_studying.then(|| (relations::of(choice), value(choice)));
        record.open.push(Offer { options: choice.options.iter().map(|option| option.0).collect(), advised, lesson });
        advised.filter(|&(_, is_taken)| is_taken).map_or(0, |(best, _)| best)
    }

    /// The right option of a choice is the one that is the first to be taken, since the others have had to wait for it.
    pub(crate) fn note_move(&self, ground: GroundAction) {
        let Record { notes, order, open, has_waited, .. } = &mut *self.record.borrow_mut();
        let is_same =
            |it: &GroundAction| *it == ground || it.aim.body().is_some_and(|it| Some(it) == ground.aim.body());
        open.retain_mut(|offer| {
            let Some(taken) = offer.options.iter().position(is_same) else { return true };
            *has_waited |= taken > 0;
            order.is_lost |=
                offer.advised.is_some_and(|(best, is_taken)| if is_taken { taken != best } else { taken == 0 });
            notes.decisions.extend(offer.lesson.take().map(|(graph, value)| Decision { graph, taken, value }));
            false
        });
    }

    /// The chance that some work pays, if the guide has a view that is still believed.
    fn chance(&self, question: &Question) -> Option<f32> {
        let judge = self.guide?.judges.get(judge::terms(question.work).0)?;
        (!self.record.borrow().work[question.work as usize].is_lost)
            .then(|| judge.chance(&judge::features(question)))?
    }

    pub(crate) fn allow(&self, question: &Question) -> Option<usize> {
        let work = question.work;
        let is_in_vain = self.chance(question).is_some_and(|chance| chance < judge::terms(work).1);
        let record = &mut *self.record.borrow_mut();
        if !is_in_vain && !self.is_studying {
            return Some(UNHEEDED);
        } else if is_in_vain && !record.work[work as usize].audits() {
            return None;
        }
        record.allowed.push((work, self.is_studying.then(|| judge::features(question))));
        Some(record.allowed.len() - 1)
    }

    pub(crate) fn note_outcome(&self, number: usize, has_paid: bool) {
        let record = &mut *self.record.borrow_mut();
        match record.allowed.get(number) {
            Some(&(work, Some(features))) => record.notes.outcomes.push((work, features, has_paid)),
            Some(&(work, None)) => record.work[work as usize].is_lost |= has_paid,
            None => {}
        }
    }

    pub(crate) fn note_place(&self, is_reached: bool) {
        self.record.borrow_mut().places[usize::from(is_reached)] += 1;
    }

    pub(crate) fn propose_places(
        &self,
        context: &mut Context,
        body: usize,
        surfaces: &[Surface],
        picks: &[Access],
        trail: &Trail,
    ) -> Vec<Place<'static>> {
        if self.is_studying {
            self.record.borrow_mut().notes.places.extend(propose::study_places(context, body, surfaces, picks, trail));
        }
        let [misses, hits] = self.record.borrow().places;
        let is_welcome = context.takes_proposals() && misses <= MISSES * (1 + hits);
        let sampler = self.guide.and_then(|guide| guide.places.as_ref()).filter(|_| is_welcome);
        sampler.map_or(Vec::new(), |sampler| propose::places(sampler, context, body, surfaces, trail))
    }
}

/// The worth of the best option. It falls ever more slowly with the steps that remain, so that it suits a plan of any length.
fn value(choice: &Choice) -> f32 {
    -(choice.left as f32).ln_1p()
}
