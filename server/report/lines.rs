//! Turns byte offsets into lines and columns.

use std::cell::OnceCell;
use std::sync::Arc;

use ropey::Rope;
use runorder_project::{File, Location};

pub struct Lines<'f> {
    files: &'f [Arc<File>],
    ropes: Vec<OnceCell<Rope>>,
}

impl<'f> Lines<'f> {
    pub fn new(files: &'f [Arc<File>]) -> Self {
        Self { files, ropes: vec![OnceCell::new(); files.len()] }
    }

    pub fn file(&self, at: Location) -> &'f Arc<File> {
        &self.files[at.file.0 as usize]
    }

    /// The start and the end, as a line and a column in characters, both from 0.
    pub fn characters(&self, at: Location) -> [(usize, usize); 2] {
        self.measure(at, |_, character| character)
    }

    /// The same, with columns in UTF-16 code units.
    pub fn utf16(&self, at: Location) -> [(usize, usize); 2] {
        self.measure(at, Rope::char_to_utf16_cu)
    }

    fn measure(&self, at: Location, units: fn(&Rope, usize) -> usize) -> [(usize, usize); 2] {
        let rope = self.ropes[at.file.0 as usize].get_or_init(|| Rope::from_str(&self.file(at).text));
        [at.span.start, at.span.end].map(|offset| {
            let character = rope.byte_to_char(rope.len_bytes().min(offset as usize));
            let line = rope.char_to_line(character);
            (line, units(rope, character) - units(rope, rope.line_to_char(line)))
        })
    }
}
