//! The command line.

mod check;
mod rules;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};

pub const COULD_NOT_RUN: u8 = 2;

/// Tells you what runs when, on which thread, and what will block it.
#[derive(clap::Parser)]
#[command(name = "runorder", version)]
pub enum Command {
    /// Find what will stall, hang or race
    Check(check::Options),
    /// List the rules, or show the docs of one
    Rules {
        /// A rule, such as js/blocking-call
        id: Option<String>,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Check(options) => check::run(&options),
            Self::Rules { id } => print(&rules::describe(id.as_deref())?).map(|()| ExitCode::SUCCESS),
            Self::Lsp { .. } => crate::lsp::serve(),
        }
    }
}

/// Colours are dropped unless the output is a terminal that wants them. A reader that has left is no error.
fn print(text: &str) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}
