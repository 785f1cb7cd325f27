//! One arm's memory as it is stored.

use serde::{Deserialize, Serialize};
use tampr_actions::sampling::{Precedent, Transfer};
use tampr_learning::seeds::Ranker;
use tampr_motion::{Library, Path};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, MAX_MAGNITUDE};

use crate::memory::Memory;
use crate::stance::{Situation, Stance};
use crate::transfer::Case;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an arm's object")]
pub(super) struct MemoryObject {
    /// How many joints the arm has, unless they are all of the robot's.
    joints: Option<usize>,
    picks: Vec<StanceObject>,
    releases: Vec<StanceObject>,
    moves: Vec<MoveObject>,
    /// The values of each one's waypoints, in one list.
    trajectories: Vec<Vec<f32>>,
    trajectory_ranker: Option<Ranker>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a stance object")]
pub(super) struct StanceObject {
    from: [f32; 3],
    size: [f32; 3],
    pose: PoseObject,
    grasp: PoseObject,
    config: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a move object")]
struct MoveObject {
    size: [f32; 3],
    middle: [f32; 3],
    grasp: PoseObject,
    poses: [PoseObject; 2],
    configs: [Vec<f32>; 2],
    next: Option<Vec<f32>>,
    delays: [f32; 3],
}

/// A position, and then a rotation vector.
type PoseObject = [[f32; 3]; 2];

impl MemoryObject {
    pub(super) fn of_stances(picks: Vec<StanceObject>, releases: Vec<StanceObject>) -> Self {
        Self { picks, releases, ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.picks.len() + self.releases.len() + self.moves.len() + self.trajectories.len() == 0
    }

    /// The memory, with these paths, for an arm of a robot with so many joints. The error names what is damaged.
    pub(super) fn memory(self, motions: Library, all_joints: usize) -> Result<Memory, String> {
        let joints = self.joints.unwrap_or(all_joints);
        if !(1..=all_joints).contains(&joints) {
            return Err(format!("`joints` is not from 1 to {all_joints}"));
        }
        let wrong =
            |key: &str, number: usize, what: &str| format!("`{key}[{number}]` is not a {what} of {joints} joints");
        let mut memory = Memory { motions, ..Memory::default() };
        for ((key, objects), stances) in
            [("picks", self.picks), ("releases", self.releases)].iter().zip(&mut memory.stances)
        {
            for (number, object) in objects.iter().enumerate() {
                stances.push(object.stance(joints).ok_or_else(|| wrong(key, number, "stance"))?);
            }
        }
        for (number, object) in self.moves.iter().enumerate() {
            memory.transfers.push(object.case(joints).ok_or_else(|| wrong("moves", number, "move"))?);
        }
        for (number, values) in self.trajectories.iter().enumerate() {
            memory
                .motions
                .trajectories
                .push(path_of(values, joints).ok_or_else(|| wrong("trajectories", number, "path"))?);
        }
        memory.motions.trajectories.ranker = self.trajectory_ranker;
        Ok(memory)
    }
}

impl From<&Memory> for MemoryObject {
    fn from(Memory { motions, stances, transfers }: &Memory) -> Self {
        let [picks, releases] = stances.each_ref().map(|stances| stances.all.iter().map(StanceObject::from).collect());
        let precedents = stances.iter().flat_map(|it| &it.all).map(|it| &it.precedent);
        let precedents = precedents.chain(transfers.all.iter().flat_map(|it| &it.transfer.ends));
        let mut configs = precedents.map(|it| &it.config).chain(motions.trajectories.seeds().iter().flatten());
        Self {
            joints: configs.next().map(Config::len),
            picks,
            releases,
            moves: transfers.all.iter().map(MoveObject::from).collect(),
            trajectories: motions.trajectories.seeds().iter().map(|seed| narrowed(seed.iter().flatten())).collect(),
            trajectory_ranker: motions.trajectories.ranker.clone(),
        }
    }
}

impl StanceObject {
    fn stance(&self, joints: usize) -> Option<Stance> {
        let situation = Situation { position: vector_of(self.from)?, size: vector_of(self.size)? };
        Some(Stance { situation, precedent: precedent_of([self.pose, self.grasp], &self.config, joints)? })
    }
}

impl From<&Stance> for StanceObject {
    fn from(Stance { situation, precedent: Precedent { pose, grasp, config } }: &Stance) -> Self {
        let [from, size] = [situation.position, situation.size].map(|it| it.cast().into());
        Self { from, size, pose: stored(pose), grasp: stored(grasp), config: narrowed(config) }
    }
}

impl MoveObject {
    fn case(&self, joints: usize) -> Option<Case> {
        let [pick, place] = [0, 1].map(|end| precedent_of([self.poses[end], self.grasp], &self.configs[end], joints));
        let next = self.next.as_ref().map_or(Some(None), |next| config_of(next, joints).map(Some))?;
        let transfer = Transfer { ends: [pick?, place?], next, delays: vector_of(self.delays)?.into() };
        Some(Case { size: vector_of(self.size)?, middle: vector_of(self.middle)?, transfer })
    }
}

impl From<&Case> for MoveObject {
    fn from(Case { size, middle, transfer: Transfer { ends, next, delays } }: &Case) -> Self {
        Self {
            size: size.cast().into(),
            middle: middle.cast().into(),
            grasp: stored(&ends[0].grasp),
            poses: ends.each_ref().map(|end| stored(&end.pose)),
            configs: ends.each_ref().map(|end| narrowed(&end.config)),
            next: next.as_ref().map(narrowed),
            delays: delays.map(|delay| delay as f32),
        }
    }
}

/// The path with these values for its waypoints, if they make one.
pub(super) fn path_of(values: &[f32], joints: usize) -> Option<Path> {
    let path: Path = values.chunks(joints).map(|values| config_of(values, joints)).collect::<Option<_>>()?;
    (2..=Library::MAX_WAYPOINTS).contains(&path.len()).then_some(path)
}

fn precedent_of(poses: [PoseObject; 2], config: &[f32], joints: usize) -> Option<Precedent> {
    let [pose, grasp] = poses.map(|[position, rotation]| Some(Pose::new(vector_of(position)?, vector_of(rotation)?)));
    Some(Precedent { pose: pose?, grasp: grasp?, config: config_of(config, joints)? })
}

fn vector_of(values: [f32; 3]) -> Option<Vector> {
    config_of(&values, 3).map(|values| Vector::from_column_slice(&values))
}

fn config_of(values: &[f32], joints: usize) -> Option<Config> {
    let config: Config = values.iter().copied().map(f64::from).collect();
    (config.len() == joints && config.iter().all(|value| value.abs() <= MAX_MAGNITUDE)).then_some(config)
}

fn stored(pose: &Pose) -> PoseObject {
    [pose.translation.vector, pose.rotation.scaled_axis()].map(|it| it.cast().into())
}

pub(super) fn narrowed<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<f32> {
    values.into_iter().map(|&value| value as f32).collect()
}
