//! Typed handles over LLVM's C API and the shim.
//!
//! A handle is a copyable pointer. Every method checks the kind of value that the C API assumes, and panics on
//! another.
//!
//! The types see to this much. A module cannot outlive its context (`OwnedModule`, `Standalone`). What LLVM allocates for
//! the caller has one owner, which frees it. No handle can reach another thread, or stay in a pass between two runs.
//!
//! The rest is the caller's duty, and breaking it is undefined behaviour even in safe code:
//! - A handle ends with the thing it names: when that is erased, replaced by a pass or a link, or dropped with its module.
//!   This includes the `Module` that is copied out of an `OwnedModule`.
//! - A `Builder`, `Trial`, `Snapshot` or `Excerpt` is dropped before the module that it was made from.
//! - Handles of two contexts are never mixed.

/// Declares a kind of `Value`, which has all the methods of its base kind.
macro_rules! value_kind {
    ($(#[$doc:meta])* $name:ident: $base:ident, $cast:ident, $test:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name($base);

        impl $name {
            /// # Safety
            /// `raw` is a live value of this kind.
            pub(crate) unsafe fn from_raw(raw: LLVMValueRef) -> Self {
                Self(unsafe { $base::from_raw(raw) })
            }
        }

        impl Value {
            pub fn $cast(self) -> Option<$name> {
                unsafe { non_null($test(self.raw())).map(|raw| $name::from_raw(raw)) }
            }
        }

        impl std::ops::Deref for $name {
            type Target = $base;
            fn deref(&self) -> &$base {
                &self.0
            }
        }

        impl From<$name> for Value {
            fn from(value: $name) -> Value {
                value.value()
            }
        }
    };
}

mod analyses;
mod attribute;
pub mod backend;
mod block;
mod builder;
mod call;
mod codegen;
mod comdat;
mod constant;
mod contents;
mod context;
mod costs;
pub mod crash;
mod data;
mod debug_info;
mod debug_record;
mod disassembler;
mod dominance;
pub mod excerpt;
pub(crate) mod ffi;
mod function;
mod global;
mod host;
mod inlining;
pub mod input;
mod inst;
pub mod jit;
mod layout;
mod link;
mod loops;
mod metadata;
mod metadata_graph;
mod module;
pub mod observe;
mod opcode;
mod parts;
mod rebuild;
mod tables;
pub mod text;
mod types;
mod value;

pub use analyses::{Analyses, Bounds, Heat, Loop};
pub use attribute::{Attribute, AttributeListId, Attributes, Place};
pub use block::Block;
pub use builder::Builder;
pub use call::{Bundle, Call, CallTraits, InlineAsm, TailKind};
pub use codegen::{BackEnd, ObjectFile};
pub use constant::Constant;
pub use contents::Table;
pub use context::{Context, OwnedModule, Standalone, initialize_targets};
pub use costs::OperandKind;
pub use debug_record::{Record, RecordKind, RecordSubject};
pub use disassembler::Disassembler;
pub use dominance::Dominance;
pub use function::{Argument, Function};
pub use global::{Comdat, Global, Linkage, UnnamedAddress, Visibility};
pub use host::{Host, MissedRemark, Remarks, Site};
pub use inst::{Effects, Flags, Inst, Phi};
pub use layout::Layout;
pub use metadata::{Metadata, MetadataKind};
pub use metadata_graph::NamedMetadata;
pub use module::{Module, ModuleText};
pub use opcode::{Opcode, Predicate};
pub use parts::Part;
pub use text::Format;
pub use types::{Type, TypeKind};
pub use value::{Use, Value};

/// The LLVM major version that this build is for.
pub const MAJOR: u32 = match u32::from_str_radix(env!("WHITTLE_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("the build script sets a number"),
};

/// What each file of this layer imports.
mod prelude {
    pub(super) use super::ffi::*;
    pub(super) use super::*;
    pub(super) use llvm_sys::core::*;
    pub(super) use llvm_sys::prelude::*;
}

pub mod facts {
    pub use super::{Analyses, Bounds, Loop, OperandKind};
}

pub mod surgery {
    pub use super::crash::abort_on_fatal_error;
    pub use super::{BackEnd, Disassembler, Format, ModuleText, NamedMetadata, ObjectFile, Part, Standalone};
}
