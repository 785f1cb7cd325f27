//! Task and motion search over any [actions](tampr_actions::Action).
//!
//! The classical planner gives a *skeleton*: the actions that the goal needs, with geometry left out. The search follows
//! it. Where an action's candidate finds something in its way, that is moved first. `docs/how-it-works/search.md` tells this in
//! full.
//!
//! - `skeleton` plans the skeleton, `batch` is the part of it that is being worked on, and `layout` shares out room.
//! - `follow` makes one move after another, and `puzzle` takes over where room is too scarce for that.
//! - `rounds` goes back when the search is stuck, and `wander` then makes sure that no plan stays out of reach.
//! - `state` is what the search knows at one point, and `troubles` what it has learned from failing.
//! - `moves` holds what a proof takes, and `provers` are the threads that work on those.
//! - `team` shares the work out among several arms, each of which searches as though it were alone.
//! - `prune` and `improve` make a plan better, and `failure` says why there is none.
//!
//! Nothing here names an action. The search sees only [aims](tampr_actions::Aim), operators and candidates.

mod advisor;
mod batch;
mod failure;
mod follow;
mod heuristic;
mod improve;
mod layout;
mod moves;
mod planning;
mod polish;
mod provers;
mod prune;
mod puzzle;
mod reasons;
mod rounds;
mod search;
mod skeleton;
mod sketch;
mod state;
mod team;
mod troubles;
mod wander;

pub use advisor::{Advisor, Choice};
pub use heuristic::Heuristic;
pub use improve::Improvement;
pub use rounds::Progress;
pub use search::{Search, Solution};
pub use sketch::{Follower, sketch};
pub use state::{SearchState, crosses};
pub use team::Teamwork;
