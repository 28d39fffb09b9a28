//! Where each name is mentioned. Searches start here, so that most code is never resolved.

use std::cell::OnceCell;

use runorder_syntax::{Kind, Name, Node};
use rustc_hash::FxHashMap;

use crate::Files;

pub(crate) struct Index<'a> {
    by_name: FxHashMap<Name, Vec<Node<'a>>>,
    /// For each file, the uses of each of its local declarations.
    references: Vec<OnceCell<FxHashMap<Node<'a>, Vec<Node<'a>>>>>,
}

impl<'a> Index<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self { by_name: FxHashMap::default(), references: vec![OnceCell::new(); files.iter().len()] }
    }

    pub fn add(&mut self, name: Name, node: Node<'a>) {
        self.by_name.entry(name).or_default().push(node);
    }

    pub fn mentions(&self, name: impl Into<Name>) -> &[Node<'a>] {
        self.by_name.get(&name.into()).map_or(&[], Vec::as_slice)
    }

    /// The mentions of any of these names, in source order.
    pub fn mentions_of(&self, names: impl IntoIterator<Item = Name>) -> Vec<Node<'a>> {
        let mut mentions: Vec<_> = names.into_iter().flat_map(|name| self.mentions(name)).copied().collect();
        mentions.sort_unstable();
        mentions.dedup();
        mentions
    }

    /// The names that lexical scope binds to this declaration.
    pub fn references(&self, declaration: Node<'a>) -> &[Node<'a>] {
        let by_declaration = self.references[declaration.file().0 as usize].get_or_init(|| {
            let mut uses = FxHashMap::<_, Vec<_>>::default();
            for node in declaration.root().subtree().filter(|node| matches!(node.kind(), Kind::Local(_))) {
                uses.entry(node.binding().unwrap_or(node)).or_default().push(node);
            }
            uses
        });
        by_declaration.get(&declaration).map_or(&[], Vec::as_slice)
    }
}
