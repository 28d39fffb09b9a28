//! Remembers the answers to questions that may depend on each other in circles.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Deeper questions wait their turn, so that the stack stays bounded.
const MAX_DEPTH: usize = 200;
/// Not every question is monotone, so a circle might never settle.
const MAX_ROUNDS: u8 = 8;

/// A question that is asked while it is being answered gets the answer so far, which starts as the default. Whatever
/// read an answer that later changes is worked out again, so the result does not depend on which was asked first.
pub(crate) struct Solver<Q, A> {
    positions: RefCell<FxHashMap<Q, usize>>,
    cells: RefCell<Vec<Answer<Q, A>>>,
    /// The cells before this position are final.
    settled: Cell<usize>,
    stack: RefCell<Vec<usize>>,
    stale: RefCell<Vec<usize>>,
}

struct Answer<Q, A> {
    question: Q,
    value: A,
    readers: Vec<usize>,
    rounds: u8,
    is_stale: bool,
}

impl<Q, A> Default for Solver<Q, A> {
    fn default() -> Self {
        let (positions, cells, stack, stale) = Default::default();
        Self { positions, cells, settled: Cell::new(0), stack, stale }
    }
}

impl<Q: Copy + Eq + Hash, A: Clone + Default + PartialEq> Solver<Q, A> {
    /// `work` must be the same function at every call.
    pub fn get(&self, question: Q, work: &dyn Fn(Q) -> A) -> A {
        let fresh = self.cells.borrow().len();
        let position = *self.positions.borrow_mut().entry(question).or_insert(fresh);
        if position == fresh {
            let cell = Answer { question, value: A::default(), readers: Vec::new(), rounds: 0, is_stale: true };
            self.cells.borrow_mut().push(cell);
            let depth = self.stack.borrow().len();
            if depth < MAX_DEPTH {
                self.answer(position, work)
            } else {
                self.stale.borrow_mut().push(position)
            }
            if depth == 0 {
                self.settle(work);
            }
        }
        let mut cells = self.cells.borrow_mut();
        let cell = &mut cells[position];
        if position >= self.settled.get() && cell.readers.last() != self.stack.borrow().last() {
            cell.readers.extend(self.stack.borrow().last());
        }
        cell.value.clone()
    }

    fn answer(&self, position: usize, work: &dyn Fn(Q) -> A) {
        let question = {
            let cell = &mut self.cells.borrow_mut()[position];
            cell.is_stale = false;
            cell.rounds += 1;
            cell.question
        };
        self.stack.borrow_mut().push(position);
        let value = work(question);
        self.stack.borrow_mut().pop();

        let mut cells = self.cells.borrow_mut();
        if cells[position].value != value {
            cells[position].value = value;
            for reader in std::mem::take(&mut cells[position].readers) {
                if cells[reader].rounds < MAX_ROUNDS && !std::mem::replace(&mut cells[reader].is_stale, true) {
                    self.stale.borrow_mut().push(reader);
                }
            }
        }
    }

    fn settle(&self, work: &dyn Fn(Q) -> A) {
        // In waves, so that a question with many inputs is not worked out again after each of them.
        while !self.stale.borrow().is_empty() {
            self.stale.take().into_iter().for_each(|position| self.answer(position, work));
        }
        let mut cells = self.cells.borrow_mut();
        cells[self.settled.get()..].iter_mut().for_each(|cell| cell.readers = Vec::new());
        self.settled.set(cells.len());
    }
}

/// Remembers answers where a circle means that there is none: asked again meanwhile, a question gets the default.
pub(crate) struct Memo<Q, A> {
    answers: RefCell<FxHashMap<Q, A>>,
    depth: Cell<usize>,
}

impl<Q, A> Default for Memo<Q, A> {
    fn default() -> Self {
        Self { answers: RefCell::default(), depth: Cell::new(0) }
    }
}

impl<Q: Clone + Eq + Hash, A: Clone + Default> Memo<Q, A> {
    pub fn get(&self, question: Q, work: impl FnOnce() -> A) -> A {
        if let Some(answer) = self.answers.borrow().get(&question) {
            return answer.clone();
        }
        if self.depth.get() >= MAX_DEPTH {
            return A::default();
        }
        self.answers.borrow_mut().insert(question.clone(), A::default());
        self.depth.update(|depth| depth + 1);
        let answer = work();
        self.depth.update(|depth| depth - 1);
        self.answers.borrow_mut().insert(question, answer.clone());
        answer
    }
}
