//! Task and motion search over any [actions](tampr_actions::Action).
//!
//! In each state, a symbolic model says which actions are to come. Each of those is sampled, and what its candidate
//! finds in its way becomes a precondition in the model, which may bring in more actions. Once nothing changes, the most
//! promising action is carried out. `docs/architecture.md` tells this in full.
//!
//! - `state` is what the search knows at one point, and `troubles` what it has learned from failing.
//! - `symbolic` builds the model of a state, and `planning` samples actions for it.
//! - `assess` and `rank` or `skeleton` choose what to try, and `domain` tries it.
//! - `prune` and `improve` make a plan better, and `failure` says why there is none.
//!
//! Nothing here names an action. The search sees only [aims](tampr_actions::Aim), operators and candidates.

mod advisor;
mod arrangement;
mod assess;
mod choices;
mod domain;
mod failure;
mod improve;
mod layout;
mod moves;
mod planning;
mod prune;
mod rank;
mod search;
mod skeleton;
mod sketch;
mod state;
mod symbolic;
mod troubles;

pub use advisor::Advisor;
pub use improve::Improvement;
pub use search::Search;
pub use sketch::{Follower, sketch};
pub use state::{Order, SearchState};
