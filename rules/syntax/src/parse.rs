//! Runs tree-sitter, within limits that keep one file from hanging or ending the process.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::concrete::{Grammar, Tree};
use crate::{Language, Span};

/// A tree takes over a hundred times the memory of dense text.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// Some small inputs take the grammars quadratic time.
const DEADLINE: Duration = Duration::from_secs(2);
/// The Kotlin scanner calls `abort` at 513 open strings. Only a `${` lets one string open inside another, but after a
/// syntax error there is no telling which of them the parser takes to be closed, so all of them count.
const MAX_TEMPLATES: usize = 500;

/// Why a file has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge,
    NotText,
    TooSlow,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::NotText => write!(f, "it is binary data, or UTF-16 with no byte order mark"),
            Self::TooSlow => write!(f, "parsing it took over {} s", DEADLINE.as_secs()),
        }
    }
}

impl std::error::Error for Refusal {}

pub(crate) fn parse(text: &str, language: Language) -> Result<Tree<'_>, Refusal> {
    if text.len() > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    // Real source holds a NUL in a string now and then; binary data is full of them.
    if text.bytes().take(4096).filter(|&byte| byte == 0).count() > 8 {
        return Err(Refusal::NotText);
    }
    let first_hidden =
        (language == Language::Kotlin).then(|| text.match_indices("${").nth(MAX_TEMPLATES)).flatten().map(|(at, _)| at);
    let input =
        first_hidden.map_or(Cow::from(text), |at| Cow::from([&text[..at], &text[at..].replace("${", "_{")].concat()));

    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let grammar = grammar(language);
    let started = Instant::now();
    let mut keep_going =
        |_: &ParseState| if started.elapsed() < DEADLINE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also drops the state of a parse that was cancelled.
        parser.set_language(grammar.language).expect("the grammars are built for this tree-sitter");
        let mut read = |offset: usize, _| input.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut keep_going)))
    });
    let mut tree = Tree::new(&tree.ok_or(Refusal::TooSlow)?, text, grammar);
    tree.first_error = tree.first_error.or(first_hidden.map(|at| Span::new(at, at)));
    Ok(tree)
}

fn grammar(language: Language) -> &'static Grammar {
    static GRAMMARS: [OnceLock<Grammar>; 5] = [const { OnceLock::new() }; 5];
    GRAMMARS[language as usize].get_or_init(|| Grammar::new(language.grammar()))
}

impl Language {
    /// For the benchmark that times parsing alone.
    #[doc(hidden)]
    pub fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Kotlin => brokk_tree_sitter_kotlin::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
        })
    }
}
