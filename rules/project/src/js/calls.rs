//! Who calls what, and where a function is handed on.

use runorder_syntax::{Flags, FunctionRole, Kind, Node};

use super::{Js, Question, Value};
use crate::catalogue::js::{Callback, Runs};
use crate::flow::{Frames, Holder, Links, call_around, holders};
use crate::search::Search;

/// A place that makes a function run.
pub(super) struct Use<'a> {
    /// The call, assignment or JSX attribute.
    pub site: Node<'a>,
    pub frames: Frames<'a>,
    pub how: How,
}

pub(super) enum How {
    Called,
    /// Handed to a library, which the catalogue may know.
    Handed(Option<&'static Callback>),
}

impl<'a> Js<'a> {
    /// The project functions that a call runs.
    pub fn callees(&self, call: Node<'a>) -> Vec<Node<'a>> {
        let callee = if is_indirect(call) { call.receiver() } else { call.callee() };
        let is_super = callee.is_some_and(|callee| callee.kind() == Kind::Super);
        let callee_of = |value| match value {
            Value::Written(function) if function.is_function() => Some(function),
            Value::Written(class) if class.is_class() => self.constructor(class),
            Value::Instance(class) if is_super => self.constructor(class),
            _ => None,
        };
        self.values_of(callee).into_iter().filter_map(callee_of).collect()
    }

    /// A class's own constructor, or the nearest that it inherits.
    fn constructor(&self, class: Node<'a>) -> Option<Node<'a>> {
        let lineage =
            Search::all(class, |&class| self.bases(Value::Written(class)).iter().find_map(|base| base.written()));
        lineage.into_iter().find_map(|class| class.function_with(FunctionRole::Constructor))
    }

    /// The resolved calls of a function. A getter is called by each read of its property.
    pub fn callers(&self, function: Node<'a>) -> Vec<Node<'a>> {
        self.ask_nodes(Question::Callers(function))
    }

    pub(super) fn find_callers(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let uses = self.uses(function, &Frames::default()).into_iter();
        uses.filter(|one| matches!(one.how, How::Called)).map(|one| one.site).collect()
    }

    pub fn argument_for(&self, call: Node<'a>, parameter: Node<'a>) -> Option<Node<'a>> {
        let position = parameter.owner().parameters().position(|other| other == parameter)?;
        positional_arguments(call).nth(position).filter(|_| !parameter.flags().contains(Flags::REST))
    }

    pub(super) fn uses(&self, function: Node<'a>, frames: &Frames<'a>) -> Vec<Use<'a>> {
        let called_at = |sites: Vec<Node<'a>>| {
            sites.into_iter().map(|site| Use { site, frames: frames.around(site), how: How::Called }).collect()
        };
        if let Some(call) = frames.call_of(function) {
            return called_at(vec![call]);
        }
        match function.function_role() {
            Some(FunctionRole::Module | FunctionRole::Setter) => Vec::new(),
            Some(FunctionRole::Initializer) if function.is_static() => {
                called_at(function.parent().into_iter().collect())
            }
            Some(FunctionRole::Constructor | FunctionRole::Initializer) => {
                called_at(function.parent().map(|class| self.constructions(class)).unwrap_or_default())
            }
            Some(FunctionRole::Getter) => {
                called_at(self.readers(function.parent().filter(|parent| !parent.is_class()).unwrap_or(function)))
            }
            _ => holders(self, function, frames).into_iter().filter_map(|holder| self.use_at(holder)).collect(),
        }
    }

