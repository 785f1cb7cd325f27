use std::collections::{BTreeMap, HashSet};

use tampr_collision::BodySet;
use tampr_pddl::sexpr::Sexpr;
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, InputError};

use super::language::{Sort, Vocabulary};
use super::{Atom, Goal};
use crate::fault::{Fault, check_numbers, unknown};
use crate::geometry::Grasps;
use crate::robot::Rig;
use crate::workspace::check_clearance;
use crate::{Body, PreparedRobot, Region, Robot, Scene};

const MAX_PARTS: usize = 20_000;
const MAX_GOAL_ATOMS: usize = 2_000;

/// Collects the contents of a [`Scene`]. Nothing is checked until [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct SceneBuilder {
    robot: Robot,
    fixed: Vec<Body>,
    movable: Vec<Body>,
    regions: Vec<Region>,
    poses: Vec<(String, Pose)>,
    postures: Vec<(String, BTreeMap<String, f64>)>,
    domain: Option<String>,
    facts: Vec<String>,
    goal: Option<String>,
    clearance: Option<f64>,
}

impl Scene {
    /// Starts a scene in code.
    pub fn builder(robot: Robot) -> SceneBuilder {
        let (fixed, movable, regions, poses, postures, domain, facts) = Default::default();
        SceneBuilder { robot, fixed, movable, regions, poses, postures, domain, facts, goal: None, clearance: None }
    }
}

impl SceneBuilder {
    /// Adds a body that never moves.
    pub fn fixed(mut self, body: Body) -> Self {
        self.fixed.push(body);
        self
    }

    /// Adds a body that the robot may move.
    pub fn movable(mut self, body: Body) -> Self {
        self.movable.push(body);
        self
    }

    /// Adds a place where bodies may be put down.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Names a pose, for `(at BODY POSE)` and `(tool-at POSE)`.
    pub fn pose(mut self, name: impl Into<String>, pose: Pose) -> Self {
        self.poses.push((name.into(), pose));
        self
    }

    /// Names a configuration, for `(robot-at POSTURE)`. Joints that it leaves out are as they start.
    pub fn posture(
        mut self,
        name: impl Into<String>,
        joints: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        self.postures.push((name.into(), joints.into_iter().map(|(joint, value)| (joint.into(), value)).collect()));
        self
    }

    /// Adds types, predicates and actions to the built-in ones, as the text of a PDDL domain.
    pub fn domain(self, text: impl Into<String>) -> Self {
        Self { domain: Some(text.into()), ..self }
    }

    /// Makes an atom of one of the domain's predicates true at the start.
    pub fn fact(mut self, atom: impl Into<String>) -> Self {
        self.facts.push(atom.into());
        self
    }

    /// Sets the goal: a PDDL formula over atoms such as `(in BODY REGION)`, `(on BODY BELOW)` and `(holding BODY)`.
    pub fn goal(self, formula: impl Into<String>) -> Self {
        Self { goal: Some(formula.into()), ..self }
    }

    /// Makes every free motion keep this far from bodies. The last approach to a grasp or a placement, and the first
    /// retreat from it, are exempt. Without this, motions keep 3 mm where there is room.
    pub fn clearance(self, distance: f64) -> Self {
        Self { clearance: Some(distance), ..self }
    }

    /// Checks the names, the numbers, the goal, and that nothing starts in collision.
    pub fn build(self) -> Result<Scene, InputError> {
        Ok(self.assemble()?)
    }

