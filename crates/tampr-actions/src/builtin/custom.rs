//! Turns the segments that a user's sampler gives into the phases of a candidate.

use ordered_float::OrderedFloat;
use rand::SeedableRng;
use tampr_collision::AttachedBody;
use tampr_plan::StepKind;
use tampr_robot::Config;
use tampr_robot::math::{LANES, Pose, lanes_of};
use tampr_search::Rng;

use crate::sampling::{Context, Proposal, TRIES};
use crate::situation::Draw;
use crate::{Candidate, Ending, FailureReason, Motion, Phase, Segment, Situation};

/// How often the sampler is asked, at the least effort.
const DRAWS: usize = 12;

/// A candidate, as far as it has come.
#[derive(Clone)]
struct Draft {
    candidate: Candidate,
    config: Config,
    held: Option<(usize, Pose)>,
}

/// The candidate with the least in its way, of those that the robot can follow. It lacks the rule's own phase.
pub(super) fn sample(
    context: &mut Context,
    rule: usize,
    sampler: &dyn Fn(&mut Situation) -> Option<Vec<Segment>>,
) -> Result<Candidate, FailureReason> {
    let (scene, snapshot, before) = (context.scene, context.snapshot, context.motion.checker.soft.clone());
    let candidate = Candidate::new(context.ground, snapshot.held().map(|(_, grasp)| grasp).unwrap_or_default());
    let start = Draft { candidate, config: snapshot.config.clone(), held: snapshot.held() };
    let (mut found, mut failure) = (Vec::<Candidate>::new(), FailureReason::NoRoom);
    for _ in 0..DRAWS * context.sampler.effort {
        if found.len() >= TRIES || found.last().is_some_and(|it| !it.is_blocked()) || (context.motion.is_halted)() {
            break;
        }
        let draw = Draw { state: snapshot.state.clone(), rule, rng: Rng::from_rng(&mut context.sampler.rng) };
        let Some(segments) = sampler(&mut Situation { scene, draw }) else { continue };
        // What the action takes hold of is not in its way. The proof sees to the rest.
        let grasped = segments
            .iter()
            .filter_map(|it| if let Segment::Grasp(name) = it { posed_body(context, name) } else { None });
        Vec::from_iter(grasped).into_iter().for_each(|body| context.motion.checker.soft.remove(body));
        let opening = context.rig.opening_around(snapshot.grippers[0].fingers);
        let first = context.use_opening(if snapshot.held().is_some() || before == context.motion.checker.soft {
            opening
        } else {
            context.rig.full_opening()
        });
        found.extend(extend(context, start.clone(), &segments, &mut (TRIES * TRIES)));
        context.use_opening(first);
        context.motion.checker.soft.clone_from(&before);
        failure = FailureReason::PlaceOutOfReach;
    }
    let mut candidate = found
        .into_iter()
        .min_by(|a, b| context.penalty(a.blockers()).total_cmp(&context.penalty(b.blockers())))
        .ok_or(failure)?;
    // A step with the action's own name would take its effects too soon.
    let name = &scene.rules[rule].name;
    let (verb, rest) = name.split_at(name.find([' ', ')']).unwrap_or(0));
    (1..).zip(&mut candidate.phases).for_each(|(number, phase)| phase.label = format!("{verb}:{number}{rest}"));
    Ok(candidate)
}

/// Adds the segments to a draft. Each free motion may end in several postures, of which `tries` are followed in all.
fn extend(context: &mut Context, mut draft: Draft, segments: &[Segment], tries: &mut usize) -> Option<Candidate> {
    let origin = context.scene.robot().origin;
    let inward = |pose: &Pose| Pose::from(-origin) * pose;
    for (index, segment) in segments.iter().enumerate() {
        match segment {
            Segment::Free(tool) => {
                return postures(context, &draft, inward(tool)).into_iter().find_map(|config| {
                    *tries = tries.checked_sub(1)?;
                    let draft = draft.clone().moved(context, Motion::Free(None), config)?;
                    extend(context, draft, &segments[index + 1..], tries)
                });
            }
            Segment::Joints(values) => {
                draft = draft.moved(context, Motion::Free(None), context.scene.robot().inward(values).ok()?)?
            }
            Segment::Straight(tools) => {
                let (tools, load) = (Vec::from_iter(tools.iter().map(inward)), draft.load(context));
                tools.iter().all(|tool| tool.to_matrix().sum().is_finite()).then_some(())?;
                let path = context.straight_through(&draft.config, &tools, load)?;
                let end = path.path().last()?.clone();
                draft = draft.moved(context, Motion::Guided(path), end)?;
            }
            Segment::Grasp(name) => {
                let body = posed_body(context, name).filter(|_| draft.held.is_none())?;
                let grasp = context.rig.tool_pose(&draft.config).inv_mul(&context.snapshot.poses[body]);
                draft.held = Some((body, grasp));
                draft.end_with(context, Ending::Attach(body));
            }
            Segment::Release => {
                draft.held.take()?;
                draft.end_with(context, Ending::Release);
            }
        }
    }
    Some(draft.candidate)
}

/// Postures with the tool at a pose, the quickest to get to first.
fn postures(context: &mut Context, draft: &Draft, tool: Pose) -> Vec<Config> {
    let kinematics = context.scene.kinematics();
    context.anchor.clone_from(&draft.config);
    let solved = context.postures_for(&[Proposal::new(tool, Pose::identity())], LANES / 2, false);
    context.anchor.clone_from(context.snapshot.standoff());
    let Some((configs, solved)) = solved else { return Vec::new() };
    context.motion.checker.load = draft.load(context);
    let free = context.motion.checker.contacts(&configs, solved).free;
    let mut postures = Vec::from_iter(lanes_of(free).map(|lane| kinematics.config_in(&configs, lane)));
    postures.iter_mut().for_each(|config| kinematics.nearest_turn(config, &draft.config));
    let time = |config: &Config| context.scene.robot().timing.duration(&draft.config, config);
    postures.sort_by_cached_key(|it| OrderedFloat(time(it)));
    postures.truncate(TRIES);
    postures
}

fn posed_body(context: &Context, name: &str) -> Option<usize> {
    context.scene.bodies[..context.scene.posed_count()].iter().position(|body| body.name == name)
}

impl Draft {
    fn load(&self, context: &Context) -> Option<AttachedBody> {
        self.held.and_then(|(body, grasp)| context.load(Some(body), &grasp))
    }

    /// Adds a phase that ends at a configuration.
    fn moved(mut self, context: &mut Context, motion: Motion, end: Config) -> Option<Self> {
        let retreat = Some(context.sweep(vec![end.clone()], self.load(context))?);
        self.candidate
            .phases
            .push(Phase { retreat, ..context.phase((String::new(), StepKind::Own), motion, Ending::None) });
        Some(Self { config: end, ..self })
    }

    /// Gives the last phase an ending, or adds a phase if it has one.
    fn end_with(&mut self, context: &Context, ending: Ending) {
        let (phases, opening) = (&mut self.candidate.phases, context.rig.full_opening().clone());
        let last = phases.last().is_some_and(|last| last.ending == Ending::None).then(|| phases.pop()).flatten();
        let last = last.unwrap_or_else(|| context.phase((String::new(), StepKind::Own), Motion::None, ending));
        phases.push(Phase { ending, opening, ..last });
    }
}
