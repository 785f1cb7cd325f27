//! What MoveIt knows to be around the robot.

mod messages;
mod objects;
mod octree;

use std::time::Instant;

use ros2_client::ServiceTypeName;
use ros2_client::qos::Durability;
use tampr::{Body, Pose, Scene};

use crate::network::{RELIABLE, RETRY, Wire, failure};
use crate::{Network, Stop};
use messages::PlanningScene;

/// The bits of `PlanningSceneComponents` for attached objects, objects' shapes, the octomap, frames and colours.
const COMPONENTS: u32 = 4 | 16 | 32 | 64 | 512;

/// A `PlanningScene` message in a scene's terms.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Where its objects are that have the names of the scene's bodies.
    pub poses: Vec<(String, Pose)>,
    /// Its other objects, and its octomap.
    pub obstacles: Vec<Body>,
}

impl Surroundings {
    /// Takes the first whole scene that a `GetPlanningScene` service or a topic of this name gives. Its frames may be
    /// links of the `scene`'s robot, as that starts.
    pub fn fetch(network: &mut Network, name: &str, scene: &Scene) -> Result<Self, Stop> {
        let (name, parsed) = network.resolve(name)?;
        let kind = ServiceTypeName::new("moveit_msgs", "GetPlanningScene");
        let service =
            network.node.create_client::<u32, Wire<PlanningScene>>(network.mapping, &parsed, &kind, RELIABLE, RELIABLE);
        let service = service.map_err(failure(&name))?;
        // Only a subscription that is latched gets what a latched publisher sent before, and it hears no other publisher.
        let [volatile, latched] = [RELIABLE, RELIABLE.durability(Durability::TransientLocal)]
            .map(|qos| network.subscribe::<PlanningScene>(&parsed, ["moveit_msgs", "PlanningScene"], qos));
        let (topics, mut asked, mut has_seen_diff) = ([volatile?, latched?], None::<Instant>, false);
        let unreadable = || failure(format!("cannot read the planning scene from `{name}`"));

        let mut interval = RETRY;
        let message = network.wait(network.patience, || {
            // A large scene is slow to send, so asking often would only make a queue.
            if asked.is_none_or(|asked| asked.elapsed() > interval) {
                service.send_request(COMPONENTS).map_err(failure(&name))?;
                (asked, interval) = (Some(Instant::now()), interval.mul_f64(1.3));
            }
            for topic in &topics {
                match topic.take().map_err(unreadable())? {
                    Some((message, _)) if !message.is_diff => return Ok(Some(message)),
                    other => has_seen_diff |= other.is_some(),
                }
            }
            Ok(service.receive_response().map_err(unreadable())?.map(|(_, Wire(message))| message))
        })?;
        let hint = if has_seen_diff { "; only differences came, with `is_diff` set" } else { "" };
        let absent = || Stop(format!("no whole planning scene came from `{name}` {}{hint}", network.in_vain()));
        objects::read(&message.ok_or_else(absent)?, scene)
            .map_err(failure(format!("in the planning scene from `{name}`")))
    }
}
