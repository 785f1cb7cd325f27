//! The [`Action`] trait, which is all that the search and the checker know of what a robot can do.

use std::sync::Arc;

use smallvec::SmallVec;
use tampr_plan::{Cause, Label, Plan, Violation};
use tampr_scene::{Atom, Formula, Scene};

use crate::sampling::Context;
use crate::{Aim, Candidate, CollisionWorld, FailureReason, GroundAction};

/// One thing that a robot can do.
///
/// An action says what it needs and does as a symbolic operator, and samples concrete ways to do it. The search works out
/// what is in the way of a sample, and the core proves and times its motions, so an action does neither.
pub trait Action: Send + Sync {
    /// The aims that it could take on to fulfil a `wish`, the best first. Mostly that is the wish itself, or none.
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]>;

    /// Its ground PDDL operator for one of those aims.
    fn operator(&self, scene: &Scene, aim: Aim) -> Operator;

    /// One way to achieve the context's aim. Movable and jointed bodies may be passed through at a penalty, and the
    /// candidate lists those that are. `known` is an earlier candidate about the same body, which may be worth reusing.
    fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Result<Candidate, FailureReason>;

    /// Says how a step's label contradicts what the step did, if the label is this action's.
    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String>;

    /// A failure to sample it, in words.
    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause;

    /// A proof that it can never achieve an aim. It must err only towards having none.
    fn impossibility(&self, _world: &CollisionWorld, _aim: Aim) -> Option<Cause> {
        None
    }

    /// Makes an earlier candidate do for a world that has changed a little, where every body is solid. One that is not
    /// `due` need only be near enough, since it will be adapted again. The default samples anew.
    fn adapt(&self, _context: &mut Context, _old: &Candidate, _is_due: bool) -> Option<Candidate> {
        None
    }
}

/// What a ground action needs and does. What is in its way is not part of this: the search adds that.
#[derive(Clone, Debug, Default)]
pub struct Operator {
    /// What must hold before it.
    pub precondition: Formula,
    /// What holds after it.
    pub effects: Vec<Effect>,
    /// The body that it takes from its place. Nothing may rest on that, and afterwards it is in nothing's way.
    pub lifts: Option<usize>,
    /// Whether the robot may end up anywhere, so that no atom about where it is still holds.
    pub moves_robot: bool,
    /// A part of the precondition that a candidate brings about itself if need be, as a placement begins with its pick.
    /// The two actions share a grasp, so they are sampled together.
    pub begins_with: Option<Aim>,
}

/// An atom that an operator sets.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The atom.
    pub atom: Atom,
    /// The value that it gets.
    pub value: bool,
    /// What must hold before the action for it to be set.
    pub condition: Formula,
}

impl Effect {
    /// An effect with no condition.
    pub fn new(atom: Atom, value: bool) -> Self {
        Self { atom, value, condition: Formula::default() }
    }
}

/// The actions that a robot has. The default is the built-in ones.
#[derive(Clone)]
pub struct Actions(Vec<Arc<dyn Action>>);

impl Actions {
    /// Just these actions.
    pub fn new(actions: impl IntoIterator<Item = Arc<dyn Action>>) -> Self {
        Self(actions.into_iter().collect())
    }

    /// These actions, and one more.
    #[must_use]
    pub fn and(mut self, action: impl Action + 'static) -> Self {
        self.0.push(Arc::new(action));
        self
    }

    /// The action that a ground action is of.
    pub fn of(&self, ground: GroundAction) -> &dyn Action {
        &*self.0[ground.action]
    }

    /// Every ground action that could fulfil a wish.
    pub fn serving(&self, scene: &Scene, wish: Aim) -> impl Iterator<Item = GroundAction> {
        let actions = self.0.iter().enumerate();
        actions.flat_map(move |(action, it)| {
            it.aims_for(scene, wish).into_iter().map(move |aim| GroundAction { action, aim })
        })
    }

    /// A ground action's operator.
    pub fn operator(&self, scene: &Scene, ground: GroundAction) -> Operator {
        self.of(ground).operator(scene, ground.aim)
    }

    /// The ground action that another's candidates begin with, if there is one.
    pub fn prefix(&self, scene: &Scene, ground: GroundAction) -> Option<GroundAction> {
        self.serving(scene, self.operator(scene, ground).begins_with?).next()
    }

    /// A candidate for the context's ground action.
    pub fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let _span = tracing::trace_span!("sample", body = ?context.aim().body()).entered();
        self.of(context.ground).sample(context, known)
    }

    /// Adds the routes that a candidate lacks, or that start elsewhere. It stops at the first that is blocked.
    pub fn connect(&self, context: &mut Context, candidate: Candidate) -> Result<Candidate, FailureReason> {
        if candidate.can_start_from(context.scene.kinematics(), context.snapshot.standoff()) {
            return context.connect(candidate);
        }
        let candidate = self.sample(context, None)?;
        context.connect(candidate)
    }

    /// A complete candidate with nothing in its way: `old` if that can be adapted, or else a new one.
    pub fn adapt(&self, context: &mut Context, old: &Candidate, is_due: bool) -> Result<Candidate, FailureReason> {
        context.harden();
        let adapted = self.of(old.ground).adapt(context, old, is_due);
        let candidate = adapted.map_or_else(|| self.sample(context, Some(old)), Ok)?;
        context.connect(candidate)
    }

    /// Says how a step's label contradicts what the step did, by the rule of whichever action it names.
    pub fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        self.0.iter().try_for_each(|action| action.validate(scene, label))
    }

    /// Whether `plan` solves a scene, and if not, where and why.
    pub fn check(&self, scene: &Scene, plan: &Plan) -> Result<(), Violation> {
        tampr_plan::check(scene, plan, &|label| self.validate(scene, label))
    }
}
