//! World states and plans: what a step does to the world, whether a plan is valid, and plan files.
//!
//! - [`WorldState`] says where everything is at one moment, and which atoms hold there.
//! - [`WorldState::apply`] is the one function that takes a step. The planner, the checker, the viewer and the executive
//!   all go through it.
//! - [`Scheduler`] lets several arms take their steps at once, and says what each must wait for.
//! - [`PlanChecker`] replays a [`Plan`] on the exact shapes.
//!
//! Nothing here knows of any action. A step is a motion and some [`Event`]s, and its `action` is a label.

mod apply;
mod bins;
mod changes;
mod check;
mod closure;
pub mod export;
mod file;
mod guided;
mod plan;
mod push;
mod reader;
mod resume;
mod schedule;
mod stability;
mod state;
mod support;

pub use apply::{Event, Segment};
pub use bins::{BIN_BOTTOM, UNKNOWN_POSE, bins_around};
pub use changes::Changes;
pub use check::{
    Contact, ContactTime, Label, LabelRule, PlanChecker, Violation, ViolationKind, appearing_contact, check,
};
pub use closure::closure;
pub use export::CsvExport;
pub use guided::{GUIDED_TOLERANCE, Guide, GuidedMotion, SLIP_DEGREES, SLIP_METRES};
pub use plan::{Cause, CauseKind, FreeMotion, Plan, Stats, Status, Step, StepKind};
pub use push::{square_entry, tool_contact_fault};
pub use reader::StepReader;
pub use resume::{scene_after, scene_at, waypoints};
pub use schedule::{Checkpoint, ScheduledStep, Scheduler, Wait};
pub use stability::{loose_fixture, tips_over};
pub use state::{Attachment, GripperState, TOUCH_GAP, WorldState};
pub use support::{REGION_GRACE, RESTING_GAP, Resting, UPRIGHT_DEGREES, is_in, is_on, meets_top};
pub use tampr_scene::{POSE_DEGREES, POSE_GRACE};
