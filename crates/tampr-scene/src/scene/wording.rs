//! A scene's things and formulas in words.

use tampr_collision::Party;

use super::{Atom, Formula, Scene};

impl Formula {
    /// The formula as a scene would write it.
    pub fn text(&self, scene: &Scene) -> String {
        let list = |parts: &[Self]| parts.iter().map(|part| format!(" {}", part.text(scene))).collect::<String>();
        let Scene { bodies, joints, regions, poses, postures, facts, .. } = scene;
        match *self {
            Self::Atom(Atom::In { body, region }) => format!("(in {} {})", bodies[body].name, regions[region].name),
            Self::Atom(Atom::On { body, below }) => format!("(on {} {})", bodies[body].name, bodies[below].name),
            Self::Atom(Atom::At { body, pose }) => format!("(at {} {})", bodies[body].name, poses[pose].0),
            Self::Atom(Atom::Holding { body }) => format!("(holding {})", bodies[body].name),
            Self::Atom(Atom::Up { body, axis }) => format!("(up {} {})", bodies[body].name, crate::Axis::NAMES[axis]),
            Self::Atom(Atom::HeldAt { body, pose }) => format!("(held-at {} {})", bodies[body].name, poses[pose].0),
            Self::Atom(Atom::Touches { body, other }) => {
                format!("(touches {} {})", bodies[body].name, bodies[other].name)
            }
            Self::Atom(Atom::RobotIn { region }) => format!("(robot-in {})", regions[region].name),
            Self::Atom(Atom::ToolAt { pose }) => format!("(tool-at {})", poses[pose].0),
            Self::Atom(Atom::RobotAt { posture }) => format!("(robot-at {})", postures[posture].0),
            Self::Atom(Atom::Closed { joint }) => format!("(closed {})", bodies[joints[joint].body].name),
            Self::Atom(Atom::Open { joint }) => format!("(open {})", bodies[joints[joint].body].name),
            Self::Atom(Atom::JointAt { joint, stop }) => {
                format!("(joint-at {} {})", bodies[joints[joint].body].name, joints[joint].stops[stop])
            }
            Self::Atom(Atom::RestsOn { body, below }) => {
                format!("(rests-on {} {})", bodies[body].name, bodies[below].name)
            }
            Self::Atom(Atom::HandEmpty) => "(hand-empty)".to_owned(),
            Self::Atom(Atom::Fact(fact)) => facts[fact].clone(),
            Self::Not(ref inner) => format!("(not {})", inner.text(scene)),
            Self::And(ref parts) => format!("(and{})", list(parts)),
            Self::Or(ref parts) => format!("(or{})", list(parts)),
        }
    }
}

impl Scene {
    /// One side of a collision, in words. `held` is the body that the robot has hold of.
    pub fn describe(&self, party: Party, held: Option<usize>) -> String {
        match (party, held) {
            (Party::Link(link), _) => format!("the robot's link `{}`", self.robot().link_names[link]),
            (Party::Body(body), _) => format!("`{}`", self.bodies[body].name),
            (Party::Load, Some(body)) if body >= self.movable_count => {
                format!("`{}`, or what rides on it,", self.bodies[body].name)
            }
            (Party::Load, Some(body)) => format!("the carried `{}`", self.bodies[body].name),
            (Party::Load, None) => "the attached body".to_owned(),
        }
    }
}
