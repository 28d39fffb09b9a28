use runorder_project::catalogue::jvm::{Blocks, Threads};
use runorder_project::jvm::{BlockingCall, Jvm};
use runorder_project::{Location, Project};
use runorder_syntax::{Kind, Node};

use super::{describe, import, with_kotlin};
use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "kotlin/blocking-call",
    severity: Severity::Warning,
    docs: include_str!("blocking_call.md"),
    replaces: &[],
    check,
};

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let Some(jvm) = with_kotlin(project) else { return };
    for call in jvm.blocking_calls() {
        for context in jvm.contexts(call.site).iter() {
            let Some(severity) = severity(&call, context.thread.kind) else { continue };
            let (thread, consequence) = describe(context.thread.kind);
            let waits_for = match call.kind {
                Blocks::Wait => "",
                Blocks::Net => " on the network",
                Blocks::Db => " on the database",
                Blocks::Disk => " on the disk",
            };
            let message = format!("`{}` blocks {thread}{waits_for}", call.site.word());
            let help = if context.is_in_coroutine {
                "move it into `withContext(Dispatchers.IO)`"
            } else {
                "run it in a coroutine on `Dispatchers.IO`"
            };
            let finding = Finding::new(&RULE, call.site, message, consequence).severity(severity);
            findings.push(finding.reached_from(&context.chain).help(help).fix(suspend_instead(jvm, call.site)));
        }
    }
}

fn severity(call: &BlockingCall, thread: Threads) -> Option<Severity> {
    match (thread, call.kind) {
        (Threads::Open, _) | (Threads::Cpu, Blocks::Disk) => Some(Severity::Info),
        (Threads::Ui | Threads::Loop | Threads::Cpu, _) => {
            Some(if call.is_allowed { Severity::Info } else { Severity::Warning })
        }
        _ => None,
    }
}

fn suspend_instead<'a>(jvm: &Jvm<'a>, site: Node<'a>) -> Option<Fix> {
    let coroutine = jvm.enclosing_coroutine(site)?;
    // Suspending may resume on another thread, which would not own a lock that was taken by hand.
    let holds_lock = coroutine.subtree().any(|it| it < site && it.is_call() && it.word() == "lock");
    // `withContext(…) { a?.b() }.c()` would no longer skip `c`.
    if holds_lock
        || site.parent().is_some_and(|it| matches!(it.kind(), Kind::Member(_))) && site.subtree().any(Node::is_optional)
    {
        return None;
    }
    let takes_milliseconds =
        site.arguments().count() == 1 && site.argument(0).is_some_and(|it| !jvm.files.source(it).contains("Duration"));
    if site.word() == "sleep" && site.receiver().is_some_and(|it| it.word() == "Thread") && takes_milliseconds {
        let edits =
            import(jvm, site, "delay").into_iter().chain([Edit::replace(Location::whole(site.callee()?), "delay")]);
        return Some(Fix { title: "Use `delay`".into(), edits: edits.collect() });
    }
    let whole = Location::whole(site);
    let imports = ["Dispatchers", "withContext"].into_iter().filter_map(|name| import(jvm, site, name));
    let edits = imports.chain([Edit::before(whole, "withContext(Dispatchers.IO) { "), Edit::after(whole, " }")]);
    Some(Fix { title: "Wrap in `withContext(Dispatchers.IO)`".into(), edits: edits.collect() })
}