    pub(super) fn assemble(self) -> Result<Scene, Fault> {
        self.validate_entries()?;
        self.clearance.map_or(Ok(()), check_clearance)?;
        let rig = Rig::new(&self.robot).map_err(|fault| fault.under("robot"))?;
        let postures = self.postures.iter().enumerate().map(|(index, (name, joints))| {
            Ok((
                name.clone(),
                posture(&rig.robot, joints)
                    .map_err(|fault| fault.under("joints").about(name).under(index).under("posture"))?,
            ))
        });
        let postures = postures.collect::<Result<_, Fault>>()?;

        let mut vocabulary = self.vocabulary(&rig);
        let in_domain = |error| Fault::in_pddl("domain", error);
        let domain = self.domain.as_deref().map(Sexpr::read).transpose().map_err(in_domain)?;
        let schemas = domain.as_ref().map_or(Ok(Vec::new()), |domain| vocabulary.declare(domain)).map_err(in_domain)?;
        for (index, fact) in self.facts.iter().enumerate() {
            vocabulary.state(fact).map_err(|error| Fault {
                path: vec![index.to_string(), "facts".to_owned()],
                ..Fault::in_pddl("facts", error)
            })?;
        }
        let (rules, doors, goal) = (
            vocabulary.ground(&schemas).map_err(in_domain)?,
            self.doors(&mut vocabulary)?,
            self.parse_goal(&mut vocabulary)?,
        );
        let (actions, facts) = (schemas.into_iter().map(|schema| schema.name).collect(), vocabulary.into_facts());
        let mut initial_facts = BodySet::with_capacity(facts.len());
        initial_facts.extend((0..facts.len()).filter(|&fact| facts[fact].1));

        let Self { fixed, movable: mut bodies, mut regions, mut poses, clearance, .. } = self;
        let (movable_count, held) =
            (bodies.len(), bodies.iter().position(|body| body.is_held).map(|body| (body, bodies[body].pose())));
        bodies.extend(fixed);
        for position in bodies
            .iter_mut()
            .map(|body| &mut body.position)
            .chain(regions.iter_mut().map(|region| &mut region.position))
        {
            *position = (Vector::from(*position) - rig.robot.origin).into();
        }
        poses.iter_mut().for_each(|(_, pose)| pose.translation.vector -= rig.robot.origin);
        if let Some((body, grasp)) = held {
            (bodies[body].position, bodies[body].rpy) =
                ((rig.tool_pose(&rig.robot.start) * grasp).translation.vector.into(), [0.0; 3]);
        }
        let (facts, skins) = (facts.into_iter().map(|(text, _)| text).collect(), Vec::new());
        let mut scene = Scene {
            rig,
            bodies,
            movable_count,
            regions,
            poses,
            postures,
            goal,
            held,
            facts,
            initial_facts,
            actions,
            rules,
            doors,
            skins,
            clearance,
            uncertainty: Default::default(),
            sources: Vec::new(),
        };
        scene.skins = scene.settle_start()?;
        Ok(scene)
    }

    fn vocabulary(&self, rig: &Rig) -> Vocabulary {
        let mut vocabulary = Vocabulary::new(rig.kinematics().is_mobile());
        for (sort, bodies) in [(Sort::Body, &self.movable), (Sort::Fixed, &self.fixed)] {
            bodies.iter().enumerate().for_each(|(index, body)| vocabulary.add(&body.name, sort, index, &body.tags));
        }
        self.regions
            .iter()
            .enumerate()
            .for_each(|(index, region)| vocabulary.add(&region.name, Sort::Region, index, &region.tags));
        self.poses.iter().enumerate().for_each(|(index, (name, _))| vocabulary.add(name, Sort::Pose, index, &[]));
        self.postures.iter().enumerate().for_each(|(index, (name, _))| vocabulary.add(name, Sort::Posture, index, &[]));
        vocabulary
    }

    fn doors(&self, vocabulary: &mut Vocabulary) -> Result<Vec<(usize, Goal)>, Fault> {
        let conditions =
            self.fixed.iter().enumerate().filter_map(|(index, body)| Some((index, body.condition.as_ref()?)));
        let doors = conditions.map(|(index, text)| {
            let fault = match vocabulary.parse(text) {
                Ok(condition) if condition.literals().iter().all(|(atom, _)| matches!(atom, Atom::Fact(_))) => {
                    return Ok((self.movable.len() + index, condition));
                }
                Ok(_) => Fault::new("`while` may use only the domain's own predicates").under("while"),
                Err(error) => Fault { offset: Some(error.offset), ..Fault::new(error.message).under("while") },
            };
            Err(fault.about(&self.fixed[index].name).under(index).under("fixed"))
        });
        doors.collect()
    }

