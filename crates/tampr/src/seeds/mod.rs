//! Orders a library of candidates, such as grasps or seed trajectories, from how each did in past scenes.
//!
//! [`Table`] gives one order for every scene, [`Ranker`] predicts an order from a scene's features, and [`ScoreSpace`]
//! reorders as trials fail. [`Sheet`] reads a table from CSV.
//!
//! ```
//! use tampr::seeds::Sheet;
//!
//! let sheet = Sheet::parse("top,tilted,side\n1,1,0\n1,1,0\n0,0,1", None)?;
//! let order = sheet.table.order().map(|pick| &sheet.names[pick.candidate]);
//! assert_eq!(Vec::from_iter(order), ["top", "side", "tilted"]);
//! # Ok::<(), tampr::InputError>(())
//! ```

mod cell;
mod layout;
mod sheet;

pub use sheet::Sheet;
pub use tampr_learning::seeds::{
    Error, Greedy, LazyGreedy, List, MAX_PAIRED_CANDIDATES, Method, Pick, Ranker, ScoreSpace, Submodular, Table, Trials,
};
