//! Straight moves of the tool, with what is in their way.

use tampr_collision::AttachedBody;
use tampr_motion::Path;
use tampr_robot::math::{LANES, Pose, first_lanes};
use tampr_robot::{Config, config_lanes};
use tampr_scene::follow_lines;

use super::Context;
use crate::SweptPath;

impl Context<'_> {
    /// The path on which the tool goes straight to each pose in turn, unless it cannot or hits something solid.
    pub fn straight_through(&mut self, from: &Config, tools: &[Pose], load: Option<AttachedBody>) -> Option<SweptPath> {
        let mut path = vec![from.clone()];
        let legs = follow_lines((self.rig.kinematics(), &self.rig.tool), tools.iter().map(Into::into), &mut path);
        legs.iter().all(|(_, reached)| *reached == 1.0).then(|| self.sweep(path, load))?
    }

    /// A path with the soft bodies that its waypoints touch, unless one touches something solid.
    pub fn sweep(&mut self, path: Path, load: Option<AttachedBody>) -> Option<SweptPath> {
        self.motion.checker.load = load;
        let mut blockers = Vec::new();
        for chunk in path.chunks(LANES) {
            let (configs, lanes) = (config_lanes(|lane| chunk[lane % chunk.len()].clone()), first_lanes(chunk.len()));
            let mut contacts = Some(self.motion.checker.contacts(&configs, lanes)).filter(|it| it.free == lanes)?;
            contacts.touched.sort_by_key(|(_, lanes)| lanes.trailing_zeros());
            contacts.touched.retain(|(body, _)| !blockers.contains(body));
            blockers.extend(contacts.touched_in(lanes));
        }
        Some(SweptPath::new(&self.opening.shapes, self.motion.checker.load.take(), path, blockers))
    }
}
