//! Rules about Spring's schedulers and executors.

pub(crate) mod scheduler_contention;
