use std::collections::BTreeSet;

use runorder_model::js::{MomentId, Run, Wait};
use runorder_model::{Grade, Order, duration};
use runorder_project::Project;
use runorder_project::catalogue::js::Does;
use runorder_project::guards::are_same;
use runorder_project::js::{Access, Js, Runtime};
use runorder_syntax::{FunctionRole, Node};
use rustc_hash::FxHashSet;

use crate::{Finding, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "js/misordered-timers",
    severity: Severity::Warning,
    docs: include_str!("misordered_timers.md"),
    replaces: &[],
    check,
};

/// How far above a timer the run that also starts the writer may be.
const MAX_DISTANCE: usize = 2;

/// A name or call, and the moment at which the run passes it.
type Step<'a> = (Node<'a>, MomentId);

fn check<'a>(project: &Project<'a>, findings: &mut Vec<Finding>) {
    let js = project.js();
    let functions: BTreeSet<_> =
        js.timer_calls().into_iter().flat_map(|timer| js.functions_above(timer, MAX_DISTANCE)).collect();
    for function in functions {
        let run = Run::of(js, function);
        let is_late_fill = |&(step, moment): &Step<'a>| {
            moment != MomentId::default() && !step.is_call() && matches!(js.access(step), Access::Fill(_))
        };
        let filled_late: FxHashSet<_> =
            run.steps.iter().copied().filter(is_late_fill).filter_map(|(step, _)| js.state_name(step)).collect();
        for &reader in run.steps.iter().filter(|(_, moment)| run.moment(*moment).timer.is_some()) {
            let writers = match reader.0 {
                call if call.is_call() => file_writers(js, &run, call),
                name if js.state_name(name).is_some_and(|it| filled_late.contains(&it)) => {
                    state_writers(js, &run, function, reader)
                }
                _ => None,
            };
            let late: Option<Vec<_>> = writers
                .unwrap_or_default()
                .into_iter()
                .map(|writer| too_late(&run, function, writer, reader))
                .collect();
            findings.extend(late.into_iter().flatten().next());
        }
    }
}

/// The steps that fill the empty state that `reader` uses untested, if no other code does.
fn state_writers<'a>(
    js: &Js<'a>,
    run: &Run<'_, 'a>,
    function: Node<'a>,
    (name, moment): Step<'a>,
) -> Option<Vec<Step<'a>>> {
    let state = js.state(name).filter(|&state| js.starts_empty(state) && js.access(name) == Access::Use)?;
    let is_test = |step: Node<'a>| js.state_name(step) == state.name() && js.access(step) == Access::Test;
    let is_tested = run.steps.iter().any(|&(step, at)| at == moment && !step.is_call() && is_test(step));
    let fills = js.accesses(state, |access| matches!(access, Access::Fill(_)));
    let is_in_run = |node: Node<'a>| run.steps.iter().any(|&(step, _)| step == node);
    // State that outlives the run may have been filled by an earlier call of the writer.
    let has_other_callers = |fill: Node<'a>| {
        let between = fill.ancestors().filter(|it| it.is_function() && !it.contains(function) && !it.contains(state));
        between.flat_map(|it| js.callers(it)).any(|call| !is_in_run(call))
    };
    let is_only_writer = fills.iter().all(|&fill| is_in_run(fill) && !has_other_callers(fill));
    (is_only_writer && !is_tested).then(|| run.steps.iter().copied().filter(|(step, _)| fills.contains(step)).collect())
}

/// The writes of the file that `reader` reads, each with the moment at which it ends.
fn file_writers<'a>(js: &Js<'a>, run: &Run<'_, 'a>, call: Node<'a>) -> Option<Vec<Step<'a>>> {
    let path = call.argument(0).filter(|_| js.does(call) == Some(Does::ReadFile))?;
    let writes_it = |site: Node<'a>| {
        site.is_call()
            && js.does(site) == Some(Does::WriteFile)
            && site.argument(0).is_some_and(|it| are_same(it, path))
    };
    Some(
        run.moments()
            .filter(|(_, moment)| moment.wait == Wait::Io && writes_it(moment.site))
            .map(|(id, moment)| (moment.site, id))
            .collect(),
    )
}

fn too_late<'a>(run: &Run<'_, 'a>, function: Node<'a>, writer: Step<'a>, reader: Step<'a>) -> Option<Finding> {
    let Order { is_as_given: is_reader_first, grade, reason } = run.order(reader.1, writer.1)?;
    let (to_reader, to_writer) = run.fork(reader.1, writer.1);
    let waits = |path: &[MomentId]| path.iter().map(|&id| run.moment(id).wait).collect::<Vec<_>>();
    let (reader_waits, writer_waits) = (waits(&to_reader), waits(&to_writer));
    let timer = run.moment(reader.1).timer.filter(|timer| to_reader.contains(timer))?;
    if reader_waits.iter().any(|wait| matches!(wait, Wait::Io | Wait::Unknown)) {
        return None;
    }
    let io = to_writer.iter().map(|&id| run.moment(id)).find(|moment| moment.wait == Wait::Io);
    let is_start_up_race = {
        let is_short = |wait: Wait| matches!(wait, Wait::Timeout(Some(ms)) if ms <= 1.0);
        let at_top = function.function_role() == Some(FunctionRole::Module)
            && run.path(reader.1) == to_reader
            && run.runtime == Some(Runtime::Node);
        matches!((&reader_waits[..], &writer_waits[..]), (&[Wait::Immediate], &[other]) | (&[other], &[Wait::Immediate]) if at_top && is_short(other))
    };
    let (reader_due, writer_due) = (run.delay_ms(&to_reader), run.delay_ms(&to_writer));
    let is_surely_early = is_reader_first && grade == Grade::Guaranteed;
    let is_due_first =
        is_reader_first && reader_due.zip(writer_due).is_some_and(|(reader, writer)| writer - reader > 1.0);
    if io.is_none() && !is_start_up_race && !is_surely_early && !is_due_first {
        return None;
    }

    let claim = match grade {
        Grade::Guaranteed => "is always read before it is written".into(),
        Grade::Timed { margin_ms } => {
            format!("is read before it is written, unless something stalls for {}", duration(margin_ms))
        }
        Grade::Race => "is sometimes read before it is written".into(),
    };
    let subject = if reader.0.is_call() { "the file".into() } else { format!("`{}`", reader.0.word()) };
    let due = |waits: &[Wait], ms: Option<f64>| match (waits, ms) {
        ([Wait::Immediate], _) => "in an immediate".into(),
        ([Wait::Tick], _) => "in the next tick".into(),
        (_, Some(ms)) => format!("after {}", duration(ms)),
        _ => "after a delay".into(),
    };
    let written =
        io.map_or_else(|| due(&writer_waits, writer_due), |io| format!("when `{}` has finished", io.site.word()));
    let label = if io.is_some() { "this delay is only a guess at how long the I/O takes" } else { reason };
    let finding = Finding::new(&RULE, run.scheduling_call(timer, reader.0), format!("{subject} {claim}"), label);
    let finding = finding.fact("read", reader.0, due(&reader_waits, reader_due)).fact("written", writer.0, written);
    Some(finding.help("start the reader from the writer's callback, or await the writer"))
}
