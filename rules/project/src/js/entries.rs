//! Entry points: the functions that a framework or the runtime calls while users are waiting.

use runorder_syntax::{Kind, Name, Node};

use super::calls::{How, Use};
use super::file_kinds::has_directive;
use super::{FileKind, Js, Question, Value, function_name};
use crate::Step;
use crate::catalogue::js::Runs;
use crate::catalogue::{catalogue, matches_any};
use crate::flow::{Frames, call_around, holders};

pub(super) struct Entry<'a> {
    pub step: Step<'a>,
    pub runs: Runs,
}

impl<'a> Js<'a> {
    /// The entry point that this use registers.
    pub(super) fn registered_entry(&self, one: &Use<'a>) -> Option<Entry<'a>> {
        let How::Handed(Some(callback)) = one.how else { return None };
        let (site, name) = (one.site, one.site.word());
        let first = site.argument(0).filter(|_| site.is_call()).and_then(|first| self.leading_text(first));
        let label = match (callback.runs, first) {
            (Runs::Request, Some(path)) if !matches!(name, "use" | "addHook" | "on") => {
                format!("{} {path}", name.to_uppercase())
            }
            (Runs::Request, _) => format!("a request handler given to `{name}`"),
            (Runs::Event, Some(event)) => format!("the `{event}` listener"),
            (Runs::Event, None) => format!("the `{name}` handler"),
            (Runs::Repeatedly, _) => format!("a `{name}` callback"),
            _ => return None,
        };
        self.entry(site, callback.runs, label)
    }

    /// Nobody waits for tests, workers or scripts, unless a script serves HTTP.
    pub(super) fn entry(&self, at: Node<'a>, runs: Runs, label: String) -> Option<Entry<'a>> {
        let kind = self.file_kind(at);
        let counts = kind == FileKind::Application || kind == FileKind::Script && runs == Runs::Request;
        counts.then(|| Entry { step: Step::new(at, label), runs })
    }

    /// The entry point that a function is by its own looks, however it is registered.
    pub(super) fn declared_entry(&self, function: Node<'a>) -> Option<Entry<'a>> {
        let name = function_name(function).map_or("an anonymous function".into(), |name| format!("`{name}`"));
        if let Some(label) = self.framework_export(function) {
            // The framework loads such a file, whoever else imports it.
            let step = Step::new(function, label);
            return self.own_kind(function.root()).is_none().then_some(Entry { step, runs: Runs::Request });
        }
        if let Some((decorator, runs)) = function.annotations().find_map(|one| Some((one, self.decorator_runs(one)?))) {
            return self.entry(decorator, runs, format!("{name}, a `@{}` handler", decorator.word()));
        }
        let (runs, label) = if let Some(runs) = self.framework_method_runs(function) {
            (runs, format!("{name}, which the framework calls"))
        } else if self.has_handler_shape(function) {
            (Runs::Request, format!("{name}, a request handler"))
        } else if self.is_component(function) {
            (Runs::Event, format!("the component {name}"))
        } else {
            return None;
        };
        self.entry(function, runs, label)
    }

    fn framework_export(&self, function: Node<'a>) -> Option<String> {
        if has_directive(function, "use server") {
            return Some("a server action".into());
        }
        let is_static = |root| {
            let modes = self.ask_nodes(Question::Definitions(Value::Exports(root), Name::from("dynamic")));
            modes.into_iter().any(|mode| self.constant(mode).and_then(|it| it.text()) == Some("force-static"))
        };
        holders(self, function, &Frames::default()).into_iter().filter(|holder| holder.wrapping == 0).find_map(
            |holder| {
                // The handler may be wrapped, as in `export const GET = withAuth(handler)`.
                let value = call_around(holder.node).map_or(holder.node, |(wrapper, _)| wrapper);
                let target = match value.parent().filter(|parent| parent.is_variable()) {
                    Some(variable) => self.references(variable).iter().find_map(|&name| exported_as(name))?,
                    None => exported_as(value)?,
                };
                let name = target.word();
                let path = self.files.path(target);
                if has_directive(target.root(), "use server") {
                    return Some(format!("the server action `{name}`"));
                }
                let entry = catalogue().js.export.named(name).find(|entry| matches_any(&entry.on, path))?;
                (!(entry.facts.unless_static && is_static(target.root()))).then(|| format!("the route export `{name}`"))
            },
        )
    }

    fn decorator_runs(&self, decorator: Node<'a>) -> Option<Runs> {
        let path = self.decorator_path(decorator)?;
        let (owner, name) = path.as_str().rsplit_once('.')?;
        Some(catalogue().js.decorator.named(name).find(|entry| matches_any(&entry.on, owner))?.facts.runs)
    }

    /// Decorators are imported, so they are variables of the top level.
    fn decorator_path(&self, decorator: Node<'a>) -> Option<Name> {
        let (head, member) = decorator.word().split_once('.').unwrap_or((decorator.word(), "default"));
        let import = decorator.root().body()?.children().find(|node| node.is_variable() && node.word() == head)?;
        Value::library_member(self.values(import).iter().find_map(|value| value.library())?, member)?.library()
    }

    fn framework_method_runs(&self, method: Node<'a>) -> Option<Runs> {
        let class = method.declaring_class()?;
        let entry = catalogue().js.method.named(method.word()).next()?;
        let supertypes = self.values_of(class.types().filter_map(|supertype| supertype.child(0)));
        let supertypes: Vec<_> = supertypes.into_iter().filter_map(Value::library).collect();
        let decorators = class.annotations().filter_map(|one| self.decorator_path(one));
        entry.is_on(supertypes.into_iter().chain(decorators).map(|path| path.as_str())).then_some(entry.facts.runs)
    }

    fn has_handler_shape(&self, function: Node<'a>) -> bool {
        let handlers = &catalogue().js.handlers;
        let names: Vec<_> =
            function.parameters().map(|parameter| parameter.word().trim_start_matches('_')).take(2).collect();
        let types = self.values_of(function.parameters().filter_map(Node::declared_type));
        handlers.parameters.iter().any(|pair| *pair == *names)
            || types.into_iter().filter_map(Value::library).any(|path| matches_any(&handlers.types, &path))
    }

    fn is_component(&self, function: Node<'a>) -> bool {
        let wrapper = function.parent().filter(|parent| parent.is_call());
        let name = function_name(function).or_else(|| wrapper?.parent()?.name());
        name.is_some_and(|name| name.starts_with(char::is_uppercase) || name == "default")
            && function.own_code().any(|node| node.kind() == Kind::Element)
            && !self.is_prerendered(function)
    }
}

/// The member of `exports` that this expression is assigned to.
fn exported_as(value: Node) -> Option<Node> {
    let target = value.parent().filter(|parent| parent.kind() == Kind::Assign(None))?.child(0)?;
    (target.receiver()?.kind() == Kind::Exports).then_some(target)
}
