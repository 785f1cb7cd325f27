//! Opens or closes a door or a drawer: takes a jointed body by a handle or an edge, and moves it along its joint.

use ordered_float::OrderedFloat;
use smallvec::SmallVec;
use tampr_plan::{Cause, CauseKind, Label, StepKind};
use tampr_scene::{Atom, Formula, Scene};

use super::wording::{explain_grasp, kind_of, validate_attach, validate_release};
use crate::sampling::{Context, GuidedPath};
use crate::{Action, Aim, Candidate, CollisionWorld, Effect, Ending, FailureReason, Motion, Operator, Phase};

/// How far a joint may end from the value in its step's label, which is rounded.
const LABEL_GRACE: f64 = 0.01;

/// `(grasp BODY)`, and then `(operate BODY VALUE)`.
pub(super) struct Operate;

/// The joint of an aim, and the index of the stop that it is to end at.
fn parts(aim: Aim) -> Option<(usize, usize)> {
    if let Aim::Make(Atom::JointAt { joint, stop }, true) = aim { Some((joint, stop)) } else { None }
}

impl Action for Operate {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        let Aim::Make(atom @ (Atom::Closed { joint } | Atom::Open { joint }), wanted) = wish else {
            return parts(wish).map(|_| wish).into_iter().collect();
        };
        // The least motion that will do comes first.
        let model = &scene.joints[joint];
        let holds =
            |value: f64| if let Atom::Closed { .. } = atom { model.is_closed(value) } else { model.is_open(value) };
        let mut stops = Vec::from_iter((0..model.stops.len()).filter(|&stop| holds(model.stops[stop]) == wanted));
        stops.sort_by_cached_key(|&it| OrderedFloat((model.stops[it] - model.start).abs()));
        stops.into_iter().map(|stop| Aim::Make(Atom::JointAt { joint, stop }, true)).collect()
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let Some((joint, end)) = parts(aim) else { return Operator::default() };
        let (model, value) = (&scene.joints[joint], scene.joints[joint].stops[end]);
        let stops = (0..model.stops.len()).map(|stop| (Atom::JointAt { joint, stop }, stop == end));
        let effects = stops
            .chain([(Atom::Closed { joint }, model.is_closed(value)), (Atom::Open { joint }, model.is_open(value))]);
        Operator {
            precondition: Formula::Atom(Atom::HandEmpty),
            effects: effects.map(|(atom, value)| Effect::new(atom, value)).collect(),
            // What lies on a lid would slide off, so it has to be taken away first.
            lifts: model.tips(&scene.bodies[model.body].pose).then_some(model.body),
            moves_robot: true,
            begins_with: None,
        }
    }

    /// If no one grasp can go all the way, the candidate stops short. The search then asks again, for the rest.
    fn sample(&self, context: &mut Context, _: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (joint, stop) = parts(context.aim()).ok_or(FailureReason::NoGrasp)?;
        let model = &context.scene.joints[joint];
        if model.nearest_stop(context.snapshot.joints[joint]) == stop {
            return Ok(Candidate::new(context.ground, Default::default()));
        }
        let (body, name) = (model.body, &context.scene.bodies[model.body].name);
        context.fitting_fingers(body, |context| {
            let GuidedPath { access, path, exit, stop, .. } = context.guided_path(joint, stop)?;
            let labels =
                [format!("(grasp {name})"), format!("(operate {name} {})", (model.stops[stop] * 1e3).round() / 1e3)];
            let [take, operate] = labels.map(|label| (label, StepKind::Operate));
            let phases = [
                (context.phase(take, Motion::Free(None), Ending::Attach(body)), &access),
                (context.phase(operate, Motion::Guided(path), Ending::Release), &exit),
            ];
            let phases =
                phases.map(|(phase, way)| Phase { retreat: Some(context.swept(Some(body), way)), ..phase }).into();
            Ok(Candidate { phases, fetch_count: 1, ..Candidate::new(context.ground, access.grasp) })
        })
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        match label.verb {
            _ if scene.joints.is_empty() => Ok(()),
            "grasp" => validate_attach(scene, label),
            "operate" => {
                let (body, said) = validate_release(scene, label)?;
                let name = &scene.bodies[body].name;
                let value = label.after.joints
                    [scene.joint_of(body).ok_or_else(|| format!("`{name}` has no joint to operate"))?];
                match !said.is_empty() && !said.parse::<f64>().is_ok_and(|said| (said - value).abs() <= LABEL_GRACE) {
                    true => Err(format!("it leaves `{name}` at {value:.3}, and not where its `action` says")),
                    false => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        let (scene, (joint, stop)) = (world.scene, parts(aim)?);
        let model = Some(&scene.joints[joint]).filter(|it| it.is_self_closing && !it.is_closed(it.stops[stop]))?;
        let message =
            format!("`{}` is `self_closing`, so it is open only while an arm holds it", scene.bodies[model.body].name);
        Some(Cause::new(CauseKind::Obstructed, message).about_body(scene, model.body))
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some((joint, stop)) = parts(aim) else { return Cause::default() };
        let (body, value) = (scene.joints[joint].body, scene.joints[joint].stops[stop]);
        if reason <= FailureReason::NoApproach {
            return explain_grasp(scene, body, reason);
        }
        let message = format!("no way was found to move `{}` along its joint to {value:.3}", scene.bodies[body].name);
        Cause::new(kind_of(reason), message).about_body(scene, body)
    }
}
