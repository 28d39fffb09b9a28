//! The shape of `catalogue/javascript.toml`, which explains each field.

use serde::Deserialize;

use super::Table;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    pub files: FileKinds,
    pub switches: Switches,
    pub handlers: Handlers,
    pub blocking: Table<Blocking>,
    pub callback: Table<Callback>,
    pub effect: Table<Effect>,
    pub export: Table<Export>,
    pub method: Table<Handler>,
    pub decorator: Table<Handler>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileKinds {
    pub tests: Vec<String>,
    pub scripts: Vec<String>,
    pub workers: Vec<String>,
    pub prerendered: Vec<String>,
    pub prerendering_exports: Vec<String>,
    pub prerendering_packages: Vec<String>,
    pub node_modules: Vec<String>,
    pub node_globals: Vec<String>,
    pub browser_globals: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switches {
    pub modes: Vec<String>,
    pub off: Vec<String>,
    pub on: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handlers {
    pub parameters: Vec<[String; 2]>,
    pub types: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Blocking {
    pub waits_for: String,
    pub instead: String,
    pub twin: Option<Twin>,
    #[serde(default)]
    pub unless_callback: bool,
    pub if_false_at: Option<usize>,
    pub if_false_option: Option<String>,
}

/// Where the promise form of `nameSync` is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Twin {
    Beside,
    UnderPromises,
}

#[derive(Debug, Deserialize)]
pub struct Callback {
    pub runs: Runs,
    #[serde(default)]
    pub first: Vec<String>,
    pub key: Option<String>,
    #[serde(default)]
    pub is_io: bool,
    pub on_failure_at: Option<usize>,
}

/// When a library calls a function that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    Request,
    Event,
    Repeatedly,
    Now,
    Executor,
    Microtask,
    Settled,
    Tick,
    Immediate,
    Timeout,
    Frame,
    Later,
    WhenResultIsCalled,
    Once,
    Outside,
}

impl Runs {
    pub fn is_entry(self) -> bool {
        matches!(self, Self::Request | Self::Event | Self::Repeatedly)
    }

    pub fn is_deferred(self) -> bool {
        !matches!(self, Self::Now | Self::Executor | Self::WhenResultIsCalled | Self::Once | Self::Outside)
    }
}

#[derive(Debug, Deserialize)]
pub struct Effect {
    pub does: Does,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Does {
    ReadClock,
    PollFile,
    Compute,
    Log,
    Sleep,
    Io,
    ReadFile,
    WriteFile,
    Promisify,
    Merge,
    ReturnArgument,
    Fill,
    Empty,
    Cancel,
    Resolve,
    StartWorker,
}

/// An entry point by convention: `on` holds paths, and `names` the exports of those files.
#[derive(Debug, Deserialize)]
pub struct Export {
    pub unless_static: bool,
}

#[derive(Debug, Deserialize)]
pub struct Handler {
    pub runs: Runs,
}
