use runorder_project::catalogue::jvm::Threads;
use runorder_project::jvm::{Context, Jvm, display_name};
use runorder_project::{Location, Project};
use runorder_syntax::Node;

use super::{describe, import, with_kotlin};
use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "kotlin/run-blocking-in-coroutine",
    severity: Severity::Warning,
    docs: include_str!("run_blocking_in_coroutine.md"),
    replaces: &[],
    check,
};

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let Some(jvm) = with_kotlin(project) else { return };
    for bridge in jvm.bridges() {
        let contexts = jvm.contexts(bridge);
        let is_scarce = |context: &&Context| {
            matches!(context.thread.kind, Threads::Ui | Threads::Loop | Threads::Cpu | Threads::Open)
        };
        let mut in_coroutine = contexts.iter().filter(|context| context.is_in_coroutine);
        let scarce = in_coroutine.clone().find(is_scarce);
        let context = scarce.or(in_coroutine.next());
        let (thread, consequence) = describe(context.map_or(Threads::Unknown, |context| context.thread.kind));
        let finding =
            Finding::new(&RULE, bridge, format!("`runBlocking` inside a coroutine blocks {thread}"), consequence);
        findings.push(match (jvm.enclosing_coroutine(bridge), context) {
            (Some(_), Some(context)) => suspend_here(jvm, bridge, finding.reached_from(&context.chain)),
            (Some(coroutine), None) => suspend_here(
                jvm,
                bridge,
                finding.fact("written in", coroutine, format!("`{}`", display_name(coroutine))),
            ),
            (None, Some(context)) => {
                let severity = if scarce.is_some() { Severity::Warning } else { Severity::Info };
                finding.severity(severity).reached_from(&context.chain).help(make_suspend(jvm, bridge, context))
            }
            (None, None) => continue,
        });
    }
}

fn suspend_here<'a>(jvm: &Jvm<'a>, bridge: Node<'a>, finding: Finding) -> Finding {
    let builder = if bridge.arguments().count() > 1 { "withContext" } else { "coroutineScope" };
    let rename = bridge.callee().map(|callee| Edit::replace(Location::whole(callee), builder));
    // A `return@runBlocking` would lose its label.
    let is_labelled = jvm.files.source(bridge).contains(&format!("@{}", bridge.word()));
    let fix = Fix {
        title: format!("Use `{builder}`"),
        edits: import(jvm, bridge, builder).into_iter().chain(rename).collect(),
    };
    finding.help(format!("use `{builder}`, which suspends instead")).fix((!is_labelled).then_some(fix))
}

fn make_suspend<'a>(jvm: &Jvm<'a>, bridge: Node<'a>, context: &Context<'a>) -> String {
    let sites = [bridge].into_iter().chain(context.chain.iter().skip(1).rev().map(|step| step.at));
    let mut names: Vec<_> = sites
        .take_while(|&site| jvm.enclosing_coroutine(site).is_none())
        .map(|site| format!("`{}`", display_name(site)))
        .collect();
    names.dedup();
    format!("drop the `runBlocking`, and mark as `suspend`: {}", names.join(", "))
}
