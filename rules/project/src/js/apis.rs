//! Matches code against the catalogue, and folds constants.

use fast_glob::glob_match;
use runorder_syntax::{Flags, Kind, Name, Node};

use super::Js;
use super::calls::is_left_out;
use crate::catalogue::js::{Blocking, Callback, Does, Runs};
use crate::catalogue::{Table, catalogue, matches_any};
use crate::constant::{Constant, Meaning, fold};
use crate::flow::{Frames, holders};

/// The position of a catalogue entry that fits, and the name that the API goes by.
pub(super) type Match = (usize, &'static str);

pub struct BlockingCall<'a> {
    pub call: Node<'a>,
    /// The API's own name, whatever it was imported as.
    pub name: &'static str,
    pub facts: &'static Blocking,
}

impl<'a> Js<'a> {
    /// The entries for a value, in the order of the catalogue, each with the name that it goes by.
    fn entries<T>(&self, table: &'static Table<T>, value: Node<'a>) -> Vec<(&'static str, &'static T)> {
        let mut found = Vec::new();
        for path in self.values(value).iter().filter_map(|value| value.library()) {
            let matches = self.matches.get((std::ptr::from_ref(table).addr(), path), || {
                let readings = path.as_str().rsplit_once('.').into_iter().chain([(path.as_str(), "")]);
                let fitting = |(owner, name): (&'static str, &'static str)| {
                    let positions =
                        table.positions(name).into_iter().filter(move |&at| matches_any(&table.at(at).on, owner));
                    positions.map(move |at| (at, if name.is_empty() { owner } else { name }))
                };
                readings.flat_map(fitting).collect()
            });
            found.extend_from_slice(&matches);
        }
        if let Kind::Member(name) = value.kind() {
            found.extend(table.on_any_receiver(&name).map(|at| (at, name.as_str())));
        }
        found.sort_unstable();
        found.into_iter().map(|(at, name)| (name, &table.at(at).facts)).collect()
    }

    pub fn does(&self, call: Node<'a>) -> Option<Does> {
        let does = self.entries(&catalogue().js.effect, call.callee()?).first()?.1.does;
        let is_date_of_value = call.word() == "Date" && call.argument(0).is_some();
        (!is_date_of_value).then_some(does)
    }

    /// What a method does by its name alone, such as `push`.
    pub(super) fn does_on_any_receiver(&self, call: Node<'a>) -> Option<Does> {
        let effects = &catalogue().js.effect;
        Some(effects.at(effects.on_any_receiver(call.word()).next()?).facts.does)
    }

