//! An object file of any format as a graph: the pieces that a linker keeps or drops, and the references between them.

mod decode;
mod layout;
mod lines;
mod read;
mod wasm;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use whittle::llvm::surgery::ObjectFile;
use whittle::llvm::{Linkage, Opcode, OwnedModule};

pub type PieceId = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    Code,
    #[default]
    Data,
    /// One function's entry in an unwind table.
    Unwind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Call,
    Jump,
    Address,
}

pub struct Symbol {
    pub name: String,
    pub is_global: bool,
    pub is_weak: bool,
}

pub struct Reference {
    pub offset: u64,
    pub kind: Use,
    /// The symbol, if the relocation names one that is not local.
    pub global: Option<String>,
    /// `None` if it is undefined.
    pub target: Option<PieceId>,
}

#[derive(Default)]
pub struct Piece {
    pub role: Role,
    pub symbols: Vec<Symbol>,
    pub section: String,
    /// What is loaded from the file.
    pub bytes: Vec<u8>,
    /// The group that the linker may drop for another file's copy. Mach-O's weak definitions count as such.
    pub comdat: Option<usize>,
    pub references: Vec<Reference>,
    pub unwind_entries: Vec<PieceId>,
    pub frame_bytes: u64,
    pub has_division: bool,
    pub has_indirect_call: bool,
    /// A tail call through a pointer.
    pub has_indirect_jump: bool,
    /// It jumps through a pointer, but may do so for a switch.
    pub may_hide_indirect_jump: bool,
    /// `None` without a DWARF line table.
    pub bytes_with_line: Option<u64>,
}

impl Piece {
    pub fn name(&self) -> &str {
        self.symbols.first().map_or(&self.section, |symbol| &symbol.name)
    }

    pub fn is_strong(&self, symbol: &Symbol) -> bool {
        symbol.is_global && !symbol.is_weak && self.comdat.is_none()
    }
}

pub struct Object {
    pub pieces: Vec<Piece>,
    by_name: FxHashMap<String, PieceId>,
}

impl Object {
    pub fn compile(module: &OwnedModule, may_outline: bool) -> Result<Self> {
        let copy = module.clone_in_order();
        // A private function would have no symbol.
        let private = copy.definitions().filter(|function| function.linkage() == Linkage::Private);
        private.for_each(|function| function.set_linkage(Linkage::Internal));
        // Mach-O's functions share a section, where the padding inside one would depend on those before it.
        if module.data_layout().contains("m:o") {
            copy.definitions().for_each(|function| function.set_code_alignment(function.code_alignment().max(16)));
        }
        let file = ObjectFile::compile(copy, may_outline)?;
        let mut pieces = read::pieces(&file.bytes, **module)?;
        let names = pieces.iter().enumerate().flat_map(|(id, piece)| piece.symbols.iter().map(move |it| (it, id)));
        let by_name: FxHashMap<_, _> = names.map(|(symbol, id)| (symbol.name.clone(), id)).collect();
        // Only their names lead to COFF's weak functions.
        for reference in pieces.iter_mut().flat_map(|piece| &mut piece.references) {
            reference.target = reference.target.or_else(|| by_name.get(reference.global.as_ref()?).copied());
        }
        let mut object = Self { pieces, by_name };
        for (name, bytes) in file.frames {
            object.amend(&name, |piece| piece.frame_bytes = bytes);
        }
        // A jump through a table looks like a tail call through a pointer.
        for function in module.definitions() {
            if function.insts().any(|inst| matches!(inst.opcode(), Opcode::Switch | Opcode::IndirectBr)) {
                object.amend(&function.name(), |piece| {
                    piece.may_hide_indirect_jump = std::mem::take(&mut piece.has_indirect_jump)
                });
            }
        }
        Ok(object)
    }

    fn amend(&mut self, name: &str, change: impl FnOnce(&mut Piece)) {
        if let Some(id) = self.find(name) {
            change(&mut self.pieces[id]);
        }
    }

