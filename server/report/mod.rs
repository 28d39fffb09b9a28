//! What `check` has to say, with paths and lines as the user sees them. As JSON, this is the JSON format.

mod lines;
mod text;

use std::ops::Range;
use std::path::{Path, PathBuf};

use runorder_lints::Severity;
use runorder_project::{Files, Location};
use runorder_syntax::Language;
use serde::Serialize;

use crate::workspace::{Checked, Workspace};
pub use lines::Lines;
pub use text::{printable, text};

#[derive(Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Files that were left unchecked.
    pub skipped: Vec<Problem>,
    /// Files that were checked as far as they could be parsed.
    pub syntax_errors: Vec<Place>,
    pub summary: Summary,
    /// Of all findings, hidden or not.
    #[serde(skip)]
    pub worst: Option<Severity>,
    #[serde(skip)]
    pub crashed: Vec<&'static str>,
    #[serde(skip)]
    working_directory: PathBuf,
    #[serde(skip)]
    min_severity: Severity,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub files: usize,
    pub hidden: usize,
}

#[derive(Serialize)]
pub struct Problem {
    pub path: String,
    pub cause: String,
}

#[derive(Serialize)]
pub struct Finding {
    pub rule: &'static str,
    #[serde(serialize_with = "as_text")]
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub label: String,
    pub witness: Vec<Step>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    #[serde(skip)]
    pub cause: Option<Place>,
    /// The lines that it is on, and where in them.
    #[serde(skip)]
    pub excerpt: (String, Range<usize>),
}

/// Lines and columns count from 1, and columns in characters. The end is just past the last one.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Step {
    pub heading: Option<&'static str>,
    pub text: String,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Serialize)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Serialize)]
pub struct Edit {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

impl Report {
    pub fn new(working_directory: PathBuf, min_severity: Severity) -> Self {
        let (findings, skipped, syntax_errors, summary, crashed) = Default::default();
        Self { findings, skipped, syntax_errors, summary, worst: None, crashed, working_directory, min_severity }
    }

    /// Adds what concerns the files under `targets`.
    pub fn add(&mut self, workspace: &Workspace, checked: &Checked, targets: &[PathBuf]) {
        let is_target = |path: &str| targets.iter().any(|target| workspace.root.join(path).starts_with(target));
        let working_directory = self.working_directory.clone();
        let shown = |path: &str| display_path(&workspace.root.join(path), &working_directory);
        let lines = Lines::new(&checked.files);
        let place = |at: Location| {
            let [(line, column), (end_line, end_column)] =
                lines.characters(at).map(|(line, column)| (line + 1, column + 1));
            Place { path: shown(&lines.file(at).path), line, column, end_line, end_column }
        };

        for (file, source) in Files::new(&checked.files).iter().filter(|(_, it)| is_target(&it.path)) {
            self.summary.files += usize::from(source.outline().is_some());
            self.syntax_errors
                .extend(source.outline().and_then(|it| it.first_error).map(|span| place(Location { file, span })));
        }
        // A manifest or settings file that cannot be read may change the findings anywhere.
        let concerns = |path: &str| is_target(path) || Language::of(Path::new(path)).is_none();
        let refused = workspace.refused().filter(|(path, _)| concerns(path));
        self.skipped.extend(refused.map(|(path, cause)| Problem { path: shown(path), cause: cause.into() }));
        self.crashed.extend(&checked.outcome.crashed);

        for finding in checked.outcome.findings.iter().filter(|finding| is_target(&lines.file(finding.at).path)) {
            self.worst = self.worst.max(Some(finding.severity));
            if finding.severity < self.min_severity {
                self.summary.hidden += 1;
                continue;
            }
            let edits = |fix: &runorder_lints::Fix| {
                fix.edits.iter().map(|edit| Edit { place: place(edit.at), text: edit.text.clone() }).collect()
            };
            self.findings.push(Finding {
                rule: finding.rule.id,
                severity: finding.severity,
                place: place(finding.at),
                message: finding.message.clone(),
                label: finding.label.clone(),
                witness: finding
                    .witness
                    .iter()
                    .map(|it| Step { heading: it.heading, text: it.text.clone(), place: place(it.at) })
                    .collect(),
                help: finding.help.clone(),
                fix: finding.fix.as_ref().map(|fix| Fix { title: fix.title.clone(), edits: edits(fix) }),
                cause: finding.cause.map(place),
                excerpt: excerpt(&lines.file(finding.at).text, finding.at.span.range()),
            });
        }
    }
}

fn excerpt(text: &str, span: Range<usize>) -> (String, Range<usize>) {
    let (from, to) = (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
    let start = text[..from].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = text[to..].find(['\n', '\r']).map_or(text.len(), |at| to + at);
    (text[start..end].to_string(), from - start..to - start)
}

fn as_text<S: serde::Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(severity)
}

fn display_path(path: &Path, from: &Path) -> String {
    let relative = pathdiff::diff_paths(path, from).unwrap_or_else(|| path.to_path_buf());
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
