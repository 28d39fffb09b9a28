//! What a rule reports.

use std::cmp::Reverse;
use std::fmt;

use runorder_project::{Files, Location, Step};

use crate::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["hint", "info", "warning", "error"][*self as usize])
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub at: Location,
    pub message: String,
    /// What follows from it, shown under the code.
    pub label: String,
    /// The proof: a call chain or a timeline.
    pub witness: Vec<WitnessStep>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// What it shares with other findings of its rule, such as one handler or one small scheduler.
    pub cause: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WitnessStep {
    /// Opens a part of the witness. A step that continues a chain has none.
    pub heading: Option<&'static str>,
    pub text: String,
    pub at: Location,
}

/// Every fix changes when or where code runs, so it is offered and a person decides.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub at: Location,
    pub text: String,
}

impl Edit {
    pub(crate) fn replace(at: Location, text: impl Into<String>) -> Self {
        Self { at, text: text.into() }
    }

    pub(crate) fn before(mut at: Location, text: impl Into<String>) -> Self {
        at.span.end = at.span.start;
        Self::replace(at, text)
    }

    pub(crate) fn after(mut at: Location, text: impl Into<String>) -> Self {
        at.span.start = at.span.end;
        Self::replace(at, text)
    }
}

impl Finding {
    pub(crate) fn new(
        rule: &'static Rule,
        at: impl Into<Location>,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Self {
        let (at, message, label) = (at.into(), message.into(), label.into());
        Self {
            rule,
            severity: rule.severity,
            at,
            message,
            label,
            witness: Vec::new(),
            help: None,
            fix: None,
            cause: None,
        }
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn fact(mut self, heading: &'static str, at: impl Into<Location>, text: impl Into<String>) -> Self {
        self.witness.push(WitnessStep { heading: Some(heading), text: text.into(), at: at.into() });
        self
    }

    pub(crate) fn chain(mut self, heading: &'static str, chain: &[Step]) -> Self {
        let headings = [Some(heading)].into_iter().chain(std::iter::repeat(None));
        self.witness.extend(chain.iter().zip(headings).map(|(step, heading)| WitnessStep {
            heading,
            text: step.text.clone(),
            at: step.at.into(),
        }));
        self
    }

    /// The chain from an entry point, which is also the cause.
    pub(crate) fn reached_from(self, chain: &[Step]) -> Self {
        Self { cause: chain.first().map(|entry| entry.at.into()), ..self.chain("reached from", chain) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }
}

/// Sorts findings, and keeps for each rule and line the worst one that no other rule replaces.
pub(crate) fn one_per_line(findings: Vec<Finding>, files: Files) -> Vec<Finding> {
    let line_start = |at: Location| {
        files.get(at.file).text.as_bytes()[..at.span.start as usize]
            .iter()
            .rposition(|byte| matches!(byte, b'\n' | b'\r'))
    };
    let mut by_line: Vec<_> =
        findings.into_iter().map(|finding| ((finding.at.file, line_start(finding.at)), finding)).collect();
    by_line.sort_by_key(|(line, finding)| (*line, finding.rule.id, Reverse(finding.severity), finding.at));
    by_line.dedup_by_key(|(line, finding)| (*line, finding.rule.id));
    let mut kept = Vec::new();
    for line in by_line.chunk_by(|a, b| a.0 == b.0) {
        let is_replaced =
            |finding: &Finding| line.iter().any(|(_, other)| other.rule.replaces.contains(&finding.rule.id));
        kept.extend(line.iter().map(|(_, finding)| finding).filter(|finding| !is_replaced(finding)).cloned());
    }
    kept.sort_by_key(|finding| (finding.at, finding.rule.id));
    kept
}
