//! Rules about the JavaScript event loop.

pub(crate) mod blocking_call;
pub(crate) mod busy_wait;
pub(crate) mod misordered_timers;
