//! How many threads a pool that the project makes has.

use runorder_syntax::{Kind, Node};

use super::World;
use crate::Location;
use crate::catalogue::catalogue;
use crate::flow::Frames;

pub struct PoolSize<'a> {
    /// The call that makes the pool, which is its identity.
    pub made_at: Node<'a>,
    pub threads: Option<u32>,
    /// The value that gives the size, unless it is the default.
    pub set_at: Option<Location>,
}

impl<'a> World<'_, 'a> {
    pub fn pool_size(&self, value: Node<'a>) -> PoolSize<'a> {
        let jvm = self.jvm;
        let (made_at, frames) = jvm.origin(value, &Frames::default());
        let Some(known) = jvm.fact(&catalogue().jvm.pool, made_at).filter(|_| made_at.is_call()) else {
            let wrapped =
                made_at.argument(0).filter(|_| made_at.is_call() && made_at.word().starts_with("ConcurrentTask"));
            return wrapped
                .filter(|&it| jvm.origin(it, &frames).0.word() != made_at.word())
                .map_or(PoolSize { made_at, threads: None, set_at: None }, |inner| self.pool_size(inner));
        };
        let scope = if made_at.parent().is_some_and(Node::is_field) { made_at.enclosing_class() } else { None };
        let setters = scope.unwrap_or(made_at.owner()).subtree().filter(|name| {
            matches!(name.kind(), Kind::Name(_) | Kind::Member(_))
                && known.setters.iter().any(|setter| setter == name.word())
        });
        let is_on_it = |setter: &Node<'a>| {
            made_at.contains(*setter) || jvm.receiver_of(*setter).is_some_and(|it| jvm.origin(it, &frames).0 == made_at)
        };
        let set = setters.filter(is_on_it).filter_map(|setter| {
            setter.called().and_then(|call| call.argument(0)).or_else(|| setter.assignment()?.child(1))
        });
        let given = set.last().or(known.size_at.and_then(|position| made_at.argument(position)));
        let (threads, set_at) = match (given, known.size_key.as_ref().and_then(|key| self.settings.get(key))) {
            (Some(size), _) => (self.number(size, &frames).map(|it| it as u32), Some(Location::whole(size))),
            (None, Some(property)) => (property.value.and_then(|it| it.trim().parse().ok()), Some(property.value_at)),
            (None, None) => (known.size, None),
        };
        PoolSize { made_at, threads, set_at }
    }
}
