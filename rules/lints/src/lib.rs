//! The rules. Each is one file with its docs beside it, and one line in [`RULES`].
//!
//! A rule asks the project and the models, and words the answer. Analysis that two rules could share goes below them.

mod finding;
mod js;
mod kotlin;
mod spring;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use runorder_project::{Files, Project};

pub use finding::{Edit, Finding, Fix, Severity, WitnessStep};

pub static RULES: &[&Rule] = &[
    &js::blocking_call::RULE,
    &js::busy_wait::RULE,
    &js::misordered_timers::RULE,
    &kotlin::blocking_call::RULE,
    &kotlin::run_blocking_deadlock::RULE,
    &kotlin::run_blocking_in_coroutine::RULE,
    &kotlin::run_blocking_on_event_thread::RULE,
    &spring::scheduler_contention::RULE,
];

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The usual severity. A finding may have another.
    pub severity: Severity,
    /// Markdown. Its first line is a summary, and its examples run as tests.
    pub docs: &'static str,
    /// Rules that say nothing on a line where this one has a finding.
    replaces: &'static [&'static str],
    check: fn(&Project, &mut Vec<Finding>),
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        self.docs.lines().next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Outcome {
    /// Sorted by place, with one for each rule and line.
    pub findings: Vec<Finding>,
    /// Rules that panicked, and whose findings are missing.
    pub crashed: Vec<&'static str>,
}

/// Runs every rule. It recurses over trees and calls, so rayon's threads need stacks of [`STACK_BYTES`].
pub fn check(files: Files) -> Outcome {
    let (js, jvm): (Vec<&Rule>, Vec<&Rule>) = RULES.iter().partition(|rule| rule.id.starts_with("js/"));
    let outcomes: Vec<_> = [js, jvm].into_par_iter().map(|rules| check_with(&rules, files)).collect();
    let mut all = Outcome::default();
    for outcome in outcomes {
        all.findings.extend(outcome.findings);
        all.crashed.extend(outcome.crashed);
    }
    all.findings = finding::one_per_line(all.findings, files);
    all
}

pub const STACK_BYTES: usize = 256 << 20;

/// Rules of one runtime share a project, and so what it has worked out.
fn check_with(rules: &[&'static Rule], files: Files) -> Outcome {
    let mut outcome = Outcome::default();
    let mut project = Project::new(files);
    for rule in rules {
        if catch_unwind(AssertUnwindSafe(|| (rule.check)(&project, &mut outcome.findings))).is_err() {
            outcome.crashed.push(rule.id);
            project = Project::new(files);
        }
    }
    outcome
}
