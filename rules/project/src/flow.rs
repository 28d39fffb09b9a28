//! Follows a value forwards, through variables, properties, parameters and results, to the places that use it.
//!
//! This is how a callback keeps its context through any wrapper, in any of the languages.

use runorder_syntax::{Kind, Name, Node, Op};

use crate::search::Search;

const MAX_FRAMES: usize = 8;
/// Helpers that each pass a value to several others multiply the ways that it can take.
const MAX_HOLDERS_INSIDE_CALLS: usize = 2000;
const MAX_WRAPPING: u8 = 8;

/// Calls that a search has come through. They tie a parameter to one caller's argument, so that the callers of a shared
/// helper are not mixed up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frames<'a>(Vec<Frame<'a>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Frame<'a> {
    function: Node<'a>,
    call: Node<'a>,
}

impl<'a> Frames<'a> {
    pub fn call_of(&self, function: Node<'a>) -> Option<Node<'a>> {
        self.0.iter().rfind(|frame| frame.function == function).map(|frame| frame.call)
    }

    pub fn entering(&self, function: Node<'a>, call: Node<'a>) -> Self {
        // A recursive call keeps the frame of the outermost one, which is where its arguments come from.
        if self.call_of(function).is_some() {
            return self.clone();
        }
        Self([&self.0[..], &[Frame { function, call }]].concat())
    }

    /// Whether a search should go no deeper. Forgetting a frame instead would mix up that function's callers.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_FRAMES
    }

    /// Only the frames that still say something about the code at `node`.
    pub fn around(&self, mut node: Node<'a>) -> Self {
        let mut live = Vec::new();
        for &frame in self.0.iter().rev() {
            if frame.function.contains(node) {
                live.push(frame);
                node = frame.call;
            }
        }
        live.reverse();
        Self(live)
    }

    /// From the outermost.
    pub fn calls(&self) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().map(|frame| frame.call)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What a language's resolver must tell.
pub(crate) trait Links<'a> {
    /// The expressions that read a variable, function, property or assignment target.
    fn readers(&self, place: Node<'a>) -> Vec<Node<'a>>;
    /// The expressions whose value is this function's result.
    fn results_at(&self, function: Node<'a>) -> Vec<Node<'a>>;
    /// The parameters of project functions that receive this argument.
    fn parameters_for(&self, call: Node<'a>, argument: Node<'a>) -> Vec<Node<'a>>;
    /// Whether the result of a library call stands for this argument or receiver.
    fn hands_back(&self, call: Node<'a>, operand: Node<'a>) -> bool;
}

/// An expression that holds the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Holder<'a> {
    pub node: Node<'a>,
    pub frames: Frames<'a>,
    /// How many lists and objects lie around the value.
    pub wrapping: u8,
    /// The property that holds the value, if an object lies directly around it.
    pub key: Option<Name>,
    /// Whether the wrapping is written in place here, and not read from a variable.
    pub is_inline: bool,
}

impl<'a> Holder<'a> {
    fn at(&self, node: Node<'a>) -> Self {
        Self { node, frames: self.frames.around(node), ..*self }
    }

    fn read_at(&self, node: Node<'a>) -> Self {
        Self { is_inline: false, ..self.at(node) }
    }

    fn wrapped_in(&self, node: Node<'a>, key: Option<Name>) -> Option<Self> {
        let (key, is_inline) = if self.wrapping == 0 { (key, true) } else { (self.key, self.is_inline) };
        (self.wrapping < MAX_WRAPPING).then(|| Self { wrapping: self.wrapping + 1, key, is_inline, ..self.at(node) })
    }

    fn unwrapped_at(&self, node: Node<'a>) -> Option<Self> {
        let wrapping = self.wrapping.checked_sub(1)?;
        Some(Self { wrapping, key: self.key.filter(|_| wrapping > 0), ..self.read_at(node) })
    }
}

/// Every expression that the value of `start` may come to, nearest first.
pub(crate) fn holders<'a>(links: &impl Links<'a>, start: Node<'a>, frames: &Frames<'a>) -> Vec<Holder<'a>> {
    let start = Holder { node: start, frames: frames.around(start), wrapping: 0, key: None, is_inline: true };
    let mut inside_calls = 0;
    Search::all(start, |holder| {
        inside_calls += usize::from(!holder.frames.is_empty());
        if holder.frames.is_empty() || inside_calls <= MAX_HOLDERS_INSIDE_CALLS {
            onward(links, holder)
        } else {
            Vec::new()
        }
    })
}

