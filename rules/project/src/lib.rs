//! What a project's files mean together: names, types, calls, thread contexts, and Spring's beans and settings.
//!
//! This crate does no I/O and knows no parser. Answers are worked out on demand and remembered, so a check pays for the
//! code near a suspect call and not for the whole project. What cannot be resolved gives an empty answer, never a guess.

pub mod catalogue;
pub mod constant;
mod file;
pub mod flow;
pub mod guards;
mod index;
pub mod js;
pub mod jvm;
mod paths;
mod search;
mod solver;
pub mod spring;

use std::cell::OnceCell;

pub use file::{Content, File, Files, Location};
pub use search::{Chain, Step};

/// A view of an unchanging set of files. It is cheap to make, and belongs to one thread.
pub struct Project<'a> {
    pub files: Files<'a>,
    js: OnceCell<js::Js<'a>>,
    jvm: OnceCell<jvm::Jvm<'a>>,
}

impl<'a> Project<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self { files, js: OnceCell::new(), jvm: OnceCell::new() }
    }

    pub fn js(&self) -> &js::Js<'a> {
        self.js.get_or_init(|| js::Js::new(self.files))
    }

    pub fn jvm(&self) -> &jvm::Jvm<'a> {
        self.jvm.get_or_init(|| jvm::Jvm::new(self.files))
    }
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
