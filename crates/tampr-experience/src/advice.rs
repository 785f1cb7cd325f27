//! Answers the planner's questions from an experience, and takes notes to teach a guide from.

use tampr_actions::sampling::{Access, Context, Place, Proposal, Proposer, Question, Surface, Trail, Transfer};
use tampr_actions::{CollisionWorld, GroundAction};
use tampr_motion::Library;
use tampr_planner::{Advisor, Choice};
use tampr_robot::math::Pose;
use tampr_scene::PreparedRobot;

use crate::counsel::Counsel;
use crate::memory::Memory;
use crate::{Experience, Notes, recall};

/// The [`Advisor`] of one search.
pub struct Advice<'a> {
    experience: Option<&'a Experience>,
    /// The arm whose search it is.
    arm: usize,
    counsel: Counsel<'a>,
}

impl<'a> Advice<'a> {
    /// The advice of an experience, unless that belongs to another robot.
    pub fn new(experience: Option<&'a Experience>, robot: &PreparedRobot) -> Self {
        let experience = experience.filter(|it| it.suits(robot));
        Self { experience, arm: 0, counsel: Counsel::new(experience.and_then(|it| it.guide.as_ref())) }
    }

    /// The library's advice for one arm of several. A guide knows nothing of what the other arms will do.
    #[must_use]
    pub fn for_arm(&self, arm: usize) -> Self {
        Self { experience: self.experience, arm, counsel: Counsel::new(None) }
    }

    /// Sets any guide aside, and notes what the search chooses and how its work turns out.
    #[must_use]
    pub fn studying(self) -> Self {
        Self { counsel: Counsel::studying(), ..self }
    }

    /// What was noted while studying.
    pub fn into_notes(self) -> Notes {
        self.counsel.into_notes()
    }

    fn memory(&self, context: &Context) -> Option<&'a Memory> {
        self.experience.filter(|_| context.takes_proposals())?.arms.get(self.arm)
    }
}

impl Proposer for Advice<'_> {
    fn paths(&self) -> Option<&Library> {
        Some(&self.experience?.arms.get(self.arm)?.motions)
    }

    fn recall_grasps(&self, context: &Context, body: usize, pose: &Pose) -> Vec<Proposal<'_>> {
        self.memory(context).map_or(Vec::new(), |memory| recall::grasps(memory, context, body, pose))
    }

    fn recall_transfers(&self, context: &Context, body: usize, target: Option<&Pose>) -> Vec<&Transfer> {
        let recalled = self.memory(context).into_iter().flat_map(|it| recall::transfers(it, context, body, target));
        recalled.map(|(_, transfer)| transfer).collect()
    }

    fn propose_places(
        &self,
        context: &mut Context,
        body: usize,
        surfaces: &[Surface],
        picks: &[Access],
        trail: &Trail,
    ) -> Vec<Place<'_>> {
        let recalled = self.memory(context).map_or(Vec::new(), |it| recall::places(it, context, body, surfaces));
        match recalled.is_empty() {
            true => self.counsel.propose_places(context, body, surfaces, picks, trail),
            false => recalled.into_iter().map(|(_, place)| place).collect(),
        }
    }

    fn note_place(&self, is_reached: bool) {
        self.counsel.note_place(is_reached);
    }

    fn allow(&self, question: &Question) -> Option<usize> {
        self.counsel.allow(question)
    }

    fn note_outcome(&self, number: usize, has_paid: bool) {
        self.counsel.note_outcome(number, has_paid);
    }
}

impl Advisor for Advice<'_> {
    fn confine(&self, world: &mut CollisionWorld) {
        self.experience.iter().flat_map(|it| &it.contexts).for_each(|it| it.confine(world));
    }

    fn heeds_choices(&self) -> bool {
        self.counsel.heeds_choices()
    }

    fn next_step(&self, choice: &Choice) -> Option<usize> {
        Some(self.counsel.best(choice)?.0)
    }

    fn note_step(&self, choice: &Choice, taken: usize) {
        self.counsel.note_step(choice, taken);
    }

    fn first_of(&self, choice: &Choice) -> usize {
        self.counsel.first_of(choice)
    }

    fn note_move(&self, ground: GroundAction) {
        self.counsel.note_move(ground);
    }

    fn is_studying(&self) -> bool {
        self.counsel.is_studying()
    }
}
