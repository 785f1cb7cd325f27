//! Chooses the hand, the joints to plan for it, and a start in which the robot is clear of itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_collision::{BodySet, Clearance, Obstacles, audit};
use tampr_robot::{Config, GroupState, InputError};

use super::{Hand, Survey};
use crate::fault::unknown;
use crate::robot::{PreparedRobot, Rig, Robot};

const START_DRAWS: usize = 400;
/// A group with this many joints can put its tool in any pose, so it needs no torso's help.
const ENOUGH_JOINTS: usize = 6;

impl Survey<'_> {
    /// The robot's hands, the likeliest first: its grippers, or else the tips of its longest limbs.
    pub(super) fn hands(&self, robot: &Robot) -> Vec<Hand> {
        let chains: BTreeSet<&Vec<usize>> = self.chains.iter().filter(|chain| !chain.is_empty()).collect();
        let mut hands: Vec<Hand> = Vec::new();
        for chain in &chains {
            if hands.iter().all(|outer| !chain.starts_with(&outer.chain)) {
                hands.extend(self.jaws(chain).filter(|hand| self.is_usable(robot, hand)));
            }
        }
        if hands.is_empty() {
            let limbs: BTreeSet<Vec<usize>> = chains.iter().map(|chain| self.without_fingers(chain)).collect();
            let longest = limbs.iter().map(Vec::len).max().unwrap_or(0);
            hands.extend(limbs.iter().filter(|limb| limb.len() == longest).map(|limb| self.tip(limb)));
        }
        let effectors = &self.model.semantics().end_effectors;
        let place = |hand: &Hand| effectors.iter().position(|it| self.chains[it.link].starts_with(&hand.chain));
        hands.sort_by_key(|hand| (place(hand).unwrap_or(usize::MAX), std::cmp::Reverse(hand.chain.len())));
        hands
    }

    /// Whether a scene would accept the gripper.
    fn is_usable(&self, robot: &Robot, hand: &Hand) -> bool {
        let prepared = self.arm(robot, hand, &hand.chain, None).resolve();
        prepared.is_ok_and(|prepared| Rig::new(Arc::new(prepared), hand.gripper.clone()).is_ok())
    }

    /// The hand at the end of a group, an end effector or a link, and the joints of the group if it is one.
    pub(super) fn hand_named(&self, name: &str, hands: &[Hand]) -> Result<(Hand, Vec<usize>), InputError> {
        let semantics = self.model.semantics();
        let group = semantics.groups.iter().find(|group| group.name == name);
        let effector = semantics.end_effectors.iter().find(|effector| effector.name == name);
        let deepest =
            |group: &tampr_robot::Group| group.joints.iter().map(|it| it + 1).max_by_key(|&it| self.chains[it].len());
        let link = effector.map(|it| it.link).or(group.and_then(deepest)).or(self.model.link_named(name));
        let Some(chain) = link.map(|link| &self.chains[link]).filter(|chain| !chain.is_empty()) else {
            let names =
                semantics.groups.iter().map(|it| &it.name).chain(semantics.end_effectors.iter().map(|it| &it.name));
            let links = self.model.links().iter().zip(&self.chains).filter(|(_, chain)| !chain.is_empty());
            let names = names.chain(links.map(|(link, _)| &link.name)).map(String::as_str);
            return Err(InputError::new(unknown("moving group, end effector or link", name, names)));
        };
        let hand = hands.iter().find(|hand| chain.starts_with(&hand.chain) || hand.chain.starts_with(chain)).cloned();
        let hand = hand.unwrap_or_else(|| self.tip(&self.without_fingers(chain)));
        let own =
            group.map(|it| hand.chain.iter().copied().filter(|joint| it.joints.contains(joint)).collect::<Vec<_>>());
        let joints = own.filter(|joints| !joints.is_empty()).unwrap_or_else(|| self.joints_for(&hand, hands));
        Ok((hand, joints))
    }

    /// The joints of the end effector's own group, or of the smallest group that is a whole arm, or else those that move it.
    /// A torso that carries other `hands` too is left still, if the arm has enough joints without it.
    pub(super) fn joints_for(&self, hand: &Hand, hands: &[Hand]) -> Vec<usize> {
        let semantics = self.model.semantics();
        let own = semantics.end_effectors.iter().filter(|it| self.chains[it.link].starts_with(&hand.chain));
        let named: Vec<&String> = own.filter_map(|effector| effector.parent_group.as_ref()).collect();
        let arms = semantics.groups.iter().filter_map(|group| {
            let joints: Vec<usize> = hand.chain.iter().copied().filter(|joint| group.joints.contains(joint)).collect();
            let is_named = named.contains(&&group.name);
            let is_arm = joints.last() == hand.chain.last() && (is_named || joints.len() >= ENOUGH_JOINTS);
            is_arm.then_some((!is_named, joints.len(), joints))
        });
        let is_own =
            |joint: &usize| hands.iter().all(|other| other.chain == hand.chain || !other.chain.contains(joint));
        let own: Vec<usize> = hand.chain.iter().copied().filter(is_own).collect();
        let unnamed = if own.len() >= ENOUGH_JOINTS { own } else { hand.chain.clone() };
        arms.min().map_or(unnamed, |(.., joints)| joints)
    }

    /// The robot with these joints planned, its hand open, and its joints in a state if one is given.
    fn arm(&self, robot: &Robot, hand: &Hand, planned: &[usize], state: Option<&GroupState>) -> Robot {
        let joints = self.model.joints();
        let given = state.into_iter().flat_map(|state| &state.values).chain(&hand.open).filter(|it| self.is_free(it.0));
        let mut arm = given.fold(robot.clone().lock_all(), |arm, &(joint, value)| {
            arm.lock(&joints[joint].name, value.clamp(joints[joint].limits[0], joints[joint].limits[1]))
        });
        for joint in planned.iter().filter(|&&joint| self.is_free(joint)).map(|&joint| &joints[joint]) {
            let value = arm.locked[&joint.name];
            arm = arm.start(&joint.name, value);
        }
        arm.gripper(hand.gripper.clone())
    }

    /// The states that say where some of these joints are.
    pub(super) fn states_of(&self, planned: &[usize]) -> impl Iterator<Item = &GroupState> {
        self.model.semantics().states.iter().filter(|state| state.values.iter().any(|(it, _)| planned.contains(it)))
    }

    /// The arm in the first named state that is clear, with that state's name. Failing that, it has a start of round numbers.
    pub(super) fn started(
        &self,
        robot: &Robot,
        hand: &Hand,
        planned: &[usize],
    ) -> Result<(Robot, Option<String>), InputError> {
        for state in self.states_of(planned) {
            let arm = self.arm(robot, hand, planned, Some(state));
            if arm.resolve().is_ok_and(|prepared| is_clear(&prepared, &prepared.start)) {
                return Ok((arm, Some(state.name.clone())));
            }
        }
        let arm = self.arm(robot, hand, planned, None);
        let prepared = arm.resolve()?;
        let start = prepared.joints().into_iter().zip(clear_start(&prepared));
        Ok((start.fold(arm, |arm, (joint, value)| arm.start(&joint, value)), None))
    }
}

