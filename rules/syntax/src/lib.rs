//! Turns text into data: source into an [`Outline`], and manifests and settings files into what they declare.
//!
//! This is the only crate that knows tree-sitter. It does no I/O, and each result depends on one file's text alone.
//! Broken source is ordinary input: what cannot be lowered becomes [`Kind::Unknown`], and the rest is kept.

mod builder;
mod concrete;
mod declarations;
mod java;
mod javascript;
mod kotlin;
mod literal;
pub mod manifests;
mod node;
mod outline;
mod parse;
pub mod settings;

use std::path::Path;

pub use node::{FileId, Node};
pub use outline::{ClassRole, Flags, FunctionRole, Import, Kind, LoopKind, Name, Op, Outline, Span, VariableRole};
pub use parse::{MAX_FILE_BYTES, Refusal};

/// Lowers one file.
pub fn outline(text: &str, language: Language) -> Result<Outline, Refusal> {
    let tree = parse::parse(text, language)?;
    Ok(match language {
        Language::JavaScript | Language::TypeScript | Language::Tsx => javascript::lower(&tree, language),
        Language::Kotlin => kotlin::lower(&tree),
        Language::Java => java::lower(&tree),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
    Kotlin,
    Java,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "js" | "jsx" | "mjs" | "cjs" => Some(Self::JavaScript),
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "tsx" => Some(Self::Tsx),
            "kt" | "kts" => Some(Self::Kotlin),
            "java" => Some(Self::Java),
            _ => None,
        }
    }

    pub fn is_jvm(self) -> bool {
        matches!(self, Self::Kotlin | Self::Java)
    }
}
