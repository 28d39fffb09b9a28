//! Findings as LSP diagnostics, with the witness as related locations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use runorder_lints::{Severity, WitnessStep};
use runorder_project::Location;
use tower_lsp_server::ls_types::{self as lsp, Diagnostic, DiagnosticSeverity, Position, Range, Uri};

use crate::report::Lines;
use crate::workspace::{Checked, Workspace};

pub fn by_file(
    workspace: &Workspace,
    checked: &Checked,
    uri_of: &dyn Fn(&PathBuf) -> Option<Uri>,
) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let lines = Lines::new(&checked.files);
    let path = |at: Location| workspace.root.join(&lines.file(at).path);
    let range = |at: Location| {
        let [start, end] = lines.utf16(at).map(|(line, column)| Position::new(line as u32, column as u32));
        Range::new(start, end)
    };
    let related = |step: &WitnessStep| {
        let location = lsp::Location::new(uri_of(&path(step.at))?, range(step.at));
        Some(lsp::DiagnosticRelatedInformation {
            location,
            message: format!("{} {}", step.heading.unwrap_or("→"), step.text),
        })
    };
    let base = Diagnostic { source: Some("runorder".into()), ..Diagnostic::default() };

    let mut all = BTreeMap::<_, Vec<_>>::new();
    for finding in &checked.outcome.findings {
        let help = finding.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        all.entry(path(finding.at)).or_default().push(Diagnostic {
            range: range(finding.at),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(finding.rule.id.into())),
            message: format!("{}: {}{help}", finding.message, finding.label),
            related_information: Some(finding.witness.iter().filter_map(related).collect()),
            ..base.clone()
        });
    }
    for (file, cause) in workspace.refused() {
        let message = format!("not checked: {cause}");
        all.insert(
            workspace.root.join(file),
            vec![Diagnostic { severity: Some(DiagnosticSeverity::INFORMATION), message, ..base.clone() }],
        );
    }
    all
}
