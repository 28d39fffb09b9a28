//! Reads `.properties` and YAML files into flat, dotted keys.

use std::ops::Range;

use saphyr_parser::{Event, Parser};

use crate::Span;
use crate::literal::unescape;

/// Aliases can make a small file stand for any number of keys.
const MAX_SETTINGS: usize = 50_000;

/// The settings of one document, in order. A file may hold several documents.
pub type Document = Vec<Setting>;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// As written, with `[n]` after the key of a list.
    pub key: String,
    pub value: String,
    pub key_span: Span,
    /// Includes any quotes.
    pub value_span: Span,
}

pub fn properties(text: &str) -> Vec<Document> {
    let mut documents = vec![Document::new()];
    let mut lines = text.split_inclusive('\n').scan(0, |offset, line| {
        let start = std::mem::replace(offset, *offset + line.len());
        let content = line.trim_start_matches([' ', '\t', '\x0c']);
        Some((start + line.len() - content.len(), content.trim_end_matches(['\r', '\n'])))
    });
    while let Some((start, line)) = lines.next() {
        if matches!(line.trim_end(), "#---" | "!---") {
            documents.push(Document::new());
        }
        if line.is_empty() || line.starts_with(['#', '!']) {
            continue;
        }
        let (mut joined, mut end) = (line.to_string(), start + line.len());
        while joined.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            joined.pop();
            let Some((next_start, next)) = lines.next() else { break };
            joined.push_str(next);
            end = next_start + next.len();
        }
        let (key, value) = split_property(&joined);
        let within_line = |length: usize| start + line.floor_char_boundary(length);
        documents.last_mut().expect("there is a first document").push(Setting {
            key: unescape(key),
            value: unescape(value),
            key_span: Span::new(start, within_line(key.len())),
            value_span: Span::new(within_line(joined.len() - value.len()), end),
        });
    }
    documents
}

fn split_property(line: &str) -> (&str, &str) {
    let mut is_escaped = false;
    let end = line.find(|next| {
        let ends_key = !is_escaped && matches!(next, '=' | ':' | ' ' | '\t');
        is_escaped = !is_escaped && next == '\\';
        ends_key
    });
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start();
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start())
}

/// The error says where and why the text is not YAML.
pub fn yaml(text: &str) -> Result<Vec<Document>, String> {
    let masked = mask_build_tokens(text);
    // The parser counts characters.
    let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
    let offset = |marker: saphyr_parser::Marker| offsets.get(marker.index()).copied().unwrap_or(text.len());
    let mut flattener = Flattener::default();
    for event in Parser::new_from_str(&masked) {
        let (event, span) = event.map_err(|error| format!("line {}: {}", error.marker().line(), error.info()))?;
        flattener.take(event, Span::new(offset(span.start), offset(span.end)));
        if flattener.settings.len() > MAX_SETTINGS {
            return Err(format!("it has over {MAX_SETTINGS} settings"));
        }
    }
    Ok(flattener.documents)
}

/// Maven replaces `@name@`, and Gradle `\$`, before Spring reads the file. As written they are not YAML.
fn mask_build_tokens(text: &str) -> String {
    text.replace(": @", ": _")
        .replace("- @", "- _")
        .replace(":\t@", ":\t_")
        .replace("\"\\${", " \"${")
        .replace("\\${", " ${")
}

#[derive(Default)]
struct Flattener {
    documents: Vec<Document>,
    settings: Document,
    open: Vec<Collection>,
    /// By anchor: its key, and the settings that it covers.
    anchors: Vec<(usize, String, Range<usize>)>,
}

struct Collection {
    path: String,
    anchor: usize,
    first_setting: usize,
    next: Next,
}

enum Next {
    Key,
    Value(String, Span),
    Item(usize),
}

impl Flattener {
    fn take(&mut self, event: Event, span: Span) {
        let first_setting = self.settings.len();
        match event {
            Event::DocumentEnd => {
                self.documents.push(std::mem::take(&mut self.settings));
                self.anchors.clear();
            }
            Event::Scalar(text, _, anchor, _) => match self.open.last_mut() {
                Some(Collection { next: next @ Next::Key, .. }) => *next = Next::Value(text.into_owned(), span),
                Some(_) => {
                    let (key, key_span) = self.next_key(span);
                    self.remember(anchor, &key, first_setting..first_setting + 1);
                    self.settings.push(Setting { key, value: text.into_owned(), key_span, value_span: span });
                }
                None => {}
            },
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                let next = if matches!(event, Event::MappingStart(..)) { Next::Key } else { Next::Item(0) };
                let (path, _) = self.next_key(span);
                self.open.push(Collection { path, anchor, first_setting, next });
            }
            Event::MappingEnd | Event::SequenceEnd => {
                if let Some(closed) = self.open.pop() {
                    self.remember(closed.anchor, &closed.path, closed.first_setting..first_setting);
                }
            }
            Event::Alias(anchor) => {
                let (key, _) = self.next_key(span);
                let Some((_, path, range)) = self.anchors.iter().rfind(|(id, ..)| *id == anchor) else { return };
                self.settings.extend_from_within(range.clone());
                for copy in &mut self.settings[first_setting..] {
                    copy.key = format!("{key}{}", copy.key.strip_prefix(path).unwrap_or_default());
                }
            }
            _ => {}
        }
    }

    fn remember(&mut self, anchor: usize, path: &str, settings: Range<usize>) {
        if anchor != 0 {
            self.anchors.push((anchor, path.to_string(), settings));
        }
    }

    /// The full key of the value that starts now, and where its last part is written.
    fn next_key(&mut self, value: Span) -> (String, Span) {
        let Some(Collection { path, next, .. }) = self.open.last_mut() else { return (String::new(), value) };
        match std::mem::replace(next, Next::Key) {
            Next::Item(position) => {
                *next = Next::Item(position + 1);
                (format!("{path}[{position}]"), value)
            }
            Next::Value(key, span) if key == "<<" => (path.clone(), span),
            Next::Value(key, span) if path.is_empty() => (key, span),
            Next::Value(key, span) => (format!("{path}.{key}"), span),
            Next::Key => (path.clone(), value),
        }
    }
}
