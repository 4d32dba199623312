//! Debug records, while they are out of their block.

use super::prelude::*;

/// A detached record. Dropping it deletes it.
pub struct Record {
    raw: LLVMDbgRecordRef,
    facts: WhittleRecordFacts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// From here on, the variable has this value.
    Value,
    /// As `Value`, and linked to a store.
    Assign,
    /// A variable's home for its whole life, or a label.
    Other,
}

/// Equal for the records of one inlined copy of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordSubject(usize, usize);

impl Inst {
    /// Detaches the records that stand before this instruction.
    pub fn take_records(self) -> impl Iterator<Item = Record> {
        std::iter::from_fn(move || unsafe { non_null(WhittleTakeRecord(self.raw())).map(|raw| Record::own(raw)) })
    }
}

impl Record {
    /// # Safety
    /// `raw` is a detached record with no other owner.
    unsafe fn own(raw: LLVMDbgRecordRef) -> Self {
        Self { raw, facts: unsafe { WhittleDescribeRecord(raw) } }
    }

    #[allow(non_upper_case_globals)]
    pub fn kind(&self) -> RecordKind {
        match self.facts.Kind {
            WhittleRecordValue => RecordKind::Value,
            WhittleRecordAssign => RecordKind::Assign,
            WhittleRecordOther => RecordKind::Other,
            kind => panic!("unknown kind of record {kind}"),
        }
    }

    pub fn subject(&self) -> RecordSubject {
        RecordSubject(self.facts.Subject.addr(), self.facts.InlinedAt.addr())
    }

    /// The values from which the variable is computed.
    pub fn locations(&self) -> impl Iterator<Item = Value> {
        (0..self.facts.LocationCount).filter_map(|at| unsafe {
            non_null(WhittleGetRecordLocation(self.raw, at)).map(|raw| Value::from_raw(raw))
        })
    }

    /// A copy that says that the variable's value is unknown.
    pub fn without_location(&self) -> Record {
        assert_ne!(self.kind(), RecordKind::Other, "this record gives no value");
        unsafe { Self::own(WhittleCopyRecordWithoutLocation(self.raw)) }
    }

    /// Puts it after the records that already stand before `inst`.
    pub fn insert_before(self, inst: Inst) {
        assert!(inst.as_phi().is_none(), "no record may stand before a phi");
        unsafe { WhittleInsertRecord(std::mem::ManuallyDrop::new(self).raw, inst.raw()) }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        unsafe { WhittleDeleteRecord(self.raw) }
    }
}
