use std::collections::BTreeSet;

use runorder_model::js::{MomentId, Run, Wait};
use runorder_model::{Grade, Order, duration};
use runorder_project::Project;
use runorder_project::catalogue::js::Does;
use runorder_project::guards::are_same;
use runorder_project::js::{Access, Js, Runtime};
use runorder_syntax::{FunctionRole, Node};
use rustc_hash::{FxHashMap, FxHashSet};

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
/// State that is filled in more places than this has no one writer.
const MAX_WRITERS: usize = 8;

/// A name or call, and the moment at which the run passes it.
type Step<'a> = (Node<'a>, MomentId);

fn check<'a>(project: &Project<'a>, findings: &mut Vec<Finding>) {
    let js = project.js();
    let functions: BTreeSet<_> =
        js.timer_calls().into_iter().flat_map(|timer| js.functions_above(timer, MAX_DISTANCE)).collect();
    for function in functions {
        let run = Run::of(js, function);
        // Names are compared first, because resolving every member that a run reads is costly.
        let deferred = run.steps.iter().filter(|(step, moment)| *moment != MomentId::default() && !step.is_call());
        let fills = deferred.filter(|(step, _)| matches!(js.write(*step), Some(Access::Fill(_))));
        let filled_late: FxHashSet<_> = fills.filter_map(|(step, _)| js.state_name(*step)).collect();
        let mut writers_by_state = FxHashMap::default();
        for &reader in run.steps.iter().filter(|(_, moment)| run.moment(*moment).timer.is_some()) {
            let writers = if reader.0.is_call() {
                file_writers(js, &run, reader.0)
            } else {
                let may_be_late = js.state_name(reader.0).is_some_and(|name| filled_late.contains(&name));
                let state = may_be_late.then(|| js.state(reader.0)).flatten();
                let writers = state.and_then(|state| {
                    writers_by_state.entry(state).or_insert_with(|| only_writers(js, &run, function, state)).clone()
                });
                writers.filter(|_| !copes(js, &run, reader))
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

/// Whether the reader is no plain use of the state, or its moment tests that state.
fn copes<'a>(js: &Js<'a>, run: &Run<'_, 'a>, (name, moment): Step<'a>) -> bool {
    let is_test = |step: Node<'a>| {
        !step.is_call() && js.state_name(step) == js.state_name(name) && js.access(step) == Access::Test
    };
    js.access(name) != Access::Use || run.steps.iter().any(|&(step, at)| at == moment && is_test(step))
}

/// The steps that fill some empty state, if no other code does.
fn only_writers<'a>(js: &Js<'a>, run: &Run<'_, 'a>, function: Node<'a>, state: Node<'a>) -> Option<Vec<Step<'a>>> {
    let fills = js.starts_empty(state).then(|| js.writes(state, |access| matches!(access, Access::Fill(_))))?;
    let is_in_run = |node: Node<'a>| run.steps.iter().any(|&(step, _)| step == node);
    // State that outlives the run may have been filled by an earlier call of the writer.
    let has_other_callers = |fill: Node<'a>| {
        let between = fill.ancestors().filter(|it| it.is_function() && !it.contains(function) && !it.contains(state));
        between.flat_map(|it| js.callers(it)).any(|call| !is_in_run(call))
    };
    let is_only_writer =
        fills.len() <= MAX_WRITERS && fills.iter().all(|&fill| is_in_run(fill) && !has_other_callers(fill));
    is_only_writer.then(|| run.steps.iter().copied().filter(|(step, _)| fills.contains(step)).collect())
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

    let (reader_waits, writer_waits) = (run.waits(&to_reader), run.waits(&to_writer));
    let timer = run.moment(reader.1).timer.filter(|timer| to_reader.contains(timer))?;
    if reader_waits.iter().any(|wait| wait.may_be_io() || wait.is_unknown()) {
        return None;
    }
    let io = to_writer.iter().map(|&id| run.moment(id)).find(|moment| moment.wait.may_be_io());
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
