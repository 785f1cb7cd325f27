//! Plans again with the last plan's skeleton. That is quicker, and keeps the robot from undoing its own work.

use super::{Planner, Search, Skeleton, plain};
use crate::setting::{Allowances, Layout};

impl Planner<'_> {
    /// The same moves and looks in the same order, fitted to the belief as it is now, if they still work.
    pub(super) fn follow(&mut self, old: Skeleton) -> Option<Skeleton> {
        let _span = tracing::debug_span!("follow").entered();
        let (attempt, held) = (self.begin(old.attempt), self.now.held.map(|(body, _)| body));
        let (mut situation, mut fog, mut searches) = (self.now.clone(), self.fog.clone(), Vec::new());
        let mut begun = Vec::new();
        for Search { clearing, mut look, outcome } in old.searches {
            // The body has turned up, so the look and its clearing are needless. A move that is half made is finished.
            let Some(particles) = self.belief.particles(look.body) else {
                let is_first = searches.is_empty() && begun.is_empty() && held.is_some();
                begun.extend(clearing.into_iter().take(1).filter(|intent| is_first && intent.body() == held));
                continue;
            };
            look.is_promising(particles).then_some(())?;
            let intents = [std::mem::take(&mut begun), clearing].concat();
            let caution = Allowances { sight_lines: look.sight_lines(attempt.is_tidy), ..plain(&fog, self.margin) };
            let clearing;
            (clearing, situation) = self.sketcher.follow(&situation, &intents, caution, searches.is_empty())?;
            let particles = &self.particles_in(&situation, look.body)?;
            look.stance =
                Some(self.stance(&Layout::new(self.setting, &situation, &fog), &situation, &look, particles)?);
            searches.push(Search { clearing, look, outcome });
            searches.last()?.succeed(&mut situation, &mut fog);
        }
        // The moves after a look depend on what it finds, so they wait for that.
        if !searches.is_empty() {
            return Some(Skeleton { searches, ..old });
        }
        let intents = [begun, old.finish?].concat();
        let (finish, end) = self.sketcher.follow(&situation, &intents, plain(&fog, self.margin), true)?;
        self.setting.is_done(&end).then_some(Skeleton { searches, finish: Some(finish), ..old })
    }
}
