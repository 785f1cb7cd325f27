//! Takes one of the actions of the scene's own PDDL domain. Those change only the user's facts. The robot first moves as
//! the action's sampler says if it has one, or else withdraws from where a body is about to appear.

use smallvec::SmallVec;
use tampr_collision::BodySet;
use tampr_plan::{Cause, CauseKind, Event, Label, StepKind, appearing_contact};
use tampr_robot::math::Pose;
use tampr_scene::{Atom, Rule, Scene};

use super::custom;
use super::wording::{kind_of, validate_only_moves};
use crate::sampling::Context;
use crate::{Action, Aim, Candidate, Effect, Ending, FailureReason, Motion, Operator, Samplers};

/// One of the user's actions, after its own motions or a `(withdraw)`.
pub(super) struct OwnRule(pub(super) Samplers);

impl OwnRule {
    fn has_sampler(&self, rule: &Rule) -> bool {
        self.0.contains_key(&rule.action)
    }
}

impl Action for OwnRule {
    fn aims_for(&self, _: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        wish.is_rule().then_some(wish).into_iter().collect()
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let Aim::Rule(rule) = aim else { return Operator::default() };
        let rule = &scene.rules[rule];
        let effects = rule.effects.iter().cloned().map(|(fact, value, condition)| Effect {
            atom: Atom::Fact(fact),
            value,
            condition,
        });
        Operator {
            precondition: rule.precondition.clone(),
            effects: effects.collect(),
            moves_robot: self.has_sampler(rule),
            ..Operator::default()
        }
    }

    fn sample(&self, context: &mut Context, _: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (Aim::Rule(rule), scene, world, snapshot) = (context.aim(), context.scene, context.world, context.snapshot)
        else {
            return Err(FailureReason::NoRoom);
        };
        let mut candidate = Candidate::new(context.ground, Pose::identity());
        if let Some(sampler) = self.0.get(&scene.rules[rule].action) {
            candidate = custom::sample(context, rule, &**sampler)?;
        } else if !scene.conditions.is_empty() {
            let (mut after, present, load) =
                (snapshot.state.clone(), world.removable(snapshot), context.load(None, &Pose::identity()));
            after.trigger(scene, Event::Rule(rule));
            let appearing =
                Vec::from_iter(scene.conditional_bodies(&after.facts, true).filter(|&body| !present.contains(body)));
            let (shapes, among) = (context.motion.checker.robot(), (&world.obstacles, &BodySet::new()));
            let is_clear = |config: &[f64]| {
                appearing.iter().all(|&body| appearing_contact(among, body, shapes, (config, load.as_ref())).is_none())
            };
            if !is_clear(&snapshot.config) {
                context.motion.checker.load.clone_from(&load);
                let target = context.step_aside(is_clear);
                candidate = context.moving_to(("(withdraw)".to_owned(), StepKind::Withdraw), target.as_slice())?;
            }
        }
        let label = (scene.rules[rule].name.clone(), StepKind::Own);
        candidate.phases.push(context.phase(label, Motion::None, Ending::Rule(rule)));
        Ok(candidate)
    }

    fn validate(&self, _: &Scene, label: &Label) -> Result<(), String> {
        if label.verb == "withdraw" { validate_only_moves(label) } else { Ok(()) }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Aim::Rule(rule) = aim else { return Cause::default() };
        if self.has_sampler(&scene.rules[rule]) {
            let why = match reason {
                FailureReason::NoRoom => {
                    "its sampler gave nothing, or segments after which a body would fall or its precondition is false"
                }
                FailureReason::PlaceOutOfReach => {
                    "the robot cannot follow the segments that its sampler gave, or hits something fixed"
                }
                FailureReason::NoApproach | FailureReason::NoCarry => {
                    "no clear motion follows the segments that its sampler gave"
                }
                FailureReason::TooHeavy => "what it lifts is too heavy",
                _ => "the gripper cannot take hold, or let go, where its sampler says",
            };
            return Cause::new(kind_of(reason), format!("no way was found to {}: {why}", scene.rules[rule].name));
        }
        Cause::new(
            CauseKind::Obstructed,
            format!("{} would make a body appear where something is", scene.rules[rule].name),
        )
    }
}
