//! What running calls have promised about the memory that they touch: `memory(...)`, `tail`, and the attributes of
//! pointer parameters.

use super::facts::Usage;
use super::memory::{Access, Addresses, ObjectId, Span};
use super::scalar::{Scalar, Tag};
use super::stop::{Outcome, require};
use crate::llvm::{Attributes, Module, Place};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

/// An access is checked against so many of the latest promises, which bounds its cost in a deep recursion.
const CHECKED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PromiseId(NonZeroU32);

/// Whether a function may read and write.
#[derive(Clone, Copy, Debug)]
pub struct Effects {
    arguments: [bool; 2],
    other: [bool; 2],
}

impl Effects {
    /// Reads such as `memory(read, argmem: readwrite)`.
    pub fn of(attributes: Attributes) -> Option<Self> {
        let text = attributes.get(Place::Function, "memory")?.to_string();
        let items = || text["memory(".len()..text.len() - 1].split(", ");
        let allowed = |word: &str| [word.starts_with("read"), word.ends_with("write")];
        let other = allowed(items().find(|item| !item.contains(':')).unwrap_or_default());
        let arguments = items().find_map(|item| item.strip_prefix("argmem: ")).map_or(other, allowed);
        (other != [true; 2]).then_some(Self { arguments, other })
    }
}

enum Claim {
    /// For objects that are older than the call.
    Effects(Effects, SmallVec<ObjectId, 4>),
    /// A `tail` call leaves its caller's stack slots alone.
    Tail(Vec<ObjectId>),
    Parameter {
        id: PromiseId,
        based_on: Option<PromiseId>,
        object: ObjectId,
        usage: Usage,
        /// For `noalias`, how each byte was used: the bits `THROUGH_IT`, `OTHERWISE` and `WRITTEN`.
        history: FxHashMap<usize, u8>,
    },
}

const THROUGH_IT: u8 = 1;
const OTHERWISE: u8 = 2;
const WRITTEN: u8 = 4;

struct Promise {
    claim: Claim,
    /// The objects that there were at the call.
    outside: Addresses,
}

#[derive(Default)]
pub struct Promises {
    active: Vec<Promise>,
    /// Pointers outlive a promise, so its number is never used again.
    pub made: u32,
}

impl Promises {
    pub fn count(&self) -> usize {
        self.active.len()
    }

    pub fn limit_effects(&mut self, effects: Effects, arguments: &[Scalar], outside: Addresses) {
        let object = |argument: &Scalar| if let Tag::Pointer(object, _) = argument.tag { Some(object) } else { None };
        let claim = Claim::Effects(effects, arguments.iter().filter_map(object).collect());
        self.active.push(Promise { claim, outside });
    }

    pub fn hide(&mut self, slots: &[ObjectId], outside: Addresses) {
        self.active.push(Promise { claim: Claim::Tail(slots.to_vec()), outside });
    }

    /// Marks the pointer, so that those which are based on it can be told from others.
    pub fn restrict(&mut self, pointer: &mut Scalar, usage: Usage, outside: Addresses) {
        if let (Tag::Pointer(object, based_on), true) = (pointer.tag, usage != Usage::default()) {
            self.made = self.made.wrapping_add(1);
            let id = PromiseId(NonZeroU32::MIN.saturating_add(self.made));
            let claim = Claim::Parameter { id, based_on, object, usage, history: FxHashMap::default() };
            self.active.push(Promise { claim, outside });
            pointer.tag = Tag::Pointer(object, Some(id));
        }
    }

