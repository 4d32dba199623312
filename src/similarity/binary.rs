//! The functions that a linked program holds, and the definitions that they came from.

use crate::llvm::{Function, Linkage, Module};
use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use object::{Architecture, BinaryFormat, Object, ObjectKind, ObjectSymbol, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The file that lld's full LTO gives to all its symbols.
const LTO_FILE: &[u8] = b"ld-temp.o";

struct Symbol {
    /// Equal for aliases, and for functions that the linker folded.
    place: (Option<object::SectionIndex>, u64),
    bytes: u64,
    /// The source file of a local symbol, which may be empty.
    file: Option<Vec<u8>>,
}

/// The function symbols of an executable, a shared library or an object file.
pub struct Binary {
    symbols: FxHashMap<Vec<u8>, Vec<Symbol>>,
    exports: FxHashSet<Vec<u8>>,
    architecture: Architecture,
}

fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or(path)
}

/// ThinLTO adds `.llvm.HASH` to a local function that another file calls.
fn unpromoted(name: &[u8]) -> &[u8] {
    name.windows(6).position(|part| part == b".llvm.").map_or(name, |end| &name[..end])
}

impl Binary {
    /// Refuses a file whose symbols cannot tell what was linked.
    pub fn read_linked(bytes: &[u8]) -> Result<Self> {
        let file = object::File::parse(bytes).ok().context("this is no executable or shared library")?;
        let format = file.format();
        ensure!(format == BinaryFormat::Elf, "only ELF records the sizes of its functions, and this is {format:?}");
        ensure!(file.kind() != ObjectKind::Relocatable, "this is an object file; name what the linker made of it");
        let binary = Self::of(&file);
        ensure!(
            !binary.symbols.is_empty(),
            "it is stripped, so it does not say which functions it holds; name the file from before `strip`, or link \
             without -s"
        );
        Ok(binary)
    }

    pub fn read_object(bytes: &[u8]) -> Result<Self> {
        Ok(Self::of(&object::File::parse(bytes)?))
    }

    fn of(file: &object::File) -> Self {
        let (mut symbols, mut source) = (FxHashMap::<_, Vec<_>>::default(), &b""[..]);
        for symbol in file.symbols() {
            let name = symbol.name_bytes().unwrap_or_default();
            match symbol.kind() {
                SymbolKind::File => source = base_name(name),
                SymbolKind::Text if symbol.is_definition() && symbol.size() > 0 => {
                    let (place, file) =
                        ((symbol.section_index(), symbol.address()), symbol.is_local().then(|| source.into()));
                    symbols.entry(unpromoted(name).to_vec()).or_default().push(Symbol {
                        place,
                        bytes: symbol.size(),
                        file,
                    });
                }
                _ => {}
            }
        }
        let exports = file.dynamic_symbols().filter(ObjectSymbol::is_definition);
        let exports = exports.filter_map(|symbol| symbol.name_bytes().ok().map(Vec::from)).collect();
        Self { symbols, exports, architecture: file.architecture() }
    }

    pub fn code_bytes(&self) -> u64 {
        self.symbols.values().flatten().unique_by(|symbol| symbol.place).map(|symbol| symbol.bytes).sum()
    }

    /// The size of some function of that name.
    pub fn bytes_of(&self, name: &[u8]) -> Option<u64> {
        Some(self.symbols.get(unpromoted(name))?[0].bytes)
    }

    pub fn exports(&self, name: &[u8]) -> bool {
        self.exports.contains(name)
    }

    /// Its processor, if that is surely not the module's.
    pub fn other_architecture(&self, module: Module) -> Option<Architecture> {
        let starts: &[&str] = match self.architecture {
            Architecture::X86_64 => &["x86_64"],
            Architecture::I386 => &["i386"],
            Architecture::Aarch64 => &["aarch64"],
            Architecture::Arm => &["arm", "thumb"],
            Architecture::Riscv32 => &["riscv32"],
            Architecture::Riscv64 => &["riscv64"],
            _ => return None,
        };
        (!crate::analysis::target::Target::of(module).is(starts)).then_some(self.architecture)
    }

    /// The definitions that were linked, with their sizes, in the order of the modules. No byte belongs to two of them.
    pub fn linked_functions(&self, modules: &[Module]) -> IndexMap<Function, u64> {
        let file_of = |module: Module| base_name(&module.source_file_name()).to_vec();
        let files: FxHashSet<_> = self.symbols.values().flatten().filter_map(|symbol| symbol.file.as_ref()).collect();
        // Not so if the modules were joined or renamed.
        let files_tell = modules.iter().any(|&module| files.contains(&file_of(module)));
        let definitions = modules.iter().flat_map(|module| module.definitions());
        let definitions =
            definitions.filter(|function| function.linkage() != Linkage::AvailableExternally).collect_vec();

        // A hidden function is a local symbol too, so static ones claim theirs first. A strong one overrides a weak one.
        let rank = |function: &&Function| (!function.linkage().is_local(), function.linkage() != Linkage::External);
        let (mut claimed, mut sizes, mut public) = (FxHashSet::default(), FxHashMap::default(), FxHashSet::default());
        for &function in definitions.iter().sorted_by_key(rank) {
            let (name, is_static) = (function.name_bytes(), function.linkage().is_local());
            if !is_static && !public.insert(name.clone()) {
                continue;
            }
            let own_file = file_of(function.module());
            let fits = |symbol: &&Symbol| match &symbol.file {
                Some(file) if is_static => *file == own_file || file == LTO_FILE || !files_tell,
                _ => !is_static,
            };
            let candidates = self.symbols.get(unpromoted(&name)).into_iter().flatten().filter(fits);
            let free = candidates.filter(|symbol| !claimed.contains(&symbol.place));
            if let Some(symbol) = free.min_by_key(|symbol| symbol.file.as_ref().map(|file| *file != own_file)) {
                claimed.insert(symbol.place);
                sizes.insert(function, symbol.bytes);
            }
        }
        definitions.into_iter().filter_map(|function| Some((function, *sizes.get(&function)?))).collect()
    }
}