    /// Each `new` of a class or of a subclass with no constructor, and each `super()` in the others.
    fn constructions(&self, class: Node<'a>) -> Vec<Node<'a>> {
        let mut sites = Vec::new();
        Search::all(class, |&class| {
            let mut inheritors = Vec::new();
            for Holder { node, .. } in holders(self, class, &Frames::default()).into_iter().filter(|h| h.wrapping == 0)
            {
                sites.extend(node.called());
                let subclass =
                    node.parent().filter(|parent| parent.is_type()).and_then(Node::parent).filter(|p| p.is_class());
                match subclass.map(|subclass| (subclass, subclass.function_with(FunctionRole::Constructor))) {
                    Some((_, Some(own))) => {
                        sites.extend(own.own_code().filter(|n| n.kind() == Kind::Super).filter_map(Node::called))
                    }
                    Some((subclass, None)) => inheritors.push(subclass),
                    None => {}
                }
            }
            inheritors
        });
        sites
    }

    fn use_at(&self, holder: Holder<'a>) -> Option<Use<'a>> {
        let node = holder.node;
        let (site, how) = if let Some((call, argument)) = call_around(holder.node) {
            let callback = self.callback(call, holder.key);
            // A function in an object or list counts as handed over only where a library is known to look for it.
            let is_found = holder.wrapping == 0
                || holder.is_inline
                || callback
                    .is_some_and(|callback| callback.key.is_some() || holder.key.is_none() && callback.runs.is_entry());
            let is_followed = self.hands_back(call, argument) || !self.parameters_for(call, argument).is_empty();
            let is_registered = callback.is_some_and(|callback| callback.runs.is_entry());
            (is_found && (is_registered || !is_followed)).then_some((call, How::Handed(callback)))?
        } else if holder.wrapping > 0 {
            return None;
        } else if let Some(call) = node.called().or(node.chained_call().filter(|&call| is_indirect(call))) {
            (call, How::Called)
        } else {
            let parent = node.parent()?;
            let is_attribute = matches!(parent.kind(), Kind::Named(_)) && parent.parent()?.kind() == Kind::Element;
            match parent.kind() {
                Kind::Element if node.is_first_child() => (node, How::Called),
                Kind::Element => (parent, How::Handed(None)),
                Kind::Named(_) if is_attribute => (parent, How::Handed(self.property_callback(parent))),
                Kind::Assign(None) => (parent.child(0)?, How::Handed(Some(self.property_callback(parent.child(0)?)?))),
                _ => return None,
            }
        };
        Some(Use { site, frames: holder.frames, how })
    }
}

impl<'a> Links<'a> for Js<'a> {
    fn readers(&self, place: Node<'a>) -> Vec<Node<'a>> {
        self.find_readers(place)
    }

    fn results_at(&self, function: Node<'a>) -> Vec<Node<'a>> {
        self.callers(function)
    }

    fn parameters_for(&self, call: Node<'a>, argument: Node<'a>) -> Vec<Node<'a>> {
        let Some(position) = positional_arguments(call).position(|other| other == argument) else { return Vec::new() };
        let with_bodies = self.callees(call).into_iter().filter(|callee| callee.body().is_some());
        let parameters = with_bodies.filter_map(|callee| callee.parameters().nth(position));
        parameters.filter(|parameter| !parameter.flags().contains(Flags::REST)).collect()
    }

    fn hands_back(&self, call: Node<'a>, operand: Node<'a>) -> bool {
        if call.receiver() == Some(operand) {
            return call.word() == "bind";
        }
        if call.argument(0) == Some(operand) && self.returns_its_argument(call) {
            return true;
        }
        // In `app.get(path, wrap(handler))`, whatever `wrap` is, the handler serves the route.
        let outer = call.parent().filter(|outer| outer.is_call() && !call.is_first_child());
        let is_registered = outer.and_then(|outer| self.callback(outer, None)).is_some_and(|c| c.runs == Runs::Request);
        is_registered && operand.kind() != Kind::Object && self.parameters_for(call, operand).is_empty()
    }
}

/// `f.call(…)` or `f.apply(…)`.
fn is_indirect(call: Node) -> bool {
    matches!(call.word(), "call" | "apply") && call.receiver().is_some()
}

/// The arguments whose position is known.
fn positional_arguments(call: Node) -> impl Iterator<Item = Node> {
    let skipped = match call.word() {
        _ if !call.is_call() => usize::MAX,
        "apply" if is_indirect(call) => usize::MAX,
        _ => usize::from(is_indirect(call)),
    };
    call.arguments().skip(skipped).take_while(|argument| argument.kind() != Kind::Spread)
}

/// Whether a call that has no argument at a parameter's position surely gives it none.
pub(super) fn is_left_out(call: Node, parameter: Node) -> bool {
    call.is_call()
        && positional_arguments(call).count() == call.arguments().count()
        && !parameter.flags().contains(Flags::REST)
}
