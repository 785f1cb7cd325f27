//! A client of one controller's action, which has one goal at a time and never blocks.

use std::time::Instant;

use ros2_client::action::{ActionClientQosPolicies, GoalId, GoalStatusEnum as Status};
use ros2_client::{ActionClient, ActionTypeName, QosProfile, RmwRequestId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tampr::ros::{Controller, GripperCommand, Header, Interface, JointTrajectory, Message, Time};

use crate::network::{RELIABLE, RETRY, Wire, failure};
use crate::{Network, Stop};

/// How a goal ended.
pub(crate) struct Ending {
    /// What went wrong, if anything did, as the end of a sentence about the controller.
    pub(crate) fault: Option<String>,
    /// Whether fingers were stopped short by something.
    pub(crate) has_stalled: bool,
}

pub(crate) trait Action {
    fn name(&self) -> &str;

    /// Whether the server has answered a harmless question. A goal that is sent before that may be lost, or its answer.
    fn is_connected(&mut self) -> Result<bool, Stop>;

    fn send(&mut self, goal: &Message, start: Time) -> Result<(), Stop>;

    /// Whether a goal has been sent, and has been neither accepted nor rejected.
    fn is_unanswered(&self) -> bool;

    /// Has the goal end early, if there is one.
    fn cancel(&mut self) -> Result<(), Stop>;

    /// How the goal ended, if it has just done so.
    fn poll(&mut self) -> Result<Option<Ending>, Stop>;
}

pub(crate) fn client(network: &mut Network, controller: &Controller) -> Result<Box<dyn Action>, Stop> {
    Ok(match controller.interface {
        Interface::GripperCommand => Box::new(Client::<GripperCommand>::new(network, &controller.action)?),
        _ => Box::new(Client::<FollowJointTrajectory>::new(network, &controller.action)?),
    })
}

/// The goal of one of the actions of `control_msgs`.
trait Goal: Clone + Serialize + DeserializeOwned + 'static {
    const NAME: &str;
    type Result: Clone + Serialize + DeserializeOwned + 'static;

    fn new(message: &Message, start: Time) -> Option<Self>;

    /// What a result says is wrong, and whether it is of fingers that stalled.
    fn read(result: Self::Result) -> (Option<String>, bool);
}

/// Its lists of tolerances are empty, so the controller's own hold. An empty list is the same whatever it is a list of.
#[derive(Clone, Default, Serialize, Deserialize)]
struct FollowJointTrajectory {
    trajectory: JointTrajectory,
    multi_dof_trajectory: (Header, Vec<String>, Vec<()>),
    tolerances: [Vec<()>; 4],
    goal_time_tolerance: Time,
}

impl Goal for FollowJointTrajectory {
    const NAME: &str = "FollowJointTrajectory";
    type Result = (i32, String);

    fn new(message: &Message, start: Time) -> Option<Self> {
        let Message::Trajectory(trajectory) = message else { return None };
        let mut goal = Self { trajectory: trajectory.clone(), ..Self::default() };
        goal.trajectory.header.stamp = start;
        Some(goal)
    }

    fn read((code, text): Self::Result) -> (Option<String>, bool) {
        let cause = match code {
            0 => return (None, false),
            -1 => "the goal is invalid".to_owned(),
            -2 => "the joints are invalid".to_owned(),
            -3 => "its start is in the past".to_owned(),
            -4 => "the path tolerance was violated".to_owned(),
            -5 => "the goal tolerance was violated".to_owned(),
            _ => format!("error code {code}"),
        };
        (Some(if text.is_empty() { cause } else { format!("{cause} ({})", text.escape_debug()) }), false)
    }
}

impl Goal for GripperCommand {
    const NAME: &str = "GripperCommand";
    /// The position, the effort, `stalled` and `reached_goal`.
    type Result = (f64, f64, bool, bool);

    fn new(message: &Message, _: Time) -> Option<Self> {
        if let Message::Command(command) = message { Some(*command) } else { None }
    }

    fn read((position, _, has_stalled, has_arrived): Self::Result) -> (Option<String>, bool) {
        let has_stalled = has_stalled && !has_arrived;
        (has_stalled.then(|| format!("the fingers stalled at {position:.4}")), has_stalled)
    }
}

