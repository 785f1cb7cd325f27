//! What the streams have given. The store has every call; a view has the part of it that a search may use.

mod store;
mod values;
mod view;

pub(crate) use store::{Key, Store};
pub(crate) use values::Values;
pub(crate) use view::{Production, View};
