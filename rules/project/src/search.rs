//! Breadth-first search, which finds the shortest witness first.

use std::cell::RefCell;
use std::hash::Hash;
use std::ops::ControlFlow;

use runorder_syntax::Node;
use rustc_hash::FxHashSet;

/// A path through the code, from where it starts to just before the place that it explains.
pub type Chain<'a> = Vec<Step<'a>>;

#[derive(Clone, Debug)]
pub struct Step<'a> {
    pub at: Node<'a>,
    pub text: String,
}

impl<'a> Step<'a> {
    pub fn new(at: Node<'a>, text: impl Into<String>) -> Self {
        Self { at, text: text.into() }
    }

    /// The step that a call, or a read of a property, makes.
    pub fn call(site: Node<'a>) -> Self {
        match site.word() {
            "" => Self::new(site, "a call"),
            name if site.is_call() => Self::new(site, format!("{name}()")),
            name => Self::new(site, name),
        }
    }
}

/// The states found so far, as seen from the one being visited.
pub(crate) struct Search<S> {
    found: Vec<(S, usize)>,
    seen: FxHashSet<S>,
    current: usize,
}

impl<S: Clone + Eq + Hash> Search<S> {
    /// Visits each state once, nearest first, until `visit` breaks.
    pub fn run<T>(start: S, mut visit: impl FnMut(&S, &mut Self) -> ControlFlow<T>) -> Option<T> {
        let mut search = Self { found: Vec::new(), seen: FxHashSet::default(), current: 0 };
        search.add(start);
        while let Some((state, _)) = search.found.get(search.current) {
            if let ControlFlow::Break(result) = visit(&state.clone(), &mut search) {
                return Some(result);
            }
            search.current += 1;
        }
        None
    }

    /// Visits every state, and returns them in that order.
    pub fn all<I: IntoIterator<Item = S>>(start: S, mut next: impl FnMut(&S) -> I) -> Vec<S> {
        let mut all = Vec::new();
        Self::run(start, |state, search| {
            next(state).into_iter().for_each(|next| search.add(next));
            all.push(state.clone());
            ControlFlow::<()>::Continue(())
        });
        all
    }

    pub fn add(&mut self, state: S) {
        if self.seen.insert(state.clone()) {
            self.found.push((state, self.current));
        }
    }

    /// From the state being visited back to the start.
    pub fn trail(&self) -> impl Iterator<Item = &S> {
        std::iter::successors(Some(self.current), |&at| (at > 0).then(|| self.found[at].1)).map(|at| &self.found[at].0)
    }
}

/// States from which a search found nothing, so that the next search need not go through them again.
pub(crate) struct DeadEnds<S>(RefCell<FxHashSet<S>>);

impl<S> Default for DeadEnds<S> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<S: Clone + Eq + Hash> DeadEnds<S> {
    /// Searches until `visit` breaks or the states run out, and returns what it has found.
    pub fn search<T>(
        &self,
        start: S,
        mut visit: impl FnMut(&S, &mut Search<S>, &mut Vec<T>) -> ControlFlow<()>,
    ) -> Vec<T> {
        let (mut found, mut visited) = (Vec::new(), Vec::new());
        Search::run(start, |state, search| {
            if self.0.borrow().contains(state) {
                return ControlFlow::Continue(());
            }
            visited.push(state.clone());
            visit(state, search, &mut found)
        });
        if found.is_empty() {
            self.0.borrow_mut().extend(visited);
        }
        found
    }
}
