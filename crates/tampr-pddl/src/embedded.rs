//! PDDL that is embedded in another program, the *host*, and speaks of that program's objects.
//!
//! The host declares the objects, and has *built-in* predicates whose truth only it can tell. A [`Reader`] reads a domain,
//! facts and conditions over those. An [`Expander`] then binds their variables, and gives the host each ground atom to
//! interpret, so that the result is in the host's own terms.
//!
//! The language differs from that of PDDL files in these ways:
//!
//! - Names of objects are case-sensitive.
//! - An object may have several types. `:constants` gives more types to an object that exists already.
//! - Each type is also a predicate of one argument, unless the domain declares a predicate of that name.
//! - There are no functions, costs or derived predicates.

pub use crate::ground::{Expander, GroundAction, Interpretation};
pub use crate::parse::{BuiltIn, Host, Reader};
