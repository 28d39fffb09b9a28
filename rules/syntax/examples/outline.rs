//! Prints the outline of each file: `cargo run -p runorder-syntax --example outline -- FILE…`.

use std::error::Error;
use std::path::PathBuf;

use runorder_syntax::{FileId, Language};

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let language = Language::of(&path).ok_or("not a source file")?;
        let outline = runorder_syntax::outline(&std::fs::read_to_string(&path)?, language)?;
        for statement in outline.root(FileId(0)).body().into_iter().flat_map(|body| body.children()) {
            println!("{statement:?}");
        }
    }
    Ok(())
}