    fn parse_goal(&self, vocabulary: &mut Vocabulary) -> Result<Goal, Fault> {
        let text = self.goal.as_ref().ok_or_else(|| Fault::new("the scene has no `goal`"))?;
        let goal = vocabulary.parse(text).map_err(|error| Fault::in_pddl("goal", error))?;
        if goal.literals().len() > MAX_GOAL_ATOMS {
            return Err(Fault::new(format!("the goal has more than the limit of {MAX_GOAL_ATOMS} atoms")).under("goal"));
        }
        Ok(goal)
    }

    fn validate_entries(&self) -> Result<(), Fault> {
        let parts: usize = self.fixed.iter().chain(&self.movable).map(|body| body.parts.len()).sum();
        if parts + self.regions.len() > MAX_PARTS {
            return Err(Fault::new(format!("the scene has more than the limit of {MAX_PARTS} shapes and regions")));
        }
        let fixed = self.fixed.iter().enumerate().map(|(index, body)| {
            ("fixed", index, &body.name, self.robot.check_units(body, true).and_then(|()| validate_fixed(body)))
        });
        let regions =
            self.regions.iter().enumerate().map(|(index, region)| ("region", index, &region.name, region.validate()));
        let held = self.movable.iter().position(|body| body.is_held);
        let movable = self.movable.iter().enumerate().map(|(index, body)| {
            let validity =
                self.robot.check_units(body, false).and_then(|()| validate_movable(body, held == Some(index)));
            ("movable", index, &body.name, validity)
        });
        let poses =
            self.poses.iter().enumerate().map(|(index, (name, pose))| {
                ("pose", index, name, check_numbers("position", pose.to_matrix().as_slice()))
            });
        let postures = self.postures.iter().enumerate().map(|(index, (name, _))| ("posture", index, name, Ok(())));
        let mut names = HashSet::new();
        for (table, index, name, validity) in fixed.chain(regions).chain(movable).chain(poses).chain(postures) {
            let fault = match validity {
                _ if name.is_empty() || name.contains(char::is_control) => {
                    Fault::new("a name must not be empty or hold control characters").under("name")
                }
                _ if !names.insert(name) => Fault::new(format!("the name `{name}` is used twice")).under("name"),
                Err(fault) => fault.about(name),
                Ok(()) => continue,
            };
            return Err(fault.under(index).under(table));
        }
        Ok(())
    }
}

fn validate_fixed(body: &Body) -> Result<(), Fault> {
    let keys =
        [("held", body.is_held), ("upright", body.is_upright), ("grasps", !matches!(body.grasps, Grasps::FromShape))];
    match keys.into_iter().find(|(_, is_given)| *is_given) {
        Some((key, _)) => Err(Fault::new(format!("only a movable body may have `{key}`")).under(key)),
        None => body.validate(),
    }
}

fn validate_movable(body: &Body, is_first_held: bool) -> Result<(), Fault> {
    match () {
        () if body.has_cloud() => Err(Fault::new("only a fixed body may have a `cloud`").under("cloud")),
        () if body.condition.is_some() => Err(Fault::new("only a fixed body may have `while`").under("while")),
        () if body.is_held && !is_first_held => Err(Fault::new("another body is `held` already").under("held")),
        () => body.validate(),
    }
}

fn posture(robot: &PreparedRobot, values: &BTreeMap<String, f64>) -> Result<Config, Fault> {
    let (joints, mut config) = (robot.joints(), robot.start());
    for (name, &value) in values {
        let missing = || Fault::new(unknown("planned joint", name, joints.iter().map(String::as_str))).under(name);
        config[joints.iter().position(|joint| joint == name).ok_or_else(missing)?] = value;
    }
    robot.posture(&config).map_err(|error| Fault::new(error.message()))
}
