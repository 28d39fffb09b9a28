//! Runs tree-sitter, within limits that keep one file from hanging or ending the process.

use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::Language;
use crate::concrete::{Grammar, Tree};

/// A tree takes over a hundred times the memory of dense text.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// Some small inputs take the grammars quadratic time.
const DEADLINE: Duration = Duration::from_secs(2);
/// The Kotlin scanner calls `abort` at 513 open strings.
const MAX_TEMPLATE_DEPTH: usize = 200;

/// Why a file has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge,
    NotText,
    TemplatesTooDeep,
    TooSlow,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::NotText => write!(f, "it is binary data, or UTF-16 with no byte order mark"),
            Self::TemplatesTooDeep => write!(f, "over {MAX_TEMPLATE_DEPTH} string templates are open at once"),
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
    if language == Language::Kotlin && templates_too_deep(text) {
        return Err(Refusal::TemplatesTooDeep);
    }

    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let grammar = grammar(language);
    let started = Instant::now();
    let mut keep_going =
        |_: &ParseState| if started.elapsed() < DEADLINE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also drops the state of a parse that was cancelled.
        parser.set_language(grammar.language).expect("the grammars are built for this tree-sitter");
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut keep_going)))
    });
    Ok(Tree::new(&tree.ok_or(Refusal::TooSlow)?, text, grammar))
}

fn grammar(language: Language) -> &'static Grammar {
    static GRAMMARS: [OnceLock<Grammar>; 5] = [const { OnceLock::new() }; 5];
    GRAMMARS[language as usize].get_or_init(|| {
        Grammar::new(tree_sitter::Language::new(match language {
            Language::JavaScript => tree_sitter_javascript::LANGUAGE,
            Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Language::Kotlin => brokk_tree_sitter_kotlin::LANGUAGE,
            Language::Java => tree_sitter_java::LANGUAGE,
        }))
    })
}

fn templates_too_deep(text: &str) -> bool {
    let mut open_braces = Vec::new();
    let mut depth = 0;
    let mut previous = 0;
    for byte in text.bytes() {
        match byte {
            b'{' => {
                open_braces.push(previous == b'$');
                depth += usize::from(previous == b'$');
            }
            b'}' => depth -= usize::from(open_braces.pop() == Some(true)),
            _ => {}
        }
        if depth > MAX_TEMPLATE_DEPTH {
            return true;
        }
        previous = byte;
    }
    false
}
