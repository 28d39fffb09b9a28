//! The floor for a check's CPU time: reads and parses the files named on standard input, and does nothing else.

use std::error::Error;
use std::path::Path;

use runorder_syntax::Language;

fn main() -> Result<(), Box<dyn Error>> {
    let mut parser = tree_sitter::Parser::new();
    let (mut files, mut bytes) = (0, 0);
    for path in std::io::stdin().lines() {
        let path = path?;
        let Some(language) = Language::of(Path::new(&path)) else { continue };
        let text = std::fs::read(&path)?;
        parser.set_language(&language.grammar())?;
        parser.parse(&text, None).ok_or("the parse was cancelled")?;
        (files, bytes) = (files + 1, bytes + text.len());
    }
    println!("{files} files, {bytes} bytes");
    Ok(())
}
