//! Which scheduler runs a task, and which executor an `@Async` method, by the order in which Spring looks.

use runorder_project::spring::{Bean, Presence, Task, World};
use runorder_project::{Location, only};
use runorder_syntax::{Kind, Node};

pub const SIZE_KEY: &str = "spring.task.scheduling.pool.size";
const TASK_SCHEDULER: &str = "org.springframework.scheduling.TaskScheduler";
const SCHEDULED_EXECUTOR: &str = "java.util.concurrent.ScheduledExecutorService";
const TASK_EXECUTOR: &str = "org.springframework.core.task.TaskExecutor";
const EXECUTOR: &str = "java.util.concurrent.Executor";
const SCHEDULING_CONFIGURER: &str = "org.springframework.scheduling.annotation.SchedulingConfigurer";
const ASYNC_CONFIGURER: &str = "org.springframework.scheduling.annotation.AsyncConfigurer";

#[derive(Clone, Debug)]
pub struct Pool<'a> {
    pub kind: PoolKind<'a>,
    pub threads: Option<u32>,
    /// Why tasks go to this pool and why it has that size, as the end of a sentence about it.
    pub reason: String,
    /// The bean, key or call that decides it.
    pub decided_at: Option<Location>,
    /// The value that gives the size.
    pub size_at: Option<Location>,
}

/// Two pools are one if their kinds are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PoolKind<'a> {
    BootScheduler,
    /// Boot's scheduler under virtual threads. Only `fixedDelay` tasks keep its one thread.
    BootVirtualScheduler,
    BootExecutor,
    /// The thread that Spring starts when it finds no scheduler, or no winner among several.
    Private,
    ThreadPerCall,
    MessageBroker,
    /// By the call that makes it.
    Project(Node<'a>),
}

/// A bean that is a scheduler or an executor.
struct Candidate<'a> {
    names: Vec<String>,
    types: Vec<&'static str>,
    is_primary: bool,
    is_certain: bool,
    pool: Pool<'a>,
}

enum Choice<'c, 'a> {
    One(&'c Candidate<'a>),
    Nothing,
    NoWinner,
    Unknown,
}

pub(super) struct Pools<'w, 'j, 'a> {
    world: &'w World<'j, 'a>,
    /// `None` if it cannot be told which of its own beans Boot adds.
    candidates: Option<Vec<Candidate<'a>>>,
}

impl<'a> Pool<'a> {
    fn new(kind: PoolKind<'a>, threads: Option<u32>, reason: impl Into<String>) -> Self {
        Self { kind, threads, reason: reason.into(), decided_at: None, size_at: None }
    }

    fn decided_at(self, at: impl Into<Location>) -> Self {
        Self { decided_at: Some(at.into()), ..self }
    }
}

impl<'w, 'j, 'a> Pools<'w, 'j, 'a> {
    pub fn new(world: &'w World<'j, 'a>) -> Self {
        let mut pools = Self { world, candidates: None };
        pools.candidates = pools.find_candidates();
        pools
    }