    pub fn find(&self, name: &str) -> Option<PieceId> {
        self.by_name.get(name).copied()
    }

    pub fn is_function(&self, id: PieceId) -> bool {
        self[id].role == Role::Code
    }

    pub fn functions(&self) -> impl Iterator<Item = PieceId> {
        (0..self.pieces.len()).filter(|&id| self.is_function(id))
    }

    /// Each symbol that is defined, with its piece.
    pub fn symbols(&self) -> impl Iterator<Item = (PieceId, &Symbol)> {
        self.pieces.iter().enumerate().flat_map(|(id, piece)| piece.symbols.iter().map(move |symbol| (id, symbol)))
    }

    /// The global symbol or the local function that a reference is to.
    pub fn name_of<'a>(&'a self, reference: &'a Reference) -> Option<&'a str> {
        let local = || reference.target.filter(|&id| self.is_function(id)).map(|id| self[id].name());
        reference.global.as_deref().or_else(local)
    }

    /// The functions of this object that a piece refers to in a way that `accepts`.
    pub fn callees(&self, id: PieceId, accepts: impl Fn(Use) -> bool) -> impl Iterator<Item = PieceId> {
        let references = self[id].references.iter().filter(move |reference| accepts(reference.kind));
        references.filter_map(|reference| reference.target).filter(|&target| self.is_function(target))
    }

    /// `start`, and the functions that it leads to through functions that `admits`.
    pub fn through(&self, start: PieceId, admits: impl Fn(PieceId) -> bool) -> Vec<PieceId> {
        reachable(start, |id| self.callees(id, |_| true).filter(|&callee| admits(callee)))
    }

    /// What `--gc-sections` keeps for the sake of `root`.
    pub fn kept_by(&self, root: PieceId) -> Vec<PieceId> {
        reachable(root, |id| {
            let targets = self[id].references.iter().filter_map(|reference| reference.target);
            targets.chain(self[id].unwind_entries.iter().copied())
        })
    }

    pub fn undefined_in(&self, pieces: &[PieceId]) -> FxHashSet<&str> {
        let references = pieces.iter().flat_map(|&id| &self[id].references);
        references.filter(|it| it.target.is_none()).filter_map(|it| it.global.as_deref()).collect()
    }

    /// Whichever unwind entry comes last holds the padding of its table, so trailing zeros do not count.
    pub fn bytes_in(&self, pieces: impl IntoIterator<Item = PieceId>) -> usize {
        let bytes = |piece: &Piece| match piece.role {
            Role::Unwind if piece.bytes.len() > 12 => {
                piece.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1).next_multiple_of(4)
            }
            _ => piece.bytes.len(),
        };
        pieces.into_iter().map(|id| bytes(&self[id])).sum()
    }

    pub fn loaded_bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.bytes.len()).sum()
    }

    /// Whether two pieces have the same bytes and relocations. Local data is not told apart, since its labels are
    /// numbered and its pools are shared.
    pub fn has_same_code(&self, id: PieceId, other: &Self, other_id: PieceId) -> bool {
        fn relocations(object: &Object, id: PieceId) -> impl Iterator<Item = (u64, Use, Option<&str>)> {
            object[id].references.iter().map(|it| (it.offset, it.kind, object.name_of(it)))
        }
        self[id].bytes == other[other_id].bytes && relocations(self, id).eq(relocations(other, other_id))
    }
}

impl std::ops::Index<PieceId> for Object {
    type Output = Piece;
    fn index(&self, id: PieceId) -> &Piece {
        &self.pieces[id]
    }
}

/// `start` first, then all that `next` leads to.
pub fn reachable<I: IntoIterator<Item = PieceId>>(start: PieceId, next: impl Fn(PieceId) -> I) -> Vec<PieceId> {
    let (mut found, mut seen, mut done) = (vec![start], FxHashSet::from_iter([start]), 0);
    while let Some(&id) = found.get(done) {
        found.extend(next(id).into_iter().filter(|&other| seen.insert(other)));
        done += 1;
    }
    found
}
