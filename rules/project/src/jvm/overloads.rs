//! Chooses among declarations of one name, and pairs arguments with parameters.

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Node};

use super::{Jvm, Of, Type, is_kotlin};
use crate::only;

/// Library types that every value is, or that nothing else is.
const TOP_TYPES: [&str; 2] = ["Any", "java.lang.Object"];
const FINAL_TYPES: [&str; 9] =
    ["java.lang.String", "Int", "Long", "Boolean", "Double", "int", "long", "boolean", "double"];

impl<'a> Jvm<'a> {
    /// The candidates, nearest first, that fit the way `name` is used. `extended` is the receiver of an extension.
    pub(super) fn best(
        &self,
        mut candidates: Vec<Node<'a>>,
        name: Node<'a>,
        extended: Option<&Type<'a>>,
    ) -> Vec<Node<'a>> {
        let Some(call) = name.called() else { return Vec::from_iter(best_uncalled(candidates, name)) };
        candidates.retain(|&it| !it.is_function() || accepts(it, call));
        if candidates.iter().any(|it| it.is_function()) {
            // A Kotlin function may share the name of the class that it makes.
            let constructs =
                |it: Node<'a>| it.class_role() == Some(ClassRole::Class) && !self.constructors(it, call).is_empty();
            candidates.retain(|&it| it.is_function() || is_kotlin(call) && constructs(it));
        } else if !is_kotlin(call) {
            candidates.retain(|it| it.is_field());
        }
        self.keep_best_scored(&mut candidates, call, extended);
        // What is left of one signature is overridden or shadowed by the first, unless that is an `expect`.
        let is_expected = |it: Node| it.flags().contains(Flags::ABSTRACT) && it.declaring_class().is_none();
        let mut kept: Vec<Node> = Vec::new();
        for candidate in candidates {
            if !kept.iter().any(|&first| self.has_same_signature(first, candidate) && !is_expected(first)) {
                kept.push(candidate);
            }
        }
        kept
    }

    fn keep_best_scored(&self, candidates: &mut Vec<Node<'a>>, call: Node<'a>, extended: Option<&Type<'a>>) {
        if candidates.len() > 1 {
            let scored: Vec<_> = candidates.iter().map(|&it| (self.score(it, call, extended), it)).collect();
            let top = scored.iter().map(|&(score, _)| score).max();
            *candidates = scored.into_iter().filter(|&(score, _)| Some(score) == top).map(|(_, it)| it).collect();
        }
    }

    /// The constructors of a class that a call may mean. The initialiser stands for the primary or default one.
    pub(super) fn constructors(&self, class: Node<'a>, call: Node<'a>) -> Vec<Node<'a>> {
        let written = class.children().filter(|it| it.function_role() == Some(FunctionRole::Constructor));
        let has_written = written.clone().next().is_some();
        let primary = class.function_with(FunctionRole::Initializer);
        // Lombok writes constructors that the source does not show.
        let is_default = |it: &Node| it.flags().contains(Flags::IMPLICIT) && !has_written;
        let fits = |it: &Node<'a>| {
            is_default(it) || !it.flags().contains(Flags::IMPLICIT) && (!call.is_call() || accepts(*it, call))
        };
        let mut found: Vec<_> = primary
            .into_iter()
            .chain(written)
            .filter(fits)
            .filter(|&it| !it.contains(call) || !is_delegation(call))
            .collect();
        self.keep_best_scored(&mut found, call, None);
        found
    }

    /// Of overloads that cannot be told apart, the one that all the others hand on to. `actual`s all count.
    pub(super) fn surely_run(&self, mut overloads: Vec<Node<'a>>) -> Vec<Node<'a>> {
        if overloads.windows(2).all(|pair| self.has_same_signature(pair[0], pair[1])) {
            return overloads;
        }
        overloads.retain(|&it| {
            !it.subtree().any(|call| call.is_call() && (call.name() == it.name() || is_delegation(call)))
        });
        Vec::from_iter(only(overloads))
    }

    fn score(&self, function: Node<'a>, call: Node<'a>, extended: Option<&Type<'a>>) -> i32 {
        let points = |given: Option<&Type<'a>>, wanted: Option<Type<'a>>| match self.fits(given, wanted.as_ref()) {
            Some(true) => 2 + i32::from(given.map(|it| it.of) == wanted.map(|it| it.of)),
            Some(false) => -20,
            None => 0,
        };
        let receiver = points(extended, function.receiver_type().and_then(|it| self.type_of(it)));
        let arguments = pairs(function, call).into_iter().map(|(argument, parameter)| {
            let argument = argument.unnamed();
            // A lambda's own type depends on the choice that is being made.
            let given =
                if argument.is_function() { Some(Type::new(Of::Function(argument))) } else { self.type_of(argument) };
            points(given.as_ref(), self.type_of(parameter))
        });
        let uses_defaults = function.parameters().count() != call.arguments().count();
        receiver + arguments.sum::<i32>() - i32::from(uses_defaults)
    }

    /// Whether a value of one type can be given for another, if that can be told.
    pub(super) fn fits(&self, given: Option<&Type<'a>>, wanted: Option<&Type<'a>>) -> Option<bool> {
        let (given, wanted) = (given?.of, wanted?.of);
        let is_in = |names: &[&str], of| matches!(of, Of::Library(name) if names.contains(&name.as_str()));
        match (given, wanted) {
            _ if self.is_subtype(given, wanted) => Some(true),
            (Of::Function(_), Of::Function(_)) => Some(true),
            (Of::Parameter(_), _) | (_, Of::Parameter(_)) => None,
            _ if is_in(&TOP_TYPES, wanted) => None,
            _ if is_in(&FINAL_TYPES, wanted) => {
                (!is_in(&FINAL_TYPES[1..], given) || is_in(&FINAL_TYPES[..1], wanted)).then_some(false)
            }
            // A smart cast may have narrowed it.
            (Of::Class(_), Of::Class(_)) if self.is_subtype(wanted, given) => None,
            (Of::Class(_) | Of::Library(_), Of::Class(_) | Of::Function(_)) if !is_in(&TOP_TYPES, given) => Some(false),
            (Of::Class(_), Of::Library(_)) if self.library_types(&Type::new(given)).is_empty() => Some(false),
            _ => None,
        }
    }
}

