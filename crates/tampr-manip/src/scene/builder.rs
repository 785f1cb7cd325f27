use std::collections::HashSet;

use tampr_robot::InputError;
use tampr_robot::math::Vector;

use super::goal::Vocabulary;
use crate::fault::Fault;
use crate::robot::Rig;
use crate::workspace::check_clearance;
use crate::{Body, Region, Robot, Scene};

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
    goal: Option<String>,
    clearance: Option<f64>,
}

impl Scene {
    /// Starts a scene in code.
    pub fn builder(robot: Robot) -> SceneBuilder {
        SceneBuilder { robot, fixed: Vec::new(), movable: Vec::new(), regions: Vec::new(), goal: None, clearance: None }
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

    /// Sets the goal: a formula of `and`, `or` and `not` over `(in BODY REGION)`, `(on BODY BELOW)`, `(holding BODY)`
    /// and `(robot-in REGION)`.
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
        let Self { robot, fixed, mut movable, mut regions, goal, clearance } = self;
        clearance.map_or(Ok(()), check_clearance)?;
        let rig = Rig::new(&robot).map_err(|fault| fault.under("robot"))?;

        let vocabulary =
            Vocabulary { movable: &movable, fixed: &fixed, regions: &regions, is_mobile: rig.kinematics().is_mobile() };
        let goal = goal.ok_or_else(|| Fault::new("the scene has no `goal`"))?;
        let goal = vocabulary.parse(&goal).map_err(|error| Fault::from(error).under("goal"))?;
        if goal.literals().len() > MAX_GOAL_ATOMS {
            return Err(Fault::new(format!("the goal has more than the limit of {MAX_GOAL_ATOMS} atoms")).under("goal"));
        }

        let movable_count = movable.len();
        movable.extend(fixed);
        let positions = movable.iter_mut().map(|body| &mut body.position);
        for position in positions.chain(regions.iter_mut().map(|region| &mut region.position)) {
            *position = (Vector::from(*position) - rig.robot.origin).into();
        }
        let mut scene = Scene { rig, bodies: movable, movable_count, regions, goal, skins: Vec::new(), clearance };
        scene.skins = scene.settle_start()?;
        Ok(scene)
    }

    fn validate_entries(&self) -> Result<(), Fault> {
        let parts: usize = self.fixed.iter().chain(&self.movable).map(|body| body.parts.len()).sum();
        if parts + self.regions.len() > MAX_PARTS {
            return Err(Fault::new(format!("the scene has more than the limit of {MAX_PARTS} shapes and regions")));
        }
        let fixed = self.fixed.iter().enumerate().map(|(index, body)| ("fixed", index, &body.name, body.validate()));
        let regions =
            self.regions.iter().enumerate().map(|(index, region)| ("region", index, &region.name, region.validate()));
        let can_move = |body: &Body| match body.has_cloud() {
            true => Err(Fault::new("only a fixed body may have a `cloud`").under("cloud")),
            false => body.validate(),
        };
        let movable =
            self.movable.iter().enumerate().map(|(index, body)| ("movable", index, &body.name, can_move(body)));
        let mut names = HashSet::new();
        for (table, index, name, validity) in fixed.chain(regions).chain(movable) {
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
