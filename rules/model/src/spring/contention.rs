//! Which tasks keep others from their scheduler's threads.

use std::rc::Rc;

use runorder_project::spring::{Long, Presence, Task, Trigger, Why, Work, World};

use super::pools::Pools;
use super::{Cron, Pool, PoolKind};

const SECOND_MS: f64 = 1e3;
const MINUTE_MS: f64 = 60e3;
/// How long a task of unknown length is taken to last, when it is compared with others.
const LONG_MS: f64 = 5.0 * MINUTE_MS;

/// A task with what the model knows of it.
pub struct Job<'a> {
    pub task: Task<'a>,
    pub scheduler: Pool<'a>,
    /// The rate, the delay, or a cron's shortest gap.
    pub period_ms: Option<f64>,
    /// Empty if the task gives its thread back.
    pub work: Work<'a>,
    cron: Option<Cron>,
}

/// A task that, with enough others, takes every thread that its victims could run on.
pub struct Contention<'a> {
    pub job: Rc<Job<'a>>,
    pub victims: Vec<(Rc<Job<'a>>, Delay<'a>)>,
    /// The other tasks that take threads from the same victims.
    pub accomplices: Vec<Rc<Job<'a>>>,
}

#[derive(Clone)]
pub enum Delay<'a> {
    UpTo(f64),
    OpenEnded(Long<'a>),
}

pub fn contention<'a>(world: &World<'_, 'a>) -> Vec<Contention<'a>> {
    let tasks = world.tasks();
    if tasks.len() < 2 || world.settings.is_incomplete {
        return Vec::new();
    }
    let pools = Pools::new(world);
    let jobs: Vec<_> = tasks.into_iter().filter_map(|task| job(world, &pools, task)).map(Rc::new).collect();
    let mut found: Vec<_> =
        jobs.iter().map(|job| Contention { job: job.clone(), victims: Vec::new(), accomplices: Vec::new() }).collect();
    for victim in &jobs {
        // From 3.4 the virtual scheduler fires the other kinds of task on a thread of their own.
        let is_apart = victim.scheduler.kind == PoolKind::BootVirtualScheduler
            && world.application.is_at_least((3, 4))
            && !victim.has_fixed_delay();
        let holders = jobs.iter().enumerate().filter(|(_, job)| !is_apart && !Rc::ptr_eq(job, victim));
        let holders: Vec<_> =
            holders.filter_map(|(position, job)| Some((position, job, job.holds_up(victim)?))).collect();
        let all_holders: Vec<_> = holders.iter().map(|&(_, job, _)| job).collect();
        for (position, job, delay) in &holders {
            let together = running_with(job, &all_holders);
            if victim.scheduler.threads.is_some_and(|threads| together.len() >= threads as usize) {
                let contention = &mut found[*position];
                contention.victims.push((victim.clone(), delay.clone()));
                let is_new = |other: &&Rc<Job<'a>>| {
                    !Rc::ptr_eq(other, job) && !contention.accomplices.iter().any(|it| Rc::ptr_eq(it, other))
                };
                let new: Vec<_> = together.into_iter().filter(is_new).cloned().collect();
                contention.accomplices.extend(new);
            }
        }
    }
    found.retain(|contention| !contention.victims.is_empty());
    found
}

/// The most holders that can run at once with `job`, itself among them. Cron tasks must share a firing for that.
fn running_with<'j, 'a>(job: &Job<'a>, holders: &[&'j Rc<Job<'a>>]) -> Vec<&'j Rc<Job<'a>>> {
    let has_crons = holders.iter().any(|it| it.cron.is_some());
    let beside: Vec<_> = holders.iter().copied().filter(|it| it.coincides(job)).collect();
    let anchors = beside.iter().filter(|it| it.cron.is_some() || !has_crons);
    let groups = anchors.map(|anchor| beside.iter().copied().filter(|it| it.coincides(anchor)).collect());
    groups.max_by_key(Vec::len).unwrap_or_default()
}