fn onward<'a>(links: &impl Links<'a>, holder: &Holder<'a>) -> Vec<Holder<'a>> {
    let node = holder.node;
    let readers = |place| links.readers(place).into_iter().map(|reader| holder.read_at(reader));
    let mut next = Vec::new();
    if (node.is_function() || node.is_class()) && node.name().is_some() {
        next.extend(readers(node));
    }
    if let Some((call, argument)) = call_around(holder.node) {
        for parameter in links.parameters_for(call, argument).into_iter().filter(|_| !holder.frames.is_full()) {
            let inside = Holder { frames: holder.frames.entering(parameter.owner(), call), ..*holder };
            next.extend(links.readers(parameter).into_iter().map(|reader| inside.read_at(reader)));
        }
        next.extend(links.hands_back(call, argument).then(|| holder.at(call)));
        return next;
    }
    if let Some(call) = node.chained_call() {
        next.extend(links.hands_back(call, node).then(|| holder.at(call)));
    }
    let Some(parent) = node.parent() else { return next };
    let is_first = node.is_first_child();
    match parent.kind() {
        Kind::Variable { .. } if parent.value() == Some(node) => {
            // A helper that boxes its callers' values, as an event bus does, makes boxes that cannot be told apart.
            let is_boxed = parent.is_field() && holder.frames.len() > 1;
            next.extend(readers(parent).filter(|reader| !is_boxed || reader.node.receiver().is_none()));
        }
        Kind::Assign(None | Some(Op::Or | Op::Coalesce)) => {
            next.extend(parent.child(0).filter(|_| !is_first).into_iter().flat_map(readers));
            next.push(holder.at(parent));
        }
        Kind::Return => {
            let function = parent.owner();
            let calls = holder.frames.call_of(function).map_or_else(|| links.results_at(function), |call| vec![call]);
            next.extend(calls.into_iter().map(|call| holder.at(call)));
        }
        Kind::Named(key) if is_first => {
            if let Some(object) = parent.parent().filter(|object| object.kind() == Kind::Object) {
                next.extend(readers(parent).chain(holder.wrapped_in(object, Some(key))));
            }
        }
        Kind::List => next.extend(holder.wrapped_in(parent, None)),
        Kind::Index | Kind::Item | Kind::Spread if is_first => next.extend(holder.unwrapped_at(parent)),
        Kind::Cast | Kind::Await | Kind::Try | Kind::Binary(Op::Or | Op::Coalesce) => next.push(holder.at(parent)),
        Kind::If | Kind::Switch | Kind::Binary(Op::And) if !is_first => next.push(holder.at(parent)),
        Kind::Block | Kind::Case | Kind::Catch if node.is_last_child() => next.push(holder.at(parent)),
        _ => {}
    }
    next
}

/// The call that an expression is an argument of, with the argument as written.
pub(crate) fn call_around(value: Node) -> Option<(Node, Node)> {
    let argument = value.parent().filter(|parent| matches!(parent.kind(), Kind::Named(_))).unwrap_or(value);
    Some((argument.parent().filter(|call| call.is_call() && !argument.is_first_child())?, argument))
}

/// The expressions that may give a compound expression its value: the arms of a branch, the end of a block.
pub(crate) fn alternatives(node: Node) -> Option<Vec<Node>> {
    let children = node.children();
    Some(match node.kind() {
        Kind::Await | Kind::Binary(Op::Or | Op::Coalesce) | Kind::Assign(Some(Op::Or | Op::Coalesce)) => {
            children.collect()
        }
        Kind::If | Kind::Switch | Kind::Binary(Op::And) | Kind::Assign(None) => children.skip(1).collect(),
        Kind::Block | Kind::Case | Kind::Catch => children.last().into_iter().collect(),
        Kind::Try => children.filter(|part| part.kind() != Kind::Finally).collect(),
        _ => return None,
    })
}
