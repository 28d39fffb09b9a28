use runorder_project::Project;
use runorder_project::catalogue::jvm::Threads;

use super::{describe, with_kotlin};
use crate::{Finding, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "kotlin/run-blocking-on-event-thread",
    severity: Severity::Warning,
    docs: include_str!("run_blocking_on_event_thread.md"),
    replaces: &[],
    check,
};

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let Some(jvm) = with_kotlin(project) else { return };
    for bridge in jvm.bridges() {
        let contexts = jvm.contexts(bridge);
        let on_event_thread =
            contexts.iter().find(|it| !it.is_in_coroutine && matches!(it.thread.kind, Threads::Ui | Threads::Loop));
        let Some(context) = on_event_thread else { continue };
        let (thread, consequence) = describe(context.thread.kind);
        let finding = Finding::new(&RULE, bridge, format!("`runBlocking` blocks {thread}"), consequence);
        let help = match bridge.arguments().count() {
            1 => "launch a coroutine, and use its result when it comes",
            _ => "launch a coroutine instead: the dispatcher moves the work, but the caller still waits",
        };
        findings.push(finding.reached_from(&context.chain).help(help));
    }
}
