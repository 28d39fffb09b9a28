use runorder_project::catalogue::js::{Runs, Twin};
use runorder_project::js::{BlockingCall, Js, Reach};
use runorder_project::{Location, Project};
use runorder_syntax::{Kind, Node};

use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "js/blocking-call",
    severity: Severity::Warning,
    docs: include_str!("blocking_call.md"),
    replaces: &[],
    check,
};

fn check(project: &Project, findings: &mut Vec<Finding>) {
    let js = project.js();
    for blocking in js.blocking_calls() {
        let Some(reach) = js.reach(blocking.call) else { continue };
        let waiting = if reach.runs == Runs::Request { "request" } else { "event" };
        let message = format!("`{}` blocks the event loop in {}", blocking.name, reach.chain[0].text);
        let label = format!("every other {waiting} and timer waits for {}", blocking.facts.waits_for);
        let finding = Finding::new(&RULE, blocking.call, message, label).reached_from(&reach.chain);
        findings.push(finding.help(help(&blocking, &reach)).fix(await_the_twin(js, &blocking)));
    }
}

fn help(blocking: &BlockingCall, reach: &Reach) -> String {
    let names: Vec<_> = reach.plain_functions.iter().map(|name| format!("`{name}`")).collect();
    match &names[..] {
        [] => blocking.facts.instead.clone(),
        [only] => format!("{}; {only} then becomes async", blocking.facts.instead),
        [others @ .., last] => {
            format!("{}; {} and {last} then become async", blocking.facts.instead, others.join(", "))
        }
    }
}

/// Making the function `async` would change its callers, so that is left to a person.
fn await_the_twin<'a>(js: &Js<'a>, &BlockingCall { call, name, facts }: &BlockingCall<'a>) -> Option<Fix> {
    let in_body = call.owner().body().is_some_and(|body| body.contains(call));
    let prefix =
        if facts.twin.filter(|_| call.owner().is_async() && in_body)? == Twin::Beside { "" } else { "promises." };
    let twin = format!("{prefix}{}", name.strip_suffix("Sync")?);
    let mut edits = match call.receiver() {
        Some(_) if call.word() == name => vec![Edit::replace(call.into(), &twin)],
        Some(_) => return None,
        None => {
            let (import, local) = import_twin(js, call, &twin)?;
            import.into_iter().chain([Edit::replace(call.into(), local)]).collect()
        }
    };
    let is_operand = call.is_first_child()
        && call.parent().is_some_and(|it| matches!(it.kind(), Kind::Member(_) | Kind::Index | Kind::Call));
    edits.insert(0, Edit::before(Location::whole(call), if is_operand { "(await " } else { "await " }));
    edits.extend(is_operand.then(|| Edit::after(Location::whole(call), ")")));
    // A line that starts with `(` would continue the one before it, unless that ends in a semicolon.
    let before = js.files.get(call.file()).text[..call.span().start as usize].trim_end_matches([' ', '\t']);
    let would_join = is_operand && before.ends_with('\n') && !before.trim_end().ends_with([';', '{', '(', ',', '=']);
    (!would_join).then(|| Fix { title: format!("Await `{twin}`"), edits })
}

/// For a call of `import { nameSync }`: the edit that imports the twin beside it, if one is needed, and the twin's name.
fn import_twin<'a>(js: &Js<'a>, call: Node<'a>, twin: &str) -> Option<(Option<Edit>, String)> {
    let variable = call.callee()?.binding()?;
    let imported = variable.value().filter(|value| value.word().ends_with("Sync"))?;
    let (head, statement) = (twin.split('.').next()?, variable.parent()?);
    let module = js.values(imported.receiver()?);
    let is_the_twin = |it: Node<'a>| {
        it.value()
            .is_some_and(|value| value.word() == head && value.receiver().is_some_and(|from| js.values(from) == module))
    };
    let mut namesakes = call
        .root()
        .subtree()
        .filter(|it| it.word() == head && (it.is_variable() || it.is_function() || matches!(it.kind(), Kind::Name(_))));
    match (namesakes.next(), namesakes.next()) {
        (Some(only), None) if is_the_twin(only) && statement.contains(only) => Some((None, twin.into())),
        // Only a plain `{ nameSync }` is written the same way in an import and in a pattern.
        (None, _) if imported.word() == variable.word() && imported.span() == variable.span() => {
            Some((Some(Edit::before(variable.into(), format!("{head}, "))), twin.into()))
        }
        _ => None,
    }
}
