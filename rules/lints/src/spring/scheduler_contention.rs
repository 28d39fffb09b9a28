use runorder_model::duration;
use runorder_model::spring::{Contention, Delay, Job, Pool, PoolKind, SIZE_KEY, contention};
use runorder_project::jvm::display_name;
use runorder_project::spring::{Why, World, applications};
use runorder_project::{Location, Project};
use runorder_syntax::Span;

use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = Rule {
    id: "spring/scheduler-contention",
    severity: Severity::Warning,
    docs: include_str!("scheduler_contention.md"),
    replaces: &[],
    check,
};

/// The witness names this many of the tasks that wait, the most frequent first.
const MAX_VICTIMS: usize = 4;

fn check(project: &Project, findings: &mut Vec<Finding>) {
    if !project
        .files
        .iter()
        .any(|(_, file)| file.outline().is_some_and(|it| it.language.is_jvm()) && file.text.contains("Scheduled"))
    {
        return;
    }
    let jvm = project.jvm();
    for application in applications(jvm) {
        let world = application.deployed(jvm);
        let found = contention(&world);
        for one in &found {
            let slow_tasks = found.iter().filter(|other| other.job.scheduler.kind == one.job.scheduler.kind).count();
            findings.push(offer_threads(report(&world, one), &world, &one.job.scheduler, slow_tasks + 1));
        }
    }
}

fn report(world: &World, Contention { job, victims, accomplices }: &Contention) -> Finding {
    let mut victims: Vec<_> = victims.iter().collect();
    victims.sort_by_key(|(victim, _)| victim.period_ms.map(|ms| ms as u64));
    let is_only_a_risk = |delay: &Delay| matches!(delay, Delay::OpenEnded(long) if long.why == Why::MayHang);
    let worst = victims.iter().map(|(_, delay)| delay).find(|delay| !is_only_a_risk(delay));
    let (doing, chain) = match worst.unwrap_or(&victims[0].1) {
        Delay::UpTo(_) => (format!("sleeps for {}", duration(job.work.sure_ms)), &job.work.sure_chain),
        Delay::OpenEnded(long) => (describe(long.why), &long.chain),
    };
    let waiting = match victims.len() {
        1 => name(&victims[0].0),
        count => format!("{} and {} more", name(&victims[0].0), count - 1),
    };
    let (scheduler, threads) = (&job.scheduler, job.scheduler.threads.unwrap_or(1));
    let thread = if threads == 1 {
        "the scheduler's only thread".into()
    } else {
        format!("one of the scheduler's {threads} threads")
    };
    let mut finding = Finding::new(
        &RULE,
        job.task.annotation,
        format!("{} holds up {waiting}", name(job)),
        format!("keeps {thread} while it {doing}"),
    );
    finding =
        finding.severity(if worst.is_some() { Severity::Warning } else { Severity::Hint }).chain("waits in", chain);

    for (victim, delay) in victims.iter().take(MAX_VICTIMS) {
        let late = if let Delay::UpTo(ms) = delay {
            format!("up to {}", duration(*ms))
        } else {
            "for as long as that takes".into()
        };
        let text =
            format!("{}, due every {}, waits {late}", name(victim), duration(victim.period_ms.unwrap_or_default()));
        finding = finding.fact("holds up", victim.task.annotation, text);
    }
    for other in accomplices.iter().take(threads as usize - 1) {
        finding =
            finding.fact("along with", other.task.annotation, format!("{}, which takes another thread", name(other)));
    }
    let decided_at =
        scheduler.decided_at.or(world.enabled_by("EnableScheduling").map(Location::from)).unwrap_or(finding.at);
    let profiles = if world.settings.profiles.is_empty() {
        String::new()
    } else {
        format!(" (profile {})", world.settings.profiles.join(", "))
    };
    let size =
        format!("{threads} thread{}, because {}{profiles}", if threads == 1 { "" } else { "s" }, scheduler.reason);
    Finding { cause: Some(decided_at), ..finding.fact("scheduler", decided_at, size) }
}

fn name(job: &Job) -> String {
    format!("`{}`", display_name(job.task.method))
}

fn describe(why: Why) -> String {
    match why {
        Why::RemoteCallPerItem => "makes a remote call for each item".into(),
        Why::SleepPerItem(ms) => format!("sleeps {} in each turn of a loop", duration(ms)),
        Why::WholeJob => "waits for a whole job to end".into(),
        Why::EndlessWait => "waits with no end".into(),
        Why::MayHang => "waits on a client that has no read timeout".into(),
    }
}

/// Raises the size where it really comes from.
fn offer_threads(finding: Finding, world: &World, scheduler: &Pool, wanted: usize) -> Finding {
    let help = match scheduler.kind {
        PoolKind::BootScheduler => format!("set `{SIZE_KEY}` to {wanted}"),
        PoolKind::Project(_) => format!("give that scheduler {wanted} threads"),
        _ => format!("declare a `ThreadPoolTaskScheduler` bean named `taskScheduler` with {wanted} threads"),
    };
    let files = world.jvm.files;
    let is_number = |at: &Location| files.slice(at.file, at.span).parse::<u32>().is_ok();
    let add_key = || {
        let file = world
            .settings
            .main_file
            .filter(|_| scheduler.kind == PoolKind::BootScheduler && scheduler.size_at.is_none())?;
        let (text, separator) =
            (&files.get(file).text, if files.get(file).path.ends_with(".properties") { "=" } else { ": " });
        // The first line belongs to the first document, unless a marker opens another.
        let is_plain = !text.contains("---") && !text.trim_start().starts_with(['{', '%']);
        let line = format!("{SIZE_KEY}{separator}{wanted}{}", files.get(file).line_end());
        is_plain.then(|| Edit::replace(Location { file, span: Span::default() }, line))
    };
    let edit = scheduler.size_at.filter(is_number).map(|at| Edit::replace(at, wanted.to_string())).or_else(add_key);
    let fix = edit.map(|edit| Fix { title: format!("Give the scheduler {wanted} threads"), edits: vec![edit] });
    finding.help(format!("{help}; tasks that ran in turn may then overlap")).fix(fix)
}
