//! The text format: code frames with their witnesses, and a closing summary.

use std::collections::{HashMap, HashSet};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use runorder_lints::Severity;
use unicode_width::UnicodeWidthStr;

use super::{Finding, Report, Step};

/// Steps longer than this are not worth lining the others up with.
const MAX_ALIGNED_WIDTH: usize = 60;

pub fn text(report: &Report) -> String {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut by_cause = HashMap::new();
    for finding in &report.findings {
        let key = finding.cause.as_ref().map(|cause| (finding.rule, finding.severity, cause));
        match key.map(|key| *by_cause.entry(key).or_insert(groups.len())).and_then(|position| groups.get_mut(position))
        {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    let mut output: String = groups.iter().map(|group| render(group) + "\n\n").collect();
    for problem in &report.skipped {
        output += &printable(&format!("{}: not checked: {}", problem.path, problem.cause));
        output.push('\n');
    }
    output + &summary(report)
}

/// Findings with one cause share a heading, and say what they have in common once.
fn render(findings: &[&Finding]) -> String {
    let mut shown = HashSet::new();
    let groups = findings.iter().enumerate().map(|(position, finding)| {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
            Severity::Hint => Level::HELP.with_name("hint"),
        };
        let title = match position {
            0 => level.primary_title(printable(&finding.message)).id(finding.rule),
            _ => level.with_name("same cause").secondary_title(printable(&finding.message)),
        };
        let (lines, span) = &finding.excerpt;
        let mark = AnnotationKind::Primary.span(span.clone()).label(printable(&finding.label));
        let frame =
            Snippet::source(lines).line_start(finding.place.line).path(printable(&finding.place.path)).annotation(mark);
        let parts = finding.witness.chunk_by(|_, next| next.heading.is_none());
        let new_parts: Vec<_> = parts.filter(|&part| shown.insert(part)).collect();
        let witness = (!new_parts.is_empty()).then(|| Level::NOTE.no_name().message(table(&new_parts)));
        let is_repeated = findings.get(position + 1).is_some_and(|next| next.help == finding.help);
        let help = finding.help.as_deref().filter(|_| !is_repeated).map(|help| Level::HELP.message(printable(help)));
        Group::with_title(title).element(frame).elements(witness).elements(help)
    });
    Renderer::styled().render(&groups.collect::<Vec<_>>())
}

fn table(parts: &[&[Step]]) -> String {
    let steps = || parts.iter().copied().flatten();
    let headings = steps().filter_map(|step| step.heading).map(str::len).max().unwrap_or_default();
    let texts = steps()
        .map(|step| printable(&step.text).width())
        .filter(|&width| width <= MAX_ALIGNED_WIDTH)
        .max()
        .unwrap_or_default();
    let rows = steps().map(|Step { heading, text, place }| {
        let text = printable(text);
        let padding = " ".repeat(texts.saturating_sub(text.width()));
        let heading = heading.map_or(format!("{:>headings$}", "→"), |heading| format!("{heading:headings$}"));
        format!("{heading}  {text}{padding}  {}:{}", printable(&place.path), place.line)
    });
    rows.collect::<Vec<_>>().join("\n")
}

fn summary(report: &Report) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let levels = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
    let counts = levels.map(|level| (level, report.findings.iter().filter(|it| it.severity == level).count()));
    let found: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(level, count)| counted(*count, &level.to_string()))
        .collect();
    let found = if found.is_empty() { "No findings".into() } else { found.join(", ") };
    let mut lines = vec![format!("{found} in {}.", counted(report.summary.files, "file"))];
    if report.summary.hidden > 0 {
        lines.push(format!(
            "{} hidden; `--min-severity hint` shows all.",
            counted(report.summary.hidden, "lesser finding")
        ));
    }
    if let Some(first) = report.syntax_errors.first() {
        let count = counted(report.syntax_errors.len(), "file");
        lines.push(printable(&format!(
            "{count} parsed only in part, first at {}:{}; the rest of each was checked.",
            first.path, first.line
        )));
    }
    if !report.skipped.is_empty() {
        lines.push(format!("{} not checked.", counted(report.skipped.len(), "file")));
    }
    lines.join("\n") + "\n"
}

/// Text from the project, with anything that a terminal would act on spelt out.
pub fn printable(text: &str) -> String {
    let is_active = |it: char| it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().flat_map(|it| if is_active(it) { it.escape_default().collect() } else { vec![it] }).collect()
}