    /// Ends all but the first `count`. A pointer in `results` goes back to what it was based on before.
    pub fn end(&mut self, count: usize, results: &mut [Scalar]) -> Outcome<()> {
        for promise in self.active.drain(count..).rev() {
            let Claim::Parameter { id, based_on, object, usage, .. } = promise.claim else { continue };
            for result in results.iter_mut().filter(|result| result.tag == Tag::Pointer(object, Some(id))) {
                require(!usage.no_capture, "a return of a pointer that was promised not to be captured")?;
                result.tag = Tag::Pointer(object, based_on);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn check_access(&mut self, pointer: &Scalar, span: Span, access: Access) -> Outcome<()> {
        let (mut basis, is_traced) =
            if let Tag::Pointer(_, basis) = pointer.tag { (basis, true) } else { (None, false) };
        for Promise { claim, outside } in self.active.iter_mut().rev().take(CHECKED) {
            match claim {
                Claim::Effects(effects, arguments) => {
                    let may = |allowed: [bool; 2]| allowed[access as usize];
                    let is_allowed = may(effects.other) || may(effects.arguments) && arguments.contains(&span.object);
                    require(is_allowed || !outside.has_given(span.object), "an access that 'memory(...)' rules out")?;
                }
                Claim::Tail(slots) => {
                    require(!slots.contains(&span.object), "a 'tail' call that uses its caller's stack")?
                }
                Claim::Parameter { id, based_on, object, usage, history } if *object == span.object => {
                    let is_based = basis == Some(*id);
                    // What a pointer with a later mark is based on was forgotten when that call returned.
                    let is_other = is_traced && basis.is_none_or(|basis| basis.0 < id.0);
                    if is_based {
                        basis = *based_on;
                        require(access == Access::Read || !usage.no_write, "a write through a 'readonly' parameter")?;
                        require(
                            access == Access::Write || !usage.no_read,
                            "a read through a 'writeonly' or 'readnone' parameter",
                        )?;
                    }
                    let how = u8::from(is_based) * THROUGH_IT + u8::from(is_other) * OTHERWISE + access as u8 * WRITTEN;
                    for offset in (span.start..span.end).take_while(|_| usage.no_alias) {
                        let seen = history.entry(offset).or_default();
                        *seen |= how;
                        require(*seen != THROUGH_IT | OTHERWISE | WRITTEN, "an access that breaks 'noalias'")?;
                    }
                }
                Claim::Parameter { .. } => {}
            }
        }
        Ok(())
    }

    /// Checks that storing a pointer in `target` captures no parameter.
    #[inline]
    pub fn check_capture(&self, stored: &Scalar, target: ObjectId) -> Outcome<()> {
        let Tag::Pointer(_, Some(basis)) = stored.tag else { return Ok(()) };
        let forbids = |promise: &Promise| {
            matches!(promise.claim, Claim::Parameter { id, usage, .. } if id == basis && usage.no_capture)
                && promise.outside.has_given(target)
        };
        require(
            !self.active.iter().rev().take(CHECKED).any(forbids),
            "a store of a pointer that was promised not to be captured",
        )
    }
}

const UNCHECKED_ATTRIBUTES: &[&str] = &[
    "allocsize",
    "dead_on_return",
    "dead_on_unwind",
    "initializes",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "nofree",
    "norecurse",
    "speculatable",
    "unsafe-fp-math",
    "writable",
];
const UNCHECKED_METADATA: &[&str] =
    &["alias.scope", "callees", "invariant.group", "invariant.load", "llvm.access.group", "noalias", "tbaa.struct"];

/// The attributes and metadata of a module's own code that the optimizer trusts and the interpreter does not check.
pub fn unchecked_promises(module: Module) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for function in module.definitions() {
        let calls = function.insts().filter_map(|inst| inst.as_call());
        let lists = calls.map(|call| (call.attributes(), call.arguments().len()));
        for (attributes, count) in lists.chain([(function.attributes(), function.arguments().len())]) {
            let all = Place::all(count).flat_map(|place| attributes.at(place)).map(|it| it.name().to_owned());
            found.extend(all.filter(|name| UNCHECKED_ATTRIBUTES.contains(&&name[..])));
        }
        for inst in function.insts() {
            let kinds = inst.metadata().into_iter().map(|(kind, _)| module.metadata_kind_name(kind));
            found.extend(kinds.filter(|name| UNCHECKED_METADATA.contains(&&name[..])).map(|name| format!("!{name}")));
            let bundles = inst.as_call().into_iter().flat_map(|call| call.bundles());
            found.extend(bundles.map(|bundle| format!("\"{}\"", bundle.tag.escape_ascii())));
        }
    }
    found
}