struct Client<G: Goal> {
    name: String,
    client: ActionClient<Wire<G>, Wire<G::Result>, ()>,
    phase: Phase,
    is_cancelled: bool,
}

#[derive(Clone, Copy)]
enum Phase {
    /// The server was last asked for at this time, if it has been.
    Unknown(Option<Instant>),
    Idle,
    /// A goal, and the request whose answer is awaited.
    Sent(GoalId, RmwRequestId),
    Accepted(GoalId, RmwRequestId),
}

impl<G: Goal> Client<G> {
    fn new(network: &mut Network, action: &str) -> Result<Self, Stop> {
        let (name, parsed) = network.resolve(action)?;
        let qos = ActionClientQosPolicies {
            goal_service: RELIABLE,
            result_service: RELIABLE,
            cancel_service: RELIABLE,
            feedback_subscription: QosProfile::subscription_default(),
            status_subscription: QosProfile::subscription_default(),
        };
        let kind = ActionTypeName::new("control_msgs", G::NAME);
        let client = network.node.create_action_client(network.mapping, &parsed, &kind, qos);
        Ok(Self { client: client.map_err(failure(&name))?, name, phase: Phase::Unknown(None), is_cancelled: false })
    }
}

impl<G: Goal> Action for Client<G> {
    fn name(&self) -> &str {
        &self.name
    }

    // The service for results is the last that either side makes, so the others have been found by the time it answers.
    fn is_connected(&mut self) -> Result<bool, Stop> {
        let Phase::Unknown(asked) = self.phase else { return Ok(true) };
        if self.client.result_client().receive_response().map_err(failure(&self.name))?.is_some() {
            self.phase = Phase::Idle;
        } else if asked.is_none_or(|asked| asked.elapsed() > RETRY) {
            self.client.request_result(GoalId::new_random()).map_err(failure(&self.name))?;
            self.phase = Phase::Unknown(Some(Instant::now()));
        }
        Ok(matches!(self.phase, Phase::Idle))
    }

    fn send(&mut self, goal: &Message, start: Time) -> Result<(), Stop> {
        let goal = G::new(goal, start).ok_or_else(|| Stop(format!("`{}` takes only a `{}`", self.name, G::NAME)))?;
        let (request, id) = self.client.send_goal(Wire(goal)).map_err(failure(&self.name))?;
        (self.phase, self.is_cancelled) = (Phase::Sent(id, request), false);
        Ok(())
    }

    fn is_unanswered(&self) -> bool {
        matches!(self.phase, Phase::Sent(..))
    }

    fn cancel(&mut self) -> Result<(), Stop> {
        self.is_cancelled = true;
        let (Phase::Sent(id, _) | Phase::Accepted(id, _)) = self.phase else { return Ok(()) };
        self.client.cancel_goal(id).map(drop).map_err(failure(&self.name))
    }

    fn poll(&mut self) -> Result<Option<Ending>, Stop> {
        let (fault, has_stalled) = match self.phase {
            Phase::Unknown(_) | Phase::Idle => return Ok(None),
            Phase::Sent(id, request) => {
                match self.client.receive_goal_response(request).map_err(failure(&self.name))? {
                    None => return Ok(None),
                    Some(response) if response.accepted => {
                        self.phase = Phase::Accepted(id, self.client.request_result(id).map_err(failure(&self.name))?);
                        // A cancellation may have overtaken its goal.
                        return if self.is_cancelled { self.cancel().map(|()| None) } else { Ok(None) };
                    }
                    Some(_) => (Some("rejected its goal; its own log says why".to_owned()), false),
                }
            }
            Phase::Accepted(_, request) => {
                let answer = self.client.receive_result(request).map_err(failure(&self.name))?;
                let Some((status, Wire(result))) = answer else { return Ok(None) };
                let (cause, has_stalled) = G::read(result);
                let what = match status {
                    Status::Succeeded => cause.as_ref().map(|_| "failed"),
                    Status::Aborted => Some("aborted its goal"),
                    Status::Canceled => Some("had its goal cancelled"),
                    _ => Some("lost its goal"),
                };
                let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
                (what.map(|what| format!("{what}{cause}")), has_stalled && status != Status::Canceled)
            }
        };
        self.phase = Phase::Idle;
        Ok(Some(Ending { fault, has_stalled }))
    }
}
