//! What one arm remembers.

use tampr_motion::Library;

use crate::lesson::Findings;
use crate::stance::Stances;
use crate::transfer::Transfers;

/// The part of a library that belongs to one arm.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    /// Its paths and its trajectories.
    pub(crate) motions: Library,
    /// Of each [`Kind`](crate::stance::Kind).
    pub(crate) stances: [Stances; 2],
    pub(crate) transfers: Transfers,
}

impl Memory {
    /// Adds all that a plan has shown, with no regard to a budget.
    pub(crate) fn add(&mut self, findings: Findings) {
        for (stances, new) in self.stances.iter_mut().zip(findings.stances) {
            new.into_iter().for_each(|stance| stances.push(stance));
        }
        findings.transfers.into_iter().for_each(|transfer| self.transfers.push(transfer));
        findings.detours.into_iter().for_each(|detour| self.motions.trajectories.push(detour.seed));
    }
}
