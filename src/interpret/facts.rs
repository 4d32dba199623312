//! What attributes and metadata say about one value.

use super::World;
use super::float::Rules;
use super::memory::{Access, Memory};
use super::scalar::{Kind, Scalar, mask};
use super::stop::{Outcome, undefined, unknown};
use crate::llvm::{Attributes, Flags, Inst, Module, Opcode, Place};
use itertools::Itertools;

/// Broken, these make the value poison. Only `noundef` and `dereferenceable` make the behaviour undefined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    noundef: bool,
    nonnull: bool,
    pub alignment: Option<u64>,
    dereferenceable: u64,
    dereferenceable_or_null: u64,
    /// Half-open, and they may wrap. With none, any value is allowed.
    ranges: Vec<(u128, u128)>,
    forbidden_classes: u32,
    /// The size of the copy that the callee gets.
    pub by_value: Option<u64>,
    pub is_returned: bool,
    /// `zeroext` or `signext`, as an opcode.
    pub extension: Option<Opcode>,
    pub usage: Usage,
}

/// How a function may use a pointer parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub no_read: bool,
    pub no_write: bool,
    pub no_alias: bool,
    pub no_capture: bool,
}

impl Usage {
    pub fn and(self, other: Self) -> Self {
        Self {
            no_read: self.no_read || other.no_read,
            no_write: self.no_write || other.no_write,
            no_alias: self.no_alias || other.no_alias,
            no_capture: self.no_capture || other.no_capture,
        }
    }
}

impl Facts {
    fn if_any(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }

    pub fn of_attributes(attributes: Attributes, place: Place, module: Module) -> Outcome<Option<Box<Self>>> {
        let mut facts = Self::default();
        for attribute in attributes.at(place) {
            match attribute.name() {
                "noundef" => facts.noundef = true,
                "nonnull" => facts.nonnull = true,
                "align" => facts.alignment = Some(attribute.number()),
                "dereferenceable" => facts.dereferenceable = attribute.number(),
                "dereferenceable_or_null" => facts.dereferenceable_or_null = attribute.number(),
                "nofpclass" => facts.forbidden_classes = attribute.number() as u32,
                "range" => {
                    // As in `range(i8 -1, 5)`.
                    let text = attribute.to_string();
                    let bounds = text.split([' ', ',', ')']).filter_map(|word| word.parse::<i128>().ok());
                    facts.ranges.extend(bounds.map(|bound| bound as u128).collect_tuple::<(_, _)>());
                }
                "byval" => facts.by_value = attribute.ty().map(|ty| module.layout().allocated_bytes(ty)),
                "zeroext" => facts.extension = Some(Opcode::ZExt),
                "signext" => facts.extension = Some(Opcode::SExt),
                "returned" => facts.is_returned = true,
                "readnone" => (facts.usage.no_read, facts.usage.no_write) = (true, true),
                "readonly" => facts.usage.no_write = true,
                "writeonly" => facts.usage.no_read = true,
                "noalias" => facts.usage.no_alias = true,
                "nocapture" => facts.usage.no_capture = true,
                "captures" => facts.usage.no_capture = attribute.to_string() == "captures(none)",
                name @ ("inalloca" | "preallocated" | "swifterror") => return unknown(format!("'{name}'")),
                _ => {}
            }
        }
        Ok(facts.if_any())
    }

    /// Adds the metadata of a load or call.
    pub fn with_metadata(facts: Option<Box<Self>>, inst: Inst) -> Option<Box<Self>> {
        let (mut facts, module) = (facts.map(|facts| *facts).unwrap_or_default(), inst.function().module());
        for (kind, node) in inst.metadata() {
            let numbers =
                || module.metadata_value(node).metadata_fields().into_iter().filter_map(|it| it.as_unsigned());
            let number = || numbers().next().unwrap_or(0) as u64;
            match &module.metadata_kind_name(kind)[..] {
                "noundef" => facts.noundef = true,
                "nonnull" => facts.nonnull = true,
                "align" => facts.alignment = Some(number()),
                "dereferenceable" => facts.dereferenceable = number(),
                "dereferenceable_or_null" => facts.dereferenceable_or_null = number(),
                "nofpclass" => facts.forbidden_classes = number() as u32,
                "range" => facts.ranges = numbers().tuples().collect(),
                _ => {}
            }
        }
        facts.if_any()
    }

    fn is_broken(&self, bits: u128, kind: Kind) -> bool {
        match kind {
            Kind::Integer(width) => {
                let distance = |from: u128, to: u128| to.wrapping_sub(from) & mask(width);
                !self.ranges.is_empty()
                    && !self.ranges.iter().any(|&(low, high)| distance(low, bits) < distance(low, high))
            }
            Kind::Float(width) => {
                let class = Rules { width, flags: Flags::empty(), world: World::First }.class(bits);
                class.is_ok_and(|class| class & self.forbidden_classes != 0)
            }
            // On `byval`, the alignment is that of the copy.
            Kind::Pointer(_) => {
                let alignment = self.alignment.filter(|_| self.by_value.is_none());
                self.nonnull && bits == 0 || alignment.is_some_and(|alignment| !bits.is_multiple_of(alignment.into()))
            }
        }
    }

    /// Applies the facts to each scalar of a value, whose first is of `kind`.
    pub fn apply(&self, scalars: &mut [Scalar], kind: Kind, memory: &Memory) -> Outcome<()> {
        for scalar in scalars {
            if scalar.is_defined() && self.is_broken(scalar.bits, kind) {
                if self.noundef {
                    return undefined("a 'noundef' value that breaks its 'nonnull', 'align', 'range' or 'nofpclass'");
                }
                *scalar = Scalar::POISON;
            }
            if self.noundef {
                scalar.defined("'noundef' on")?;
            }
            let size = self.dereferenceable.max(if scalar.bits == 0 { 0 } else { self.dereferenceable_or_null });
            let is_opaque = |fault: &super::stop::Fault| matches!(fault, super::stop::Fault::Unknown(_));
            if size > 0 && memory.find(scalar, size, 1, Access::Read).is_err_and(|fault| !is_opaque(&fault)) {
                return undefined(format!("a pointer that is not 'dereferenceable({size})'"));
            }
        }
        Ok(())
    }
}
