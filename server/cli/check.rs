//! `runorder check`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use runorder_lints::Severity;

use crate::report::{self, Report};
use crate::workspace::{Workspace, project_root};

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Options {
    /// Files or folders to report on. The whole project around each is read
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Hide findings below this level [default: warning, or --fail-on if that is lower]
    #[arg(long, value_enum, value_name = "LEVEL")]
    min_severity: Option<Level>,
    /// Exit with 1 if a finding reaches this level
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Level::Warning)]
    fail_on: Level,
    /// Read and write no cache. This version keeps none anyway
    #[arg(long)]
    no_cache: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Hint,
    Info,
    Warning,
    Error,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        [Self::Hint, Self::Info, Self::Warning, Self::Error][level as usize]
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut projects = BTreeMap::<_, Vec<_>>::new();
    for path in &options.paths {
        let target = dunce::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
        projects.entry(project_root(&target)).or_default().push(target);
    }
    let fail_on = Severity::from(options.fail_on);
    let shown = options.min_severity.map_or(fail_on.min(Severity::Warning), Severity::from);
    let mut report = Report::new(dunce::canonicalize(".").context("cannot read the working directory")?, shown);
    for (root, targets) in projects {
        let bar = progress_bar();
        let mut workspace = Workspace::new(root);
        workspace.refresh(&targets, &|done, total| {
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        });
        bar.set_message("following calls");
        report.add(&workspace, &workspace.check(), &targets);
        bar.finish_and_clear();
        // The process is about to end, which frees the outlines faster.
        std::mem::forget(workspace);
    }
    if report.summary.files == 0 && report.skipped.is_empty() {
        bail!(
            "found no JavaScript, TypeScript, Kotlin or Java source to check; tests on the JVM and ignored files do not count"
        );
    }
    super::print(&match options.format {
        Format::Text => report::text(&report),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
    })?;
    if let Some(rule) = report.crashed.first() {
        bail!("the rule {rule} crashed, so its findings are missing; this is a bug in runorder");
    }
    if report.summary.files == 0 {
        bail!("none of the files could be checked");
    }
    Ok(ExitCode::from(u8::from(report.worst >= Some(fail_on))))
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:15} {bar:30} {pos}/{len} files").expect("the template is valid");
    ProgressBar::hidden().with_style(style).with_message("reading")
}
