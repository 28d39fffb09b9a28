//! Spring's scheduling: which pool runs a task, when a task is due, and which tasks keep others waiting.

mod contention;
mod cron;
mod pools;

pub use contention::{Contention, Delay, Job, contention};
pub use cron::Cron;
pub use pools::{Pool, PoolKind, SIZE_KEY};
