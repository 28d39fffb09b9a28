//! A project in one string: `//- path` starts a file, and `//! RULE [severity]` ends each line that has a finding.

use std::collections::BTreeSet;
use std::sync::{Arc, Once};

use runorder_lints::{Finding, Fix};
use runorder_project::{File, Files, Location};

/// Asserts that the findings are exactly the marked ones, and that each fix parses and removes its finding.
#[track_caller]
pub fn check(fixture: &str) {
    let files = parse(fixture);
    let findings = findings(&files);
    let mut expected = BTreeSet::new();
    for file in &files {
        for (line, text) in file.text.lines().enumerate() {
            for mark in text.split("//! ").skip(1) {
                let (rule, severity) = mark.trim().split_once(' ').unwrap_or((mark.trim(), "warning"));
                expected.insert(format!("{}:{} {rule} {severity}", file.path, line + 1));
            }
        }
    }
    let found: BTreeSet<_> =
        findings.iter().map(|it| format!("{} {} {}", place(&files, it.at), it.rule.id, it.severity)).collect();
    let (missed, false_alarms): (Vec<_>, Vec<_>) =
        (expected.difference(&found).collect(), found.difference(&expected).collect());
    assert!(missed.is_empty() && false_alarms.is_empty(), "missed: {missed:#?}\nfalse alarms: {false_alarms:#?}");

    for (finding, fix) in findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
        let fixed = apply(&files, fix);
        let count = |findings: &[Finding]| findings.iter().filter(|it| it.rule.id == finding.rule.id).count();
        let errors = |files: &[Arc<File>]| files.iter().filter_map(|it| it.outline()?.first_error).count();
        assert_eq!(errors(&fixed), errors(&files), "the fix at {} does not parse", place(&files, finding.at));
        assert!(
            count(&self::findings(&fixed)) < count(&findings),
            "the fix at {} leaves the finding",
            place(&files, finding.at)
        );
    }
}

/// The text of the file that the first finding's fix changes, or `None` if it has no fix.
pub fn fixed(fixture: &str) -> Option<String> {
    let files = parse(fixture);
    let fix = findings(&files).swap_remove(0).fix?;
    Some(apply(&files, &fix)[fix.edits[0].at.file.0 as usize].text.clone())
}

/// The first finding's message and witness, a line each.
pub fn explained(fixture: &str) -> String {
    let files = parse(fixture);
    let finding = findings(&files).swap_remove(0);
    let steps = finding
        .witness
        .iter()
        .map(|it| format!("{} {} ({})\n", it.heading.unwrap_or("→"), it.text, place(&files, it.at)));
    format!("{}: {}\n{}", finding.message, finding.label, steps.collect::<String>())
}

pub fn parse(fixture: &str) -> Vec<Arc<File>> {
    let sections =
        fixture.split("//- ").skip(1).map(|section| section.split_once('\n').expect("a path, then the text"));
    let wanted = sections.filter(|(path, _)| File::is_wanted(path));
    let mut files: Vec<_> =
        wanted.map(|(path, text)| Arc::new(File::parse(path.into(), text.into()).expect(path))).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

pub fn findings(files: &[Arc<File>]) -> Vec<Finding> {
    static POOL: Once = Once::new();
    POOL.call_once(|| rayon::ThreadPoolBuilder::new().stack_size(runorder_lints::STACK_BYTES).build_global().unwrap());
    let outcome = runorder_lints::check(Files::new(files));
    assert_eq!(outcome.crashed, [""; 0]);
    outcome.findings
}

fn place(files: &[Arc<File>], at: Location) -> String {
    let file = &files[at.file.0 as usize];
    format!("{}:{}", file.path, file.text[..at.span.start as usize].matches('\n').count() + 1)
}

fn apply(files: &[Arc<File>], fix: &Fix) -> Vec<Arc<File>> {
    let mut texts: Vec<_> = files.iter().map(|file| file.text.clone()).collect();
    let mut edits = fix.edits.clone();
    edits.sort_by_key(|edit| edit.at);
    for edit in edits.iter().rev() {
        texts[edit.at.file.0 as usize].replace_range(edit.at.span.range(), &edit.text);
    }
    files.iter().zip(texts).map(|(file, text)| Arc::new(File::parse(file.path.clone(), text).unwrap())).collect()
}

/// One JavaScript file, in which `BLOCK` stands for a blocking call.
#[track_caller]
pub fn check_js(code: &str) {
    check(&format!("//- a.js\n{}", code.replace("BLOCK", "require('fs').readFileSync('a')")));
}

/// Kotlin files that import the coroutine library, and in which `BLOCK` stands for a blocking call.
#[track_caller]
pub fn check_kotlin(fixture: &str) {
    let imports = "import kotlinx.coroutines.*; import kotlinx.coroutines.flow.*; import androidx.lifecycle.*\n";
    let fixture = if fixture.starts_with("//- ") { fixture.to_string() } else { format!("//- A.kt\n{fixture}") };
    check(&fixture.replace(".kt\n", &format!(".kt\n{imports}")).replace("BLOCK", "Thread.sleep(1)"));
}
