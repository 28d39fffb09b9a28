//! The structural order of JavaScript: read from outlines, with no forking and no values beyond constants.

mod queues;
mod run;

pub use queues::Wait;
pub use run::{Moment, MomentId, Run};
