//! What must be equal for one instruction to stand for several, and how the rest is weakened to fit them all.

use crate::llvm::{Attribute, Attributes, Call, Inst, MetadataKind, Module, Opcode, Place, Predicate, TailKind};
use xxhash_rust::xxh3::xxh3_64;

/// Call-site attributes that promise or hint, so that dropping one is safe. All others must be equal.
#[rustfmt::skip]
const PROMISES: &[&str] = &[
    "align", "allocalign", "allockind", "allocptr", "allocsize", "alwaysinline", "builtin", "captures", "cold",
    "dead_on_return", "dead_on_unwind", "dereferenceable", "dereferenceable_or_null", "hot", "initializes",
    "inlinehint", "memory", "minsize", "mustprogress", "noalias", "nocallback", "nocapture", "nofpclass", "nofree",
    "noinline", "nonnull", "norecurse", "noreturn", "nosync", "noundef", "nounwind", "optsize", "range", "readnone",
    "readonly", "returned", "speculatable", "willreturn", "writable", "writeonly",
];

/// Metadata that holds in any function, and so stays where all copies have the same node.
const PORTABLE_METADATA: &[&str] = &[
    "tbaa",
    "tbaa.struct",
    "range",
    "nonnull",
    "noundef",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "invariant.load",
    "fpmath",
    "nontemporal",
    "unpredictable",
    "prof",
    "noalias.addrspace",
    "nofpclass",
    "mem.cache_hint",
];

/// Metadata that changes what code is emitted, and so must be equal.
const BINDING_METADATA: &[&str] =
    &["nosanitize", "pcsections", "mmra", "llvm.preserve.access.index", "implicit.ref", "alloc_token", "callee_type"];

pub struct Operations {
    portable: Vec<MetadataKind>,
    binding: Vec<MetadataKind>,
}

/// The direction that a compare is matched in.
pub fn is_mirrored(predicate: Predicate) -> bool {
    predicate.mirrored() > predicate
}

/// Appends the attributes that are more than promises.
pub fn describe_attributes(list: Attributes, arguments: usize, key: &mut Vec<u64>) {
    for (number, place) in Place::all(arguments).enumerate() {
        let attributes = list.at(place);
        // The alignment of a copied argument is part of the ABI.
        let is_copied = attributes.iter().any(|attribute| attribute.name() == "byval");
        let binds =
            |attribute: &&Attribute| !PROMISES.contains(&attribute.name()) || is_copied && attribute.name() == "align";
        key.extend(attributes.iter().filter(binds).flat_map(|attribute| [number as u64, attribute.id()]));
    }
}

/// Keeps only the promises that `other` makes too. With `crossed`, arguments may have been matched in either order.
pub fn weaken_attributes(shared: Attributes, other: Attributes, arguments: usize, crossed: bool) {
    if shared.id() == other.id() && !crossed {
        return;
    }
    for place in Place::all(arguments) {
        let theirs = other.at(place);
        let is_kept = |attribute: &Attribute| match place {
            Place::Parameter(_) if crossed => !PROMISES.contains(&attribute.name()),
            _ => theirs.contains(attribute),
        };
        shared
            .at(place)
            .into_iter()
            .filter(|attribute| !is_kept(attribute))
            .for_each(|attribute| shared.remove(place, attribute));
    }
}

fn describe_call(call: Call, key: &mut Vec<u64>) {
    key.extend([call.function_type().id(), call.convention().into(), (call.tail_kind() == TailKind::NoTail).into()]);
    key.push((call.tail_kind() == TailKind::MustTail).into());
    describe_attributes(call.attributes(), call.arguments().len(), key);
    if call.intrinsic().is_some_and(|name| name.contains(".element.unordered.atomic")) {
        // Here alignments are required, and not just promised.
        let alignment = |index| call.attributes().get(Place::Parameter(index), "align").map_or(0, Attribute::number);
        key.extend((0..2).map(alignment));
    }
    for bundle in call.bundles() {
        key.extend([bundle.inputs.len() as u64, bundle.tag.len() as u64]);
        key.extend(bundle.tag.iter().map(|&byte| u64::from(byte)));
    }
}

impl Operations {
    pub fn new(module: Module) -> Self {
        let kinds = |names: &[&str]| names.iter().map(|name| module.metadata_kind(name)).collect();
        Self { portable: kinds(PORTABLE_METADATA), binding: kinds(BINDING_METADATA) }
    }