    pub fn scheduler(&self, task: &Task<'a>) -> Option<Pool<'a>> {
        if let Some(given) = self.configured(SCHEDULING_CONFIGURER, scheduler_given_in) {
            return given;
        }
        let candidates = self.candidates.as_ref()?;
        if let Some(name) = &task.scheduler {
            return Some(candidates.iter().find(|it| it.names.contains(name))?.pool.clone());
        }
        let of_type = |wanted| choose(candidates, wanted, "taskScheduler");
        let choice = match of_type(TASK_SCHEDULER) {
            Choice::Nothing => of_type(SCHEDULED_EXECUTOR),
            choice => choice,
        };
        match choice {
            Choice::One(candidate) => Some(candidate.pool.clone()),
            Choice::Nothing => Some(Pool::new(
                PoolKind::Private,
                Some(1),
                "Spring finds no scheduler bean and starts a thread of its own",
            )),
            Choice::NoWinner => Some(Pool::new(
                PoolKind::Private,
                Some(1),
                "none of the scheduler beans is `@Primary` or named `taskScheduler`, so Spring starts a thread of its own",
            )),
            Choice::Unknown => None,
        }
    }

    pub fn executor(&self, annotation: Node<'a>) -> Option<Pool<'a>> {
        let candidates = self.candidates.as_ref()?;
        let named =
            |name: &str| candidates.iter().find(|it| it.names.iter().any(|own| own == name)).map(|it| it.pool.clone());
        if let Some(qualifier) = self.world.attribute(annotation, "value") {
            return named(&qualifier?);
        }
        if let Some(given) = self.configured(ASYNC_CONFIGURER, executor_given_in) {
            return given;
        }
        // From 3.5 Boot hands its own executor over as a configurer.
        if let Some(boot) = named("applicationTaskExecutor")
            .filter(|it| it.kind == PoolKind::BootExecutor && self.world.application.is_at_least((3, 5)))
        {
            return Some(boot);
        }
        match choose(candidates, TASK_EXECUTOR, "taskExecutor") {
            Choice::One(candidate) => Some(candidate.pool.clone()),
            Choice::Unknown => None,
            Choice::Nothing | Choice::NoWinner => {
                named("taskExecutor").or(Some(Pool::new(PoolKind::ThreadPerCall, None, "Spring finds no one executor")))
            }
        }
    }

    /// The pool that a configurer bean supplies. The inner `None` is one that cannot be told.
    fn configured(&self, interface: &str, given_in: fn(Node<'a>) -> Option<Node<'a>>) -> Option<Option<Pool<'a>>> {
        let configurers = self.world.beans.iter().filter(|bean| bean.is_a(interface));
        let (bean, value) =
            configurers.into_iter().find_map(|bean| Some((bean, given_in(bean.class.unwrap_or(bean.declaration))?)))?;
        let pool = self.project_pool(value, &format!("`{}` supplies it", bean.declaration.word())).decided_at(value);
        Some((bean.presence == Presence::Present).then_some(pool))
    }

    fn project_pool(&self, value: Node<'a>, source: &str) -> Pool<'a> {
        let size = self.world.pool_size(value);
        let reason = if size.set_at.is_some() { source.to_string() } else { format!("{source} and sets no size") };
        Pool { size_at: size.set_at, ..Pool::new(PoolKind::Project(size.made_at), size.threads, reason) }
    }

    fn find_candidates(&self) -> Option<Vec<Candidate<'a>>> {
        let world = self.world;
        let mut candidates: Vec<_> = world.beans.iter().filter_map(|bean| self.project_candidate(bean)).collect();
        let library = |names: &[&str], types: &[&'static str], pool| Candidate {
            names: names.iter().map(|it| it.to_string()).collect(),
            types: types.to_vec(),
            is_primary: false,
            is_certain: true,
            pool,
        };
        let broker = world.enabled_by("EnableWebSocketMessageBroker");
        if let Some(annotation) = broker {
            let pool = || {
                Pool::new(PoolKind::MessageBroker, None, "the message broker's has a thread for each processor")
                    .decided_at(annotation)
            };
            candidates.push(library(&["messageBrokerTaskScheduler"], &[TASK_SCHEDULER, TASK_EXECUTOR], pool()));
            candidates.push(library(&["clientInboundChannelExecutor"], &[TASK_EXECUTOR], pool()));
        }
        if !world.application.is_boot || broker.is_some() {
            return Some(candidates);
        }
        // Boot backs off for a bean of one of these declared types.
        let adds_own = |types: &[&str]| {
            let rivals: Vec<_> =
                world.beans.iter().filter(|bean| types.iter().any(|it| bean.is_declared_as(it))).collect();
            if rivals.iter().any(|bean| bean.presence == Presence::Present) {
                Some(false)
            } else {
                rivals.is_empty().then_some(true)
            }
        };
        let is_recent = |version| world.application.is_at_least(version);
        let rivals = [TASK_SCHEDULER, SCHEDULED_EXECUTOR, SCHEDULING_CONFIGURER];
        // On 2.7, `@EnableWebSocket` declares a scheduler bean that is null.
        if adds_own(&rivals[..if is_recent((3, 2)) { 2 } else { 3 }])?
            && (is_recent((3, 0)) || world.enabled_by("EnableWebSocket").is_none())
        {
            candidates.push(library(&["taskScheduler"], &[TASK_SCHEDULER, TASK_EXECUTOR], self.boot_scheduler()?));
        }
        let is_forced = is_recent((3, 5))
            && world
                .settings
                .get("spring.task.execution.mode")
                .and_then(|it| it.value)
                .is_some_and(|it| it.eq_ignore_ascii_case("force"));
        let adds_executor = if is_forced { Some(true) } else { adds_own(&[EXECUTOR]) };
        if adds_executor != Some(false) {
            let names = &["applicationTaskExecutor", "taskExecutor"][..if is_recent((3, 5)) { 1 } else { 2 }];
            let boot =
                library(names, &[TASK_EXECUTOR], Pool::new(PoolKind::BootExecutor, None, "it is Boot's default"));
            candidates.push(Candidate { is_certain: adds_executor.is_some(), ..boot });
        }
        Some(candidates)
    }

    fn project_candidate(&self, bean: &Bean<'a>) -> Option<Candidate<'a>> {
        let types: Vec<_> = [TASK_SCHEDULER, SCHEDULED_EXECUTOR, TASK_EXECUTOR, EXECUTOR]
            .into_iter()
            .filter(|it| bean.is_a(it))
            .collect();
        (!types.is_empty()).then(|| Candidate {
            names: bean.names.clone(),
            types,
            is_primary: bean.is_primary,
            is_certain: bean.presence == Presence::Present,
            pool: self
                .project_pool(
                    bean.made_by.unwrap_or(bean.declaration),
                    &format!("the bean `{}` supplies it", bean.names[0]),
                )
                .decided_at(bean.declaration),
        })
    }

    fn boot_scheduler(&self) -> Option<Pool<'a>> {
        let settings = &self.world.settings;
        if self.world.has_virtual_threads()? {
            let pool = Pool::new(
                PoolKind::BootVirtualScheduler,
                Some(1),
                "under virtual threads all `fixedDelay` tasks share one",
            );
            return Some(pool.decided_at(settings.get("spring.threads.virtual.enabled")?.key_at));
        }
        let is_customized = self
            .world
            .beans
            .iter()
            .any(|bean| bean.declared_types.iter().any(|it| it.ends_with("TaskSchedulerCustomizer")));
        Some(match settings.get(SIZE_KEY) {
            _ if is_customized => Pool::new(PoolKind::BootScheduler, None, "a customizer may set its size"),
            Some(size) => {
                let threads = size.value.and_then(|value| value.trim().parse().ok());
                Pool {
                    size_at: Some(size.value_at),
                    ..Pool::new(PoolKind::BootScheduler, threads, format!("`{SIZE_KEY}` says so"))
                        .decided_at(size.key_at)
                }
            }
            None => Pool::new(
                PoolKind::BootScheduler,
                Some(1),
                format!("that is Boot's default and `{SIZE_KEY}` is not set"),
            ),
        })
    }
}

/// The only bean of a type, else the `@Primary` one, else the one with the default name.
fn choose<'c, 'a>(candidates: &'c [Candidate<'a>], wanted: &str, default_name: &str) -> Choice<'c, 'a> {
    let of_type = || candidates.iter().filter(|it| it.types.contains(&wanted));
    let winner = only(of_type())
        .or_else(|| only(of_type().filter(|it| it.is_primary)))
        .or_else(|| only(of_type().filter(|it| it.names.iter().any(|name| name == default_name))));
    match winner {
        Some(winner) if winner.is_certain => Choice::One(winner),
        _ if of_type().any(|it| !it.is_certain) => Choice::Unknown,
        _ if of_type().next().is_none() => Choice::Nothing,
        _ => Choice::NoWinner,
    }
}

fn scheduler_given_in(configurer: Node) -> Option<Node> {
    configurer.subtree().filter(|name| name.receiver().is_some() && !name.is_call()).find_map(|name| {
        match name.word() {
            "setScheduler" | "setTaskScheduler" => name.called()?.argument(0),
            "scheduler" => {
                name.assignment().filter(|_| name.receiver().is_some_and(|it| it.binding().is_some()))?.child(1)
            }
            _ => None,
        }
    })
}

fn executor_given_in(configurer: Node) -> Option<Node> {
    let getter = configurer.subtree().find(|it| it.is_function() && it.word() == "getAsyncExecutor")?;
    getter.results().filter(|result| result.kind() != Kind::Null).last()
}