    /// When a library runs the function that this call gives it, directly or in the property `key`.
    pub fn callback(&self, call: Node<'a>, key: Option<Name>) -> Option<&'static Callback> {
        let first = || self.leading_text(call.argument(0)?);
        self.entries(&catalogue().js.callback, call.callee()?).into_iter().map(|(_, callback)| callback).find(
            |callback| {
                let has_key =
                    callback.key.as_ref().is_none_or(|wanted| key.is_some_and(|key| glob_match(wanted, key.as_str())));
                has_key
                    && (callback.first.is_empty() || first().is_some_and(|first| matches_any(&callback.first, first)))
            },
        )
    }

    /// The same for `target.onclick = …` and the attribute `onClick`.
    pub fn property_callback(&self, property: Node<'a>) -> Option<&'static Callback> {
        let event = property.word().strip_prefix("on").filter(|event| !event.is_empty())?;
        let is_attribute = matches!(property.kind(), Kind::Named(_));
        // The DOM's own properties are in lower case, and its objects are never the project's.
        let receivers = self.values_of(property.receiver());
        if is_attribute != event.starts_with(char::is_uppercase)
            || receivers.iter().any(|value| value.library().is_none())
        {
            return None;
        }
        let owners = || receivers.iter().filter_map(|value| value.library()).map(|path| path.as_str());
        let entries =
            catalogue().js.callback.named("on").filter(|entry| entry.is_on(owners())).map(|entry| &entry.facts);
        entries.into_iter().find(|callback| callback.first.is_empty() || matches_any(&callback.first, event))
    }

    pub(super) fn returns_its_argument(&self, call: Node<'a>) -> bool {
        matches!(self.does(call), Some(Does::Merge | Does::ReturnArgument))
            || self.callback(call, None).is_some_and(|callback| callback.runs == Runs::WhenResultIsCalled)
    }

    /// The calls of library functions for which `is_wanted` holds, under whatever name they are made.
    pub(super) fn calls_in<T>(&self, table: &'static Table<T>, is_wanted: impl Fn(&T) -> bool) -> Vec<Node<'a>> {
        let is_whole_module = |import: &&Node| {
            matches!(import.kind(), Kind::Import(module) if table.named("").any(|entry| {
                is_wanted(&entry.facts) && entry.on.iter().any(|owner| owner.trim_end_matches("()") == module.as_str())
            }))
        };
        let mentions = self.index.mentions_of(table.names(&is_wanted).map(Name::from));
        let mut starts: Vec<_> = mentions
            .into_iter()
            .filter(|&name| self.entries(table, name).iter().any(|(_, facts)| is_wanted(facts)))
            .collect();
        for &import in self.libraries.iter().filter(is_whole_module) {
            let module = import.parent().filter(|parent| parent.word() == "default").unwrap_or(import);
            starts.push(module);
            starts.extend(self.calls_of(module));
        }
        let mut calls: Vec<_> = starts.into_iter().flat_map(|start| self.calls_of(start)).collect();
        calls.sort_unstable();
        calls.dedup();
        calls
    }

    fn calls_of(&self, value: Node<'a>) -> Vec<Node<'a>> {
        let holders = holders(self, value, &Frames::default()).into_iter();
        holders.filter(|holder| holder.wrapping == 0).filter_map(|holder| holder.node.called()).collect()
    }

    pub fn blocking_calls(&self) -> Vec<BlockingCall<'a>> {
        let calls = self.calls_in(&catalogue().js.blocking, |_| true);
        calls.into_iter().filter_map(|call| self.blocking_call(call)).collect()
    }

    pub fn blocking_call(&self, call: Node<'a>) -> Option<BlockingCall<'a>> {
        let (name, facts) = *self.entries(&catalogue().js.blocking, call.callee()?).first()?;
        let is_false =
            |node: Option<Node<'a>>| node.and_then(|node| self.constant(node)) == Some(Constant::Bool(false));
        let options = || self.values_of(call.arguments()).into_iter().filter_map(|value| value.written());
        let is_async =
            || options().any(|given| given.is_function() || given.named("async").is_some_and(|on| !is_false(Some(on))));
        let blocks = facts.if_false_at.is_none_or(|position| is_false(call.argument(position)))
            && facts.if_false_option.as_ref().is_none_or(|option| options().any(|given| is_false(given.named(option))))
            && !(facts.unless_callback && is_async());
        blocks.then_some(BlockingCall { call, name, facts })
    }

    /// Every call that sets a one-shot timer or starts a sleep.
    pub fn timer_calls(&self) -> Vec<Node<'a>> {
        let is_timer = |callback: &Callback| matches!(callback.runs, Runs::Timeout | Runs::Immediate | Runs::Tick);
        let mut calls = self.calls_in(&catalogue().js.callback, is_timer);
        calls.extend(self.calls_in(&catalogue().js.effect, |effect| effect.does == Does::Sleep));
        calls
    }

    pub fn constant(&self, node: Node<'a>) -> Option<Constant> {
        fold(node, &|name| self.meaning(name, &Frames::default()))
    }

    /// A string, or the known start of one.
    pub(super) fn leading_text(&self, node: Node<'a>) -> Option<&'static str> {
        self.constant(node).map(Constant::text).unwrap_or_else(|| match node.kind() {
            Kind::Template | Kind::Binary(_) | Kind::List => self.leading_text(node.child(0)?),
            _ => None,
        })
    }

    /// The one expression that a name stands for, if nothing changes it. `frames` tell the arguments of parameters.
    pub fn meaning(&self, name: Node<'a>, frames: &Frames<'a>) -> Option<Meaning<'a>> {
        let definition = match name.kind() {
            Kind::Name(global) if global == "Infinity" => return Some(Meaning::Is(Constant::Number(f64::INFINITY))),
            Kind::Local(_) => name.binding()?,
            Kind::Member(_) => match self.definitions(name)[..] {
                [only] => only,
                _ => return None,
            },
            _ => return None,
        };
        let may_change = || self.references(definition).iter().any(|name| name.assignment().is_some());
        let value = match definition.kind() {
            Kind::Named(_) => definition.child(0),
            Kind::Member(_) => definition.assignment().filter(|one| one.kind() == Kind::Assign(None))?.child(1),
            _ if definition.flags().contains(Flags::MUTABLE) && may_change() => None,
            _ if definition.is_parameter() => {
                let call = frames.call_of(definition.owner())?;
                let given = self.argument_for(call, definition).or(definition.value());
                if given.is_none() && is_left_out(call, definition) {
                    return Some(Meaning::Is(Constant::Null));
                }
                given
            }
            _ => definition.value(),
        };
        value.map(Meaning::SameAs)
    }
}