fn is_clear(robot: &PreparedRobot, config: &[f64]) -> bool {
    let nothing = (&Obstacles::new(Vec::new()), &BodySet::new());
    audit::motion(&robot.shapes, None, nothing, &Clearance::default(), [config; 2]).is_none()
}

/// A configuration near the middle of the joints' ranges in which the robot does not touch itself, if one is found. It is
/// above the robot's lowest fixed point if it can be, since a table or a floor will be there.
fn clear_start(robot: &PreparedRobot) -> Config {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let draw = |draw: usize| {
        let values = robot.kinematics().variables().iter().zip(&robot.start).map(|(variable, &start)| {
            let [low, high] = variable.span_around(start);
            let value =
                (low + high) / 2.0 + (high - low) * rng.random_range(-0.5..0.5) * draw as f64 / START_DRAWS as f64;
            variable.clamp((value * 100.0).round() / 100.0 + 0.0)
        });
        values.collect::<Config>()
    };
    let draws: Vec<Config> = (0..START_DRAWS).map(draw).collect();
    let bottom = |config: &Config, is_fixed: bool| {
        let links = (0..robot.link_names.len()).map(|link| (link, robot.kinematics().link(link)));
        let chosen = links.filter(|(_, mounting)| (mounting.frame == 0) == is_fixed);
        let placed =
            chosen.filter_map(|(link, it)| Some(robot.shapes.form_of(link)?.at(&robot.kinematics().pose(config, &it))));
        placed.map(|link| link.heights()[0]).reduce(f64::min).unwrap_or(0.0)
    };
    let floor = bottom(&robot.start, true).min(0.0);
    let raised = draws.iter().filter(|config| bottom(config, false) > floor + 0.005);
    raised.chain(&draws).find(|config| is_clear(robot, config)).unwrap_or(&robot.start).clone()
}
