//! The event loop's queue rules.

use runorder_project::js::Runtime;

use crate::{Grade, Order};

/// Timers that are due closer together than this fire in either order, even on an idle machine.
const MIN_MARGIN_MS: f64 = 20.0;
const MAX_DELAY_MS: f64 = 2_147_483_647.0;

/// What a piece of code waits for, after the piece that queued it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Microtask,
    /// The reaction to a promise, which takes its turn among the microtasks at no known place.
    Reaction,
    Tick,
    Immediate,
    /// With its delay as written, if that is constant.
    Timeout(Option<f64>),
    Io,
    Unknown,
    /// It may wait for anything, or run straight on.
    Perhaps {
        may_be_io: bool,
    },
}

impl Wait {
    /// Whether it lets the event loop take a turn.
    pub fn is_task(self) -> bool {
        !matches!(self, Self::Microtask | Self::Reaction | Self::Tick)
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown | Self::Perhaps { .. })
    }

    pub fn may_be_io(self) -> bool {
        matches!(self, Self::Io | Self::Perhaps { may_be_io: true })
    }

    /// The least time that it takes, if that is all it waits for.
    pub fn delay_ms(self, runtime: Option<Runtime>) -> Option<f64> {
        match self {
            Self::Microtask | Self::Reaction | Self::Tick | Self::Immediate => Some(0.0),
            Self::Timeout(delay) => {
                let floor = if runtime == Some(Runtime::Browser) { 0.0 } else { 1.0 };
                // Browsers wrap a delay that is too long, and Node resets it.
                delay
                    .filter(|&ms| ms <= MAX_DELAY_MS || runtime == Some(Runtime::Node))
                    .map(|ms| if (floor..=MAX_DELAY_MS).contains(&ms) { ms.trunc() } else { floor })
            }
            Self::Io | Self::Unknown | Self::Perhaps { .. } => None,
        }
    }
}

/// Two chains of waits that start in the same stretch of code, the earlier one first.
pub(super) struct Fork<'w> {
    pub earlier: &'w [Wait],
    pub later: &'w [Wait],
    /// What that stretch itself waited for, unless it is where the run starts.
    pub inside: Option<Wait>,
    pub runtime: Option<Runtime>,
}

/// Whether the end of the earlier chain comes first, if anything can be said.
pub(super) fn order(fork: &Fork) -> Option<Order> {
    let claim = |is_as_given, grade, reason| Some(Order { is_as_given, grade, reason });
    let has_task = |waits: &[Wait]| waits.iter().any(|wait| matches!(wait, Wait::Immediate | Wait::Timeout(_)));
    let is_prompt = |waits: &[Wait]| !waits.iter().any(|wait| wait.is_task());
    let (earlier, later) = (fork.earlier, fork.later);
    if is_prompt(earlier) && has_task(later) || is_prompt(later) && has_task(earlier) {
        return claim(is_prompt(earlier), Grade::Guaranteed, "ticks and microtasks drain before the loop takes a turn");
    }
    if earlier.iter().chain(later).any(|wait| wait.may_be_io()) {
        return claim(true, Grade::Race, "I/O takes as long as it takes");
    }
    // An unknown wait can only make its chain later, so the other one stays first if it was first until then.
    match (known_start(earlier), known_start(later)) {
        ([], _) | (_, []) => return None,
        (start, _) if start != earlier => return order(&Fork { earlier: start, ..*fork }).filter(|it| !it.is_as_given),
        (_, start) if start != later => return order(&Fork { later: start, ..*fork }).filter(|it| it.is_as_given),
        _ => {}
    }
    // The microtasks that follow a task run before the next task.
    let last_task = |waits: &[Wait]| waits.iter().rposition(|wait| wait.is_task()).unwrap_or(0);
    match (&earlier[..=last_task(earlier)], &later[..=last_task(later)]) {
        ([Wait::Tick], [Wait::Tick]) | ([Wait::Microtask], [Wait::Microtask])
            if earlier.len() == 1 && earlier[0] == later[0] =>
        {
            claim(true, Grade::Guaranteed, "the queue is first in, first out")
        }
        _ if is_prompt(earlier) && is_prompt(later) => None,
        ([Wait::Immediate], [Wait::Immediate]) => {
            claim(true, Grade::Guaranteed, "immediates run in the order they were set")
        }
        ([Wait::Immediate], [timeout @ Wait::Timeout(_)]) => immediate_against(*timeout, fork),
        ([timeout @ Wait::Timeout(_)], [Wait::Immediate]) => immediate_against(*timeout, fork).map(Order::reversed),
        (earlier, later) => {
            let due = |waits: &[Wait]| waits.iter().map(|wait| wait.delay_ms(fork.runtime)).sum::<Option<f64>>();
            let (first, second) = (due(earlier)?, due(later)?);
            if let ([Wait::Timeout(Some(a))], [Wait::Timeout(Some(b))]) = (earlier, later)
                && first == second
                && (a == b || fork.runtime.is_some())
            {
                return claim(true, Grade::Guaranteed, "timers of one delay fire in the order they were set");
            }
            // In Node a longer timer can join an older, overdue list and so go first.
            if earlier.len() == 1 && later.len() == 1 && first < second && fork.runtime == Some(Runtime::Browser) {
                return claim(true, Grade::Guaranteed, "a timer waits for those set before it with no longer delay");
            }
            claim(first <= second, timed((first - second).abs()), "the earlier deadline goes first")
        }
    }
}

/// The waits before the first unknown one.
pub(super) fn known_start(waits: &[Wait]) -> &[Wait] {
    waits.split(|wait| wait.is_unknown()).next().unwrap_or_default()
}

fn immediate_against(timeout: Wait, fork: &Fork) -> Option<Order> {
    let (grade, reason) = match fork.inside {
        Some(Wait::Io | Wait::Timeout(_)) => (Grade::Guaranteed, "immediates run before the loop comes back to timers"),
        _ => (timed(timeout.delay_ms(fork.runtime)?), "the timer goes first if it is due when the loop's turn starts"),
    };
    Some(Order { is_as_given: true, grade, reason })
}

fn timed(margin_ms: f64) -> Grade {
    if margin_ms < MIN_MARGIN_MS { Grade::Race } else { Grade::Timed { margin_ms } }
}