/// A reference prefers a function. Any other name means none, except that Kotlin reads a Java accessor as a property.
fn best_uncalled<'a>(candidates: Vec<Node<'a>>, name: Node<'a>) -> Option<Node<'a>> {
    if let Kind::Reference(_) = name.kind() {
        return candidates.into_iter().min_by_key(|it| !it.is_function());
    }
    let is_accessor = |it: Node| {
        let has_accessor_name = it.name() != name.name() || it.word().starts_with("is");
        has_accessor_name && it.parameters().count() == usize::from(name.assignment().is_some())
    };
    candidates.into_iter().find(|&it| !it.is_function() || is_kotlin(name) && !is_kotlin(it) && is_accessor(it))
}

fn is_delegation(call: Node) -> bool {
    call.callee().is_some_and(|callee| matches!(callee.kind(), Kind::This(_)))
}

/// Java passes the receiver of a Kotlin extension as the first argument.
fn hidden_arguments(function: Node, call: Node) -> usize {
    usize::from(!is_kotlin(call) && function.receiver_type().is_some())
}

fn accepts(function: Node, call: Node) -> bool {
    let pairs = pairs(function, call);
    // An override inherits default values that are not written on it.
    let may_be_left_out = |it: Node| {
        it.value().is_some()
            || it.flags().contains(Flags::REST)
            || is_kotlin(it) && function.flags().contains(Flags::OVERRIDE)
    };
    let has_wrong_arity = |&(argument, parameter): &(Node, Node)| {
        let written = argument.unnamed().parameters().filter(|it| it.word() != "it").count();
        let signature =
            parameter.declared_type().filter(|it| matches!(it.kind(), Kind::FunctionType(_)) && is_kotlin(call));
        written > 0 && signature.is_some_and(|it| it.types().count() != written + 1)
    };
    pairs.len() + hidden_arguments(function, call) == call.arguments().count()
        && !pairs.iter().any(has_wrong_arity)
        && function
            .parameters()
            .all(|parameter| may_be_left_out(parameter) || pairs.iter().any(|pair| pair.1 == parameter))
}

/// Each argument as written, with the parameter that it goes to.
pub(super) fn pairs<'a>(function: Node<'a>, call: Node<'a>) -> Vec<(Node<'a>, Node<'a>)> {
    if !call.is_call() {
        return Vec::new();
    }
    let parameters: Vec<_> = function.parameters().collect();
    let rest = parameters.iter().position(|parameter| parameter.flags().contains(Flags::REST)).unwrap_or(usize::MAX);
    let pair = |(position, argument): (usize, Node<'a>)| {
        let parameter = match argument.kind() {
            Kind::Named(name) => parameters.iter().find(|parameter| parameter.name() == Some(name)),
            _ if argument.flags().contains(Flags::TRAILING) => {
                parameters.last().filter(|_| position < parameters.len() || rest < position)
            }
            _ => parameters.get(position.min(rest)),
        };
        Some((argument, *parameter?))
    };
    call.arguments().skip(hidden_arguments(function, call)).enumerate().filter_map(pair).collect()
}

/// The value that a call gives a parameter, unless it leaves it to the default.
pub(super) fn argument_for<'a>(call: Node<'a>, parameter: Node<'a>) -> Option<Node<'a>> {
    pairs(parameter.owner(), call).into_iter().find(|pair| pair.1 == parameter).map(|(argument, _)| argument.unnamed())
}
