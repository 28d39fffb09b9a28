//! What is known of how long some code takes, and how that adds up over calls and loops.

use super::loops::Turns;
use crate::{Chain, Step};

#[derive(Clone, Default)]
pub struct Work<'a> {
    pub sure_ms: f64,
    /// To the sleep that adds the most.
    pub sure_chain: Chain<'a>,
    /// At most one for each kind of reason.
    pub long: Vec<Long<'a>>,
}

#[derive(Clone)]
pub struct Long<'a> {
    pub why: Why,
    /// From the task to the wait.
    pub chain: Chain<'a>,
}

impl Long<'_> {
    pub(super) fn here(why: Why) -> Self {
        Self { why, chain: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Why {
    RemoteCallPerItem,
    SleepPerItem(f64),
    WholeJob,
    EndlessWait,
    /// A remote call on a client with no read timeout.
    MayHang,
}

#[derive(Clone, Default)]
pub(super) struct Summary<'a> {
    pub work: Work<'a>,
    longest_sleep_ms: f64,
    /// Waits that are long if a loop repeats them.
    pub item_waits: Vec<Long<'a>>,
    /// The same two, in work that is handed to other threads. It counts only if the task then waits for it.
    handed_off: Vec<Long<'a>>,
    pub handed_off_per_item: Vec<Long<'a>>,
    pub waits_for_others: bool,
}

/// How often something runs for each run of the function around it.
#[derive(Clone, Copy)]
pub(super) struct Times {
    surely: f64,
    is_per_item: bool,
}

impl Times {
    pub const ONCE: Self = Self { surely: 1.0, is_per_item: false };

    pub fn repeated(self, turns: Turns) -> Self {
        match turns {
            Turns::Exactly(count) => Self { surely: self.surely * count, ..self },
            Turns::Limited => self.perhaps(),
            Turns::PerItem | Turns::Endless => Self { surely: 0.0, is_per_item: true },
        }
    }

    pub fn perhaps(self) -> Self {
        Self { surely: 0.0, ..self }
    }
}

impl<'a> Summary<'a> {
    pub fn add(&mut self, inner: &Self, step: &Step<'a>, times: Times) {
        let through = |chain: &Chain<'a>| [step].into_iter().chain(chain).cloned().collect::<Chain>();
        let merge = |into: &mut Vec<Long<'a>>, from: &[Long<'a>]| {
            for long in from {
                let is_same_kind = |it: &Long| std::mem::discriminant(&it.why) == std::mem::discriminant(&long.why);
                let is_better =
                    |it: &Long| long.why > it.why || long.why == it.why && long.chain.len() + 1 < it.chain.len();
                if into.iter().filter(|it| is_same_kind(it)).all(is_better) {
                    into.retain(|it| !is_same_kind(it));
                    into.push(Long { why: long.why, chain: through(&long.chain) });
                }
            }
        };
        let slept = inner.work.sure_ms * times.surely;
        self.work.sure_ms += slept;
        if slept > self.longest_sleep_ms {
            (self.longest_sleep_ms, self.work.sure_chain) = (slept, through(&inner.work.sure_chain));
        }
        merge(&mut self.work.long, &inner.work.long);
        merge(if times.is_per_item { &mut self.work.long } else { &mut self.item_waits }, &inner.item_waits);
        merge(&mut self.handed_off_per_item, &inner.handed_off_per_item);
        merge(if times.is_per_item { &mut self.handed_off_per_item } else { &mut self.handed_off }, &inner.handed_off);
        self.waits_for_others |= inner.waits_for_others;
    }

    pub fn long(why: Why) -> Self {
        Self { work: Work { long: vec![Long::here(why)], ..Work::default() }, ..Self::default() }
    }

    /// What is left of this work for the thread that hands it to another.
    pub fn elsewhere(&self) -> Self {
        Self { handed_off: self.item_waits.clone(), ..Self::default() }
    }
}
