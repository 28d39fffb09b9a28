//! Tests of the built binary, through the interfaces that users call.

mod cases;
mod cli;
mod lsp;
mod project;
