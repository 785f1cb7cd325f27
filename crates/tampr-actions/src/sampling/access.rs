//! Finds how the robot gets at a body: a configuration at the grasp, and a retreat that leads out from it. Picking and
//! placing are the same problem.

use ordered_float::OrderedFloat;
use tampr_collision::Placed;
use tampr_robot::math::{ALL_LANES, LANES, Lanes, Mask, Pose, first_lanes, lanes_of, pose_lanes};
use tampr_robot::{Config, config_lanes};

use super::retreat::STRETCHED_COST;
use super::{Access, Context, Proposal, TRIES};

pub(super) const REACH_ITERATIONS: usize = 24;
/// The search for retreats stops after this many blocked ones for each that is wanted, since similar proposals are mostly
/// blocked by the same bodies.
const BLOCKED_TRIES: usize = 2;
/// For inverse kinematics from a posture that has the tool nearly there.
pub(crate) const FOLLOWING_ITERATIONS: usize = 8;

impl Context<'_> {
    /// Like `screen`, for proposals at one pose of a body, which the gripper must not touch either.
    pub fn screen_against<'c>(&mut self, body: usize, proposals: &[Proposal<'c>]) -> Vec<Proposal<'c>> {
        let placed = proposals.first().map(|proposal| self.world.placed(body, &proposal.pose));
        self.screen_with(proposals, placed.as_ref())
    }

    /// The proposals at which the gripper alone touches nothing solid, cheapest first.
    pub fn screen<'c>(&mut self, proposals: &[Proposal<'c>]) -> Vec<Proposal<'c>> {
        self.screen_with(proposals, None)
    }

    pub(super) fn screen_with<'c>(&mut self, proposals: &[Proposal<'c>], body: Option<&Placed>) -> Vec<Proposal<'c>> {
        let tool = &self.rig.tool;
        self.motion.checker.load = None;
        let mut open = Vec::new();
        for chunk in proposals.chunks(LANES) {
            let frames = pose_lanes(|lane| chunk[lane % chunk.len()].tool() * tool.offset.inverse());
            let contacts = self.motion.checker.frame_contacts(tool.frame, &frames, first_lanes(chunk.len()));
            let free = contacts.free
                & body
                    .filter(|_| contacts.free != 0)
                    .map_or(ALL_LANES, |body| self.motion.checker.links_clear_of(body));
            open.extend(
                lanes_of(free)
                    .map(|lane| (chunk[lane].cost + self.penalty(contacts.touched_in(1 << lane)), chunk[lane])),
            );
        }
        open.sort_by_cached_key(|it| OrderedFloat(it.0));
        open.into_iter().map(|(least, proposal)| Proposal { least, ..proposal }).collect()
    }

    /// Accesses for up to sixteen proposals, each with its tag, whose total cost is below `budget`. It stops once it
    /// has `wanted` that add no blockers. With no body, a proposal is only a pose of the tool.
    pub fn reach(
        &mut self,
        body: Option<usize>,
        proposals: &[Proposal],
        wanted: usize,
        budget: f64,
    ) -> Vec<(usize, Access)> {
        let proposal = |lane: usize| &proposals[lane % proposals.len()];
        let ample = if wanted == 1 { 2 * TRIES } else { LANES };
        // A robot with too few joints can give the tool every heading only in some postures, such as pointing straight down.
        let is_stiff = self.rig.range.is_stiff && body.is_some();
        let exact = self.postures_for(proposals, ample, false);
        let any_heading = || is_stiff.then(|| self.postures_for(proposals, ample, true))?;
        let Some((configs, solved)) = exact.or_else(any_heading) else { return Vec::new() };
        self.motion.checker.load = None;
        let contacts = self.motion.checker.contacts(&configs, solved);
        let kinematics = self.scene.kinematics();
        let ranked = lanes_of(contacts.free).map(|lane| {
            let mut config = kinematics.config_in(&configs, lane);
            kinematics.nearest_turn(&mut config, &self.anchor);
            let cost = proposal(lane).cost + self.penalty(contacts.touched_in(1 << lane));
            (cost + self.awkwardness(&config), cost, lane, config)
        });
        let mut reached: Vec<(f64, f64, usize, Config)> = ranked.collect();
        reached.sort_by_cached_key(|it| OrderedFloat(it.0));

        let (mut accesses, mut done, mut tried, mut unblocked) = (Vec::new(), 0 as Mask, 0, 0);
        for (_, least_cost, lane, config) in reached {
            let bit = 1 << (lane % proposals.len());
            if unblocked == wanted || tried - unblocked >= BLOCKED_TRIES * wanted * self.sampler.effort {
                break;
            } else if done & bit != 0 || least_cost >= budget {
                continue;
            }
            tried += 1;
            if let Some(access) = self
                .as_reached(body, proposal(lane), &config)
                .and_then(|it| self.lead_out(body, &it, &config))
                .filter(|it| it.cost + proposal(lane).cost < budget)
            {
                done |= bit;
                unblocked +=
                    usize::from(access.cost + proposal(lane).cost <= least_cost + STRETCHED_COST + self.delay(&config));
                accesses.push((proposal(lane).tag, access));
            }
        }
        accesses
    }

    /// Solves inverse kinematics for up to sixteen proposals, which repeat to fill the lanes, until `ample` lanes are
    /// solved. It returns the configurations and the lanes that are solved, if any is.
    pub fn postures_for(
        &mut self,
        proposals: &[Proposal],
        ample: usize,
        ignores_yaw: bool,
    ) -> Option<(Vec<Lanes>, Mask)> {
        let tools: Vec<Pose> = proposals.first().map(|_| proposals.iter().map(Proposal::tool).collect())?;
        let mut configs = config_lanes(|lane| match proposals[lane % tools.len()].precedent {
            Some(precedent) => self.posture(precedent, &tools[lane % tools.len()]),
            None => self.seed(&tools[lane % tools.len()]),
        });
        let is_recalled = proposals.iter().all(|it| it.precedent.is_some());
        let iterations = if is_recalled { FOLLOWING_ITERATIONS } else { REACH_ITERATIONS };
        (self.ik.rolls, self.ik.ignores_yaw) = (false, ignores_yaw);
        let solved = self.ik.solve(&pose_lanes(|lane| tools[lane % tools.len()]), &mut configs, ample, iterations);
        (solved != 0).then_some((configs, solved))
    }

    /// Sixteen configurations that bring the tool as near to these poses as the robot can. They may be far off, or collide.
    pub fn postures_towards(&mut self, tools: &[Pose; LANES]) -> [Config; LANES] {
        let mut configs = config_lanes(|lane| self.seed(&tools[lane]));
        (self.ik.rolls, self.ik.ignores_yaw) = (false, false);
        self.ik.approach(&pose_lanes(|lane| tools[lane]), &mut configs, 2 * REACH_ITERATIONS);
        std::array::from_fn(|lane| self.scene.kinematics().config_in(&configs, lane))
    }

    /// A stiff robot gives the tool whatever heading it can. That changes the grasp of a body that is at rest, and turns
    /// one that it puts down.
    fn as_reached<'c>(&self, body: Option<usize>, proposal: &Proposal<'c>, config: &Config) -> Option<Proposal<'c>> {
        let rig = self.rig;
        let Some(body) = body.filter(|_| rig.range.is_stiff) else { return Some(*proposal) };
        let tool = rig.tool_pose(config);
        if proposal.pose == self.snapshot.poses[body] && self.presenting.is_none() {
            let grasp = tool.inv_mul(&proposal.pose);
            return rig
                .grip(&self.scene.bodies[body], &grasp.inverse())
                .is_ok()
                .then_some(Proposal { grasp, ..*proposal });
        }
        let pose = tool * proposal.grasp;
        self.suits_destination(body, &pose).then_some(Proposal { pose, ..*proposal })
    }
}
