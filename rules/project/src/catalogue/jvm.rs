//! The shape of `catalogue/jvm.toml`, which explains each field.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Table;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    pub package_roots: Vec<String>,
    pub kotlin_imports: Vec<String>,
    pub java_imports: Vec<String>,
    pub test_switches: Vec<String>,
    pub test_annotations: Vec<String>,
    pub injection: Injection,
    pub builds: Builds,
    /// Each known type, with its direct supertypes.
    pub types: BTreeMap<String, Vec<String>>,
    pub result: Table<Returns>,
    pub lambda: Table<Lambda>,
    pub context: Table<Context>,
    pub entry: Table<EntryPoint>,
    pub annotation: Table<EntryPoint>,
    pub blocking: Table<Blocking>,
    pub blocking_class: Vec<BlockingClass>,
    pub effect: Table<Effect>,
    pub constant: Table<Constant>,
    pub pool: Table<Pool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Injection {
    pub providers: Vec<String>,
    pub not_qualifiers: Vec<String>,
    pub stereotypes: Vec<String>,
    pub applications: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Builds {
    pub webflux: Vec<String>,
    pub mvc: Vec<String>,
    pub ktor_netty: Vec<String>,
    pub ktor_cio: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Returns {
    #[serde(rename = "type")]
    pub class: Option<String>,
    pub of: Option<Operand>,
    #[serde(default)]
    pub is_same: bool,
}

/// A part of a call that a type or value is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    Receiver,
    Element,
    Argument,
    Lambda,
    TypeArgument,
    Scope,
}

#[derive(Debug, Deserialize)]
pub struct Lambda {
    pub runs: Runs,
    pub thread: Option<Threads>,

    pub it: Option<Operand>,
    pub this: Option<Operand>,
    #[serde(default)]
    pub is_coroutine: bool,
    #[serde(default)]
    pub for_each: bool,
    #[serde(default)]
    pub may_not_run: bool,
    #[serde(default)]
    pub cannot_suspend: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    InPlace,
    Switched,
    Spawned,
    Bridged,
    Upstream,
    OnFirstRead,
    OnExecutor,
    OnLooper,
    OnThread,
    Elsewhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Threads {
    Ui,
    Loop,
    Cpu,
    Io,
    Own,
    /// A suspend function that the project never calls.
    Open,
    Unknown,
    /// These two are settled by the build.
    KtorEngine,
    WebServer,
}

#[derive(Debug, Deserialize)]
pub struct Context {
    pub thread: Option<Threads>,
    pub from: Option<Operand>,
    #[serde(default)]
    pub is_immediate: bool,
    #[serde(default)]
    pub is_unconfined: bool,
    pub width: Option<u32>,
    pub width_at: Option<usize>,
}

#[derive(Debug, Deserialize)]
pub struct EntryPoint {
    pub thread: Threads,
}

#[derive(Debug, Deserialize)]
pub struct Blocking {
    pub kind: Blocks,
    pub unless: Option<Unless>,
    pub lasts: Option<Lasts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blocks {
    Wait,
    Net,
    Db,
    Disk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unless {
    Done,
    Unbounded,
    Address,
    Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lasts {
    AsAsked,
    WholeProcess,
    WholeJob,
    UntilFed,
    UntilDone,
    UntilAnswered,
    UntilTimeout,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlockingClass {
    #[serde(default)]
    pub annotations: Vec<String>,
    #[serde(default)]
    pub supertypes: Vec<String>,
    pub kind: Blocks,
    pub lazy_results: Vec<String>,
    pub allowed_by: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Effect {
    pub does: Does,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Does {
    Delay,
    Lock,
    Join,
    CancelAndJoin,
    Collect,
    CollectOnUi,
    CollectInScope,
    FlowOn,
    Hop,
    Close,
    Inject,
    Provide,
    IsOnUi,
    UiLooper,
    OwnLooper,
    Reconfigure,
    ReadSchemaVersion,
}

#[derive(Debug, Deserialize)]
pub struct Constant {
    pub of: Option<Operand>,
    pub factor: f64,
}

#[derive(Debug, Deserialize)]
pub struct Pool {
    pub size: Option<u32>,
    pub size_at: Option<usize>,
    pub size_key: Option<String>,
    #[serde(default)]
    pub setters: Vec<String>,
}
