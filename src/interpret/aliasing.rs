//! Type-based alias analysis: a load may not read what was stored as an unrelated type.

use crate::llvm::Metadata;
use rustc_hash::FxHashMap;
use std::num::NonZeroU16;

/// A scalar type of `!tbaa`. The path through structs that leads to it is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessType(NonZeroU16);

/// Types go by their chain of names up to the root, so two modules can share a memory.
#[derive(Clone, Default)]
pub struct TypeTree {
    /// Each starts at the root.
    paths: Vec<Vec<String>>,
    known: FxHashMap<Metadata, Option<AccessType>>,
}

impl TypeTree {
    /// `name` gives the text of a metadata string.
    pub fn of_tag(&mut self, tag: Metadata, name: impl Fn(Metadata) -> String) -> Option<AccessType> {
        let second = |node: &Metadata| node.fields().get(1).copied().flatten().filter(|it| it.class() == "MDTuple");
        let node = second(&tag)?;
        *self.known.entry(node).or_insert_with(|| {
            let own_name =
                |node: Metadata| node.fields().first().copied().flatten().filter(|it| it.class() == "MDString");
            let chain = std::iter::successors(Some(node), second).map(|node| own_name(node).map(&name));
            let mut path: Vec<String> = chain.collect::<Option<_>>()?;
            path.reverse();
            let index = self.paths.iter().position(|other| *other == path).unwrap_or_else(|| {
                self.paths.push(path);
                self.paths.len() - 1
            });
            Some(AccessType(NonZeroU16::new(u16::try_from(index + 1).ok()?)?))
        })
    }

    /// The names of the two types, if they may not alias.
    pub fn conflict(&self, types: [AccessType; 2]) -> Option<[&str; 2]> {
        let [a, b] = types.map(|ty| &self.paths[usize::from(ty.0.get()) - 1]);
        (a[0] == b[0] && !a.starts_with(b) && !b.starts_with(a)).then(|| [a, b].map(|path| &path[path.len() - 1][..]))
    }
}
