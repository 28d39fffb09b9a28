use runorder_project::catalogue::jvm::Threads;
use runorder_project::jvm::{Context, Jvm, Need};
use runorder_project::{Chain, Project, Step};
use runorder_syntax::{ClassRole, Kind, Node};

use super::{run_blocking_in_coroutine, run_blocking_on_event_thread, with_kotlin};
use crate::{Finding, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "kotlin/run-blocking-deadlock",
    severity: Severity::Error,
    docs: include_str!("run_blocking_deadlock.md"),
    replaces: &[run_blocking_in_coroutine::RULE.id, run_blocking_on_event_thread::RULE.id],
    check,
};

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let Some(jvm) = with_kotlin(project) else { return };
    for bridge in jvm.bridges() {
        for wait in jvm.waits(bridge) {
            let report = |holder: &Chain, (what, when, severity): Cycle| {
                let finding =
                    Finding::new(&RULE, bridge, format!("`runBlocking` waits for {what}"), format!("it hangs {when}"));
                let finding = finding.severity(severity).chain("held since", holder).chain("needed by", &wait.chain);
                finding.help("make the caller a coroutine, so that it suspends and lets go of its thread")
            };
            if let Need::Lock(inner) = wait.need {
                let held = jvm
                    .locks_held(bridge)
                    .into_iter()
                    .find(|(outer, chain)| is_same_mutex(jvm, [*outer, inner], chain.iter().chain(&wait.chain)));
                let finding = held.map(|(_, outer)| {
                    report(
                        &outer,
                        ("a `Mutex` that its caller holds", "for ever: a `Mutex` is not reentrant", Severity::Error),
                    )
                });
                findings.extend(
                    finding.map(|it| it.help("take the lock once, and call a version that expects it to be held")),
                );
            } else {
                findings.extend(
                    jvm.contexts(bridge)
                        .iter()
                        .filter_map(|context| Some(report(&context.chain, cycle(context, wait.need)?))),
                );
            }
        }
    }
}

/// What is both held and needed, when that hangs, and how bad it is.
type Cycle = (&'static str, &'static str, Severity);

fn cycle(context: &Context, need: Need) -> Option<Cycle> {
    let held = context.thread;
    Some(match need {
        Need::UiJob if held.kind == Threads::Ui => (
            "a job that needs the UI thread, which it blocks",
            "unless that job has already finished",
            Severity::Warning,
        ),
        Need::Thread(needed) if (needed.kind, held.kind) == (Threads::Ui, Threads::Ui) => {
            ("the UI thread, which it blocks", "for ever", Severity::Error)
        }
        Need::Thread(needed) if needed.pool != held.pool => return None,
        Need::Thread(_) if held.is_single => ("the single thread that it blocks", "for ever", Severity::Error),
        Need::Thread(needed)
            if context.is_fanned_out && needed.kind == held.kind && matches!(held.kind, Threads::Cpu | Threads::Io) =>
        {
            ("the pool that its callers fill", "once every thread of the pool is in here", Severity::Warning)
        }
        _ => return None,
    })
}

/// The same property, of a singleton or of an object that no call on the way leaves.
fn is_same_mutex<'s, 'a: 's>(jvm: &Jvm<'a>, locks: [Node<'a>; 2], mut way: impl Iterator<Item = &'s Step<'a>>) -> bool {
    let [outer, inner] = locks.map(|lock| jvm.declaration(lock.receiver()?).filter(|it| it.is_variable()));
    let Some(property) = inner.filter(|_| inner == outer) else { return false };
    let is_on_this = |site: Node| site.receiver().is_none_or(|it| matches!(it.kind(), Kind::This(_)));
    let is_shared =
        property.is_field() && property.declaring_class().is_none_or(|it| it.class_role() != Some(ClassRole::Class));
    let stays = |site: Node<'a>| match jvm.declaration(site) {
        Some(_) => is_on_this(site),
        None => !locks.contains(&site) || site.receiver().is_some_and(is_on_this),
    };
    is_shared || way.all(|step| stays(step.at))
}
