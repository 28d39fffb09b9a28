//! Models of the runtimes: what the JavaScript event loop runs first, and which of Spring's threads runs a task.
//!
//! A model reads a project and never runs it. What it calls guaranteed must survive any stall of a real machine.

pub mod js;
mod order;
pub mod spring;

pub use order::{Grade, Order, duration};
