//! The rules, tested on small projects through [`runorder_lints::check`].

mod docs;
mod js_blocking_call;
mod js_busy_wait;
mod js_misordered_timers;
mod js_resolution;
mod kotlin_blocking_call;
mod kotlin_resolution;
mod kotlin_run_blocking;
mod spring_scheduler_contention;
mod testing;
