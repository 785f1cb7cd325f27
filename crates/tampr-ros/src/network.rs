//! The node, set up from ROS's own environment variables.

use std::fmt::Display;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use ros2_client::dds::rustdds::DomainParticipantBuilder;
use ros2_client::qos::History;
use ros2_client::{
    Context, MessageTypeName, Name, Node, NodeName, NodeOptions, QosProfile, ServiceMapping, Subscription,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tampr::Cancellation;

use crate::Stop;

/// The last domain whose ports exist.
const MAX_DOMAIN: u16 = 232;
const POLLING: Duration = Duration::from_millis(2);
/// A question that may have been asked before the other side had found this one is asked again this often.
pub(crate) const RETRY: Duration = Duration::from_millis(250);
/// Reliable, and deep enough that nothing is lost between two looks.
pub(crate) const RELIABLE: QosProfile = QosProfile::publisher_default().history(History::KeepLast { depth: 32 });

/// A node on a ROS 2 network.
pub struct Network {
    pub(crate) node: Node,
    pub(crate) mapping: ServiceMapping,
    pub(crate) patience: Duration,
    pub(crate) cancellation: Cancellation,
    namespace: String,
    domain: u16,
}

/// Lets any message be sent.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Wire<T>(pub(crate) T);

impl<T: Serialize + DeserializeOwned> ros2_client::Message for Wire<T> {}

impl Network {
    /// Joins the domain `ROS_DOMAIN_ID`. Relative names are in the `namespace`. Nothing is waited for beyond `patience`.
    pub fn join(namespace: &str, patience: Duration, cancellation: Cancellation) -> Result<Self, Stop> {
        let setting = |name: &str| std::env::var(name).unwrap_or_default();
        let domain = Some(setting("ROS_DOMAIN_ID")).filter(|text| !text.is_empty());
        let domain = domain.map_or(Some(0), |text| text.trim().parse().ok()).filter(|domain| *domain <= MAX_DOMAIN);
        let domain = domain.ok_or_else(|| Stop(format!("ROS_DOMAIN_ID must be a number from 0 to {MAX_DOMAIN}")))?;
        let mapping = match &*setting("RMW_IMPLEMENTATION") {
            "rmw_cyclonedds_cpp" => ServiceMapping::Cyclone,
            "rmw_zenoh_cpp" => return Err(Stop("RMW_IMPLEMENTATION is Zenoh, but tampr speaks only DDS".to_owned())),
            _ => ServiceMapping::Enhanced,
        };
        let mut participant = DomainParticipantBuilder::new(domain);
        let range = setting("ROS_AUTOMATIC_DISCOVERY_RANGE");
        if setting("ROS_LOCALHOST_ONLY") == "1" || ["LOCALHOST", "OFF"].contains(&&*range) {
            participant = participant.with_only_networks([Ipv4Addr::LOCALHOST]);
        }
        let joining = "cannot join the ROS network";
        let participant = participant.build().map_err(failure(joining))?;
        let context = Context::from_domain_participant(participant).map_err(failure(joining))?;
        let name = NodeName::new("/", "tampr").map_err(failure(joining))?;
        let node = context.new_node(name, NodeOptions::new().enable_rosout(false)).map_err(failure(joining))?;
        Ok(Self { node, mapping, patience, cancellation, namespace: namespace.trim_matches('/').to_owned(), domain })
    }

    /// A name with its namespace.
    pub(crate) fn resolve(&self, name: &str) -> Result<(String, Name), Stop> {
        let full = match (name.starts_with('/'), &*self.namespace) {
            (true, _) => name.to_owned(),
            (false, "") => format!("/{name}"),
            (false, namespace) => format!("/{namespace}/{name}"),
        };
        let parsed = Name::parse(&full).map_err(failure(format!("`{full}` is not a name that ROS allows")))?;
        Ok((full, parsed))
    }

    pub(crate) fn subscribe<T: 'static>(
        &mut self,
        name: &Name,
        [package, kind]: [&str; 2],
        qos: QosProfile,
    ) -> Result<Subscription<T>, Stop> {
        let topic = self.node.create_topic(name, MessageTypeName::new(package, kind), &qos);
        topic.and_then(|topic| self.node.create_subscription(&topic, Some(qos))).map_err(failure("cannot subscribe"))
    }

    /// Asks until there is an answer. There is none if the time runs out first, and Ctrl-C is an error.
    pub(crate) fn wait<T>(
        &self,
        time: Duration,
        mut ask: impl FnMut() -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        poll(time, || match self.cancellation.is_cancelled() {
            true => Err(Stop("interrupted".to_owned())),
            false => ask(),
        })
    }

    /// Says how long was waited for something, and where.
    pub(crate) fn in_vain(&self) -> String {
        format!("within {} s, in the ROS domain {}", self.patience.as_secs_f64(), self.domain)
    }
}

/// Like [`Network::wait`], for what must go on after Ctrl-C.
pub(crate) fn poll<T>(time: Duration, mut ask: impl FnMut() -> Result<Option<T>, Stop>) -> Result<Option<T>, Stop> {
    let began = Instant::now();
    loop {
        match ask()? {
            None if began.elapsed() < time => std::thread::sleep(POLLING),
            answer => return Ok(answer),
        }
    }
}

pub(crate) fn failure<E: Display>(what: impl Display) -> impl FnOnce(E) -> Stop {
    move |error| Stop(format!("{what}: {error}"))
}