    /// Appends all that must be equal, apart from the operands.
    pub fn describe(&self, inst: Inst, key: &mut Vec<u64>) {
        let opcode = inst.opcode();
        key.extend([opcode as u64, inst.ty().id()]);
        match opcode {
            Opcode::ICmp | Opcode::FCmp => {
                key.extend(inst.predicate().map(|p| u64::from(p.max(p.mirrored()).number())))
            }
            Opcode::Gep | Opcode::Alloca => key.extend(inst.source_type().map(|ty| ty.id())),
            Opcode::Load | Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw => {
                key.extend([inst.is_volatile().into(), u64::from(inst.atomic_mode())]);
                if inst.atomic_mode() != 0 {
                    // An atomic access that is less aligned becomes a library call.
                    key.extend(inst.alignment().map(u64::from));
                    key.extend(inst.sync_scope().bytes().map(u64::from));
                } else if inst.is_volatile() {
                    key.extend(inst.alignment().map(u64::from));
                }
            }
            Opcode::ShuffleVector | Opcode::ExtractValue | Opcode::InsertValue => {
                key.extend(inst.immediates().iter().map(|&number| number as u64));
            }
            Opcode::Switch => key.extend(inst.cases().map(|(case, _)| case.id())),
            Opcode::LandingPad | Opcode::Resume => {
                key.push((opcode == Opcode::LandingPad && inst.is_cleanup()).into());
                key.extend(inst.function().personality().map(|personality| xxh3_64(&personality.name_bytes())));
            }
            _ => inst.as_call().into_iter().for_each(|call| describe_call(call, key)),
        }
        if self.has_binding_metadata(inst) {
            let attached = inst.metadata();
            let node_of =
                |kind: &MetadataKind| attached.iter().find(|(other, _)| other == kind).map_or(0, |(_, node)| node.id());
            key.extend(self.binding.iter().map(node_of));
        }
    }

    /// Appends the operands too, in their order: only the type of one that `may_vary`, and else the value.
    pub fn describe_with_operands(&self, inst: Inst, may_vary: impl Fn(usize) -> bool, key: &mut Vec<u64>) {
        self.describe(inst, key);
        key.extend(inst.predicate().map(|predicate| u64::from(predicate.number())));
        key.extend(inst.operands().enumerate().map(|(at, it)| if may_vary(at) { it.ty().id() } else { it.id() }));
    }

    /// Appends the promises too. A sanitizer checks those, and MemorySanitizer reads `noundef` as part of the ABI.
    pub fn describe_promises(&self, inst: Inst, key: &mut Vec<u64>) {
        key.extend(inst.as_call().map(|call| call.attributes().id().number()));
        key.extend(inst.alignment().map(u64::from));
        key.extend(inst.metadata().iter().filter(|(kind, _)| self.portable.contains(kind)).map(|(_, node)| node.id()));
    }

    pub fn has_binding_metadata(&self, inst: Inst) -> bool {
        inst.has_metadata_of(&self.binding)
    }

    /// Drops the metadata that speaks of the function which `inst` was copied from.
    pub fn detach(&self, inst: Inst) {
        for (kind, _) in inst.metadata() {
            if !self.portable.contains(&kind) && !self.binding.contains(&kind) {
                inst.set_metadata(kind, None);
            }
        }
    }

    /// Keeps only the promises of `shared` that `other`, which has the same description, makes too.
    pub fn weaken(&self, shared: Inst, other: Inst) {
        shared.set_flags(shared.flags() & other.flags());
        if let (Some(own), Some(theirs)) = (shared.alignment(), other.alignment()) {
            shared.set_alignment(if shared.opcode() == Opcode::Alloca { own.max(theirs) } else { own.min(theirs) });
        }
        let theirs = other.metadata();
        for (kind, _) in shared.metadata().into_iter().filter(|attachment| !theirs.contains(attachment)) {
            shared.set_metadata(kind, None);
        }
        let (Some(shared), Some(other)) = (shared.as_call(), other.as_call()) else { return };
        if shared.tail_kind() == TailKind::Tail && other.tail_kind() != TailKind::Tail {
            shared.set_tail_kind(TailKind::None);
        }
        weaken_attributes(shared.attributes(), other.attributes(), shared.arguments().len(), shared.is_commutative());
    }
}
