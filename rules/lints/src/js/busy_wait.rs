use runorder_model::duration;
use runorder_project::js::{FileKind, Js, Spin};
use runorder_project::{Location, Project};
use runorder_syntax::{Kind, Node, Span};

use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule =
    Rule { id: "js/busy-wait", severity: Severity::Warning, docs: include_str!("busy_wait.md"), replaces: &[], check };

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let js = project.js();
    for &a_loop in js.loops() {
        let at = keyword(js, a_loop);
        match js.spin(a_loop) {
            Some(Spin::Polls { poll, lasts_ms }) if js.file_kind(a_loop) >= FileKind::Script => {
                let how_long = lasts_ms.map_or("until it ends".into(), |ms| format!("for {}", duration(ms)));
                let message = format!("this loop spins on `{}` and never yields", poll.word());
                let mut finding =
                    Finding::new(&RULE, at, message, format!("no timer, event or promise can run {how_long}"));
                finding = finding.fact("waits on", poll, js.files.source(poll));
                if let Some(held) = pending_callback(js, a_loop) {
                    finding = finding.fact("holds up", held, format!("the callback of `{}`", held.word()));
                }
                findings
                    .push(finding.help("await a timer, which lets the event loop run").fix(await_a_sleep(js, a_loop)));
            }
            Some(Spin::Hangs { state, write, deferred_by }) => {
                let message = format!("this loop waits for `{}`, which cannot change while it runs", state.word());
                let finding = Finding::new(&RULE, at, message, "the program hangs here").severity(Severity::Error);
                let what = if deferred_by.kind() == Kind::Await {
                    "an `await`".into()
                } else {
                    format!("`{}`", deferred_by.word())
                };
                let finding =
                    finding.fact("written by", write, js.files.source(write).lines().next().unwrap_or_default());
                let finding = finding.fact("put off by", deferred_by, format!("{what}, until the loop has ended"));
                findings.push(finding.help("await a promise that the callback resolves"));
            }
            _ => {}
        }
    }
}

fn keyword(js: &Js, a_loop: Node) -> Location {
    let (start, length) = (a_loop.span().start, js.files.source(a_loop).find(|it: char| !it.is_alphabetic()));
    Location { file: a_loop.file(), span: Span { start, end: start + length.unwrap_or_default() as u32 } }
}

/// The last callback that the function queues before the loop.
fn pending_callback<'a>(js: &Js<'a>, a_loop: Node<'a>) -> Option<Node<'a>> {
    let earlier = a_loop.owner().own_code().take_while(|&node| node < a_loop).filter(|node| node.is_call());
    earlier.filter(|&call| js.callback(call, None).is_some_and(|callback| callback.runs.is_deferred())).last()
}

/// A pause at the start of each turn keeps what the loop does, whatever its condition is.
fn await_a_sleep<'a>(js: &Js<'a>, a_loop: Node<'a>) -> Option<Fix> {
    let body = a_loop.body().filter(|body| a_loop.owner().is_async() && js.files.source(*body).starts_with('{'))?;
    let brace = Location { file: body.file(), span: Span { end: body.span().start + 1, ..body.span() } };
    let edit = Edit::after(brace, " await new Promise((resolve) => setTimeout(resolve, 1)); ");
    Some(Fix { title: "Await a short sleep in each turn".into(), edits: vec![edit] })
}
