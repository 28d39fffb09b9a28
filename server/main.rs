//! The `runorder` binary, and all of its I/O. The command line and the language server share one [`workspace`].

mod cli;
mod lsp;
mod report;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = cli::Command::parse();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(runorder_lints::STACK_BYTES).build_global();
    match pool.map_err(anyhow::Error::from).and_then(|()| command.run()) {
        Ok(code) => code,
        Err(error) => {
            anstream::eprintln!("runorder: {}", report::printable(&format!("{error:#}")));
            ExitCode::from(cli::COULD_NOT_RUN)
        }
    }
}