/// `None` if the task's scheduler or its size is unknown.
fn job<'a>(world: &World<'_, 'a>, pools: &Pools<'_, '_, 'a>, task: Task<'a>) -> Option<Job<'a>> {
    let scheduler = pools.scheduler(&task).filter(|pool| pool.threads.is_some_and(|threads| threads > 0))?;
    let (cron, period_ms) = match &task.trigger {
        Trigger::FixedRate(period) | Trigger::FixedDelay(period) => (None, *period),
        Trigger::Cron { expression, .. } => {
            let cron = expression.as_deref().and_then(Cron::parse);
            let period_ms = cron.as_ref().and_then(Cron::shortest_gap_ms);
            (cron, period_ms)
        }
        Trigger::Once => (None, None),
    };
    let mut job = Job { task, scheduler, period_ms, work: Work::default(), cron };
    let comes_back =
        |annotation| pools.executor(annotation).is_some_and(|executor| executor.kind == job.scheduler.kind);
    let is_released = job.task.is_reactive || job.scheduler.kind == PoolKind::BootVirtualScheduler;
    let keeps_thread = match job.task.hand_off {
        Some(annotation) => comes_back(annotation) && job.scheduler.kind != PoolKind::BootVirtualScheduler,
        None => !is_released || job.has_fixed_delay(),
    };
    if keeps_thread {
        job.work = world.work(job.task.method);
    }
    Some(job)
}

impl<'a> Job<'a> {
    fn has_fixed_delay(&self) -> bool {
        matches!(self.task.trigger, Trigger::FixedDelay(_))
    }

    /// How long after a firing of this cron task the other one can be due. Other triggers drift, so they can meet at once.
    fn least_lead_ms(&self, other: &Self) -> Option<f64> {
        match (&self.task.trigger, &other.task.trigger) {
            (Trigger::Cron { zone, .. }, Trigger::Cron { zone: other_zone, .. }) => {
                let lead =
                    self.cron.as_ref().zip(other.cron.as_ref()).and_then(|(own, others)| own.least_lead_ms(others));
                // Whatever the zones, one that fires every few minutes all day is soon due.
                let is_always_near = other.period_ms.is_some_and(|period| period <= LONG_MS);
                lead.filter(|_| zone == other_zone || is_always_near)
                    .or(other.period_ms.filter(|&it| self.cron.is_none() && it <= MINUTE_MS))
            }
            _ => Some(0.0),
        }
    }

    fn coincides(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.least_lead_ms(other) == Some(0.0)
    }

    fn holds_up(&self, victim: &Self) -> Option<Delay<'a>> {
        let is_there_too = victim.task.presence == Presence::Present || victim.task.presence == self.task.presence;
        let has_work = self.work.sure_ms > 0.0 || !self.work.long.is_empty();
        if !has_work || !is_there_too || self.scheduler.kind != victim.scheduler.kind {
            return None;
        }
        let (period, lead, sure) = (victim.period_ms?, self.least_lead_ms(victim)?, self.work.sure_ms);
        let outlasts = |long: &&Long| match long.why {
            Why::RemoteCallPerItem => period < LONG_MS,
            Why::SleepPerItem(sleep) => period <= MINUTE_MS || period < sleep,
            _ => period <= MINUTE_MS,
        };
        let long = self.work.long.iter().find(outlasts).filter(|_| lead <= LONG_MS);
        let are_crons = self.cron.is_some() && victim.cron.is_some();
        let is_sure = sure >= SECOND_MS && sure > period && lead < sure || are_crons && sure - lead >= MINUTE_MS;
        match long {
            Some(long) if !is_sure || long.why != Why::MayHang => Some(Delay::OpenEnded(long.clone())),
            _ => is_sure.then_some(Delay::UpTo(sure - lead)),
        }
    }
}
