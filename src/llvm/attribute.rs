//! Attributes of functions and call sites.

use super::prelude::*;

/// Equal attributes of one context have equal handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Attribute(LLVMAttributeRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Function,
    Return,
    Parameter(usize),
}

/// The attribute list of one function or call.
#[derive(Clone, Copy)]
pub struct Attributes {
    holder: LLVMValueRef,
    of_call: bool,
}

/// Equal for equal lists of one context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeListId(usize);

impl AttributeListId {
    /// It differs from run to run.
    pub fn number(self) -> u64 {
        self.0 as u64
    }
}

/// Zero for a name that this LLVM does not know.
fn kind_named(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Place::Function => u32::MAX,
            Place::Return => 0,
            Place::Parameter(index) => index as u32 + 1,
        }
    }

    /// Every place of a function or call with that many arguments.
    pub fn all(arguments: usize) -> impl Iterator<Item = Place> + Clone {
        [Place::Function, Place::Return].into_iter().chain((0..arguments).map(Place::Parameter))
    }
}

impl Attribute {
    /// Tells attributes apart within one context. It differs from run to run.
    pub fn id(self) -> u64 {
        self.0.addr() as u64
    }

    /// The keyword or string key; empty if it is not UTF-8.
    pub fn name(&self) -> &str {
        let bytes = unsafe { WhittleGetAttributeName(self.0).bytes() };
        // Keywords are ASCII.
        if self.is_string() {
            std::str::from_utf8(bytes).unwrap_or_default()
        } else {
            unsafe { std::str::from_utf8_unchecked(bytes) }
        }
    }

    pub fn is_string(self) -> bool {
        unsafe { LLVMIsStringAttribute(self.0) != 0 }
    }

    /// The number of an enum attribute, or zero where it has none.
    pub fn number(self) -> u64 {
        unsafe { if LLVMIsEnumAttribute(self.0) != 0 { LLVMGetEnumAttributeValue(self.0) } else { 0 } }
    }

    /// The type of an attribute such as `byval`.
    pub fn ty(self) -> Option<Type> {
        unsafe { (LLVMIsTypeAttribute(self.0) != 0).then(|| Type(LLVMGetTypeAttributeValue(self.0))) }
    }

    /// The value of a string attribute.
    pub fn text(&self) -> Option<&[u8]> {
        let mut size = 0;
        let data = self.is_string().then(|| unsafe { LLVMGetStringAttributeValue(self.0, &mut size) })?;
        Some(unsafe { borrow_bytes(data, size as usize) })
    }
}

impl std::fmt::Display for Attribute {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&collect_text(|sink| unsafe { WhittlePrintAttribute(self.0, sink) }))
    }
}

impl Function {
    pub fn attributes(self) -> Attributes {
        Attributes { holder: self.raw(), of_call: false }
    }

    /// Adds or replaces a string attribute of the function itself.
    pub fn set_string_attribute(self, key: &str, text: &[u8]) {
        let (context, key_size, text_size) = (self.ty().context(), key.len() as u32, text.len() as u32);
        unsafe {
            let attribute =
                LLVMCreateStringAttribute(context, key.as_ptr().cast(), key_size, text.as_ptr().cast(), text_size);
            LLVMAddAttributeAtIndex(self.raw(), llvm_sys::LLVMAttributeFunctionIndex, attribute);
        }
    }
}

impl Call {
    /// Those of the call site alone.
    pub fn attributes(self) -> Attributes {
        Attributes { holder: self.raw(), of_call: true }
    }
}

impl Attributes {
    fn pick<T>(self, for_call: T, for_function: T) -> T {
        if self.of_call { for_call } else { for_function }
    }

    pub fn id(self) -> AttributeListId {
        AttributeListId(unsafe { WhittleGetAttributeListId(self.holder) }.addr())
    }

    pub fn at(self, place: Place) -> Vec<Attribute> {
        let count =
            self.pick::<unsafe extern "C" fn(_, _) -> _>(LLVMGetCallSiteAttributeCount, LLVMGetAttributeCountAtIndex);
        let read = self.pick::<unsafe extern "C" fn(_, _, _)>(LLVMGetCallSiteAttributes, LLVMGetAttributesAtIndex);
        let index = place.index();
        unsafe { filled(count(self.holder, index), |out: *mut Attribute| read(self.holder, index, out.cast())) }
    }

    /// By its keyword, such as `nounwind`, or else by its string key.
    pub fn get(self, place: Place, name: &str) -> Option<Attribute> {
        type ByKey = unsafe extern "C" fn(LLVMValueRef, u32, *const std::ffi::c_char, u32) -> LLVMAttributeRef;
        let by_kind =
            self.pick::<unsafe extern "C" fn(_, _, _) -> _>(LLVMGetCallSiteEnumAttribute, LLVMGetEnumAttributeAtIndex);
        let by_key = self.pick::<ByKey>(LLVMGetCallSiteStringAttribute, LLVMGetStringAttributeAtIndex);
        let raw = match kind_named(name) {
            0 => unsafe { by_key(self.holder, place.index(), name.as_ptr().cast(), name.len() as u32) },
            kind => unsafe { by_kind(self.holder, place.index(), kind) },
        };
        non_null(raw).map(Attribute)
    }

    pub fn has(self, place: Place, name: &str) -> bool {
        self.get(place, name).is_some()
    }

    /// Replaces an attribute of the same name.
    pub fn add(self, place: Place, attribute: Attribute) {
        let add = self.pick::<unsafe extern "C" fn(_, _, _)>(LLVMAddCallSiteAttribute, LLVMAddAttributeAtIndex);
        unsafe { add(self.holder, place.index(), attribute.0) }
    }

    /// Adds an enum attribute that has no value.
    pub fn add_keyword(self, place: Place, name: &str) {
        let kind = kind_named(name);
        assert_ne!(kind, 0, "no attribute is named {name}");
        let context = unsafe { Value::from_raw(self.holder) }.ty().context();
        self.add(place, Attribute(unsafe { LLVMCreateEnumAttribute(context, kind, 0) }));
    }

    /// Removes the attribute of that name.
    pub fn remove(self, place: Place, attribute: Attribute) {
        let (holder, index) = (self.holder, place.index());
        let name = unsafe { WhittleGetAttributeName(attribute.0) };
        unsafe {
            match (attribute.is_string(), self.of_call) {
                (true, true) => LLVMRemoveCallSiteStringAttribute(holder, index, name.Data, name.Size as u32),
                (true, false) => LLVMRemoveStringAttributeAtIndex(holder, index, name.Data, name.Size as u32),
                (false, true) => LLVMRemoveCallSiteEnumAttribute(holder, index, LLVMGetEnumAttributeKind(attribute.0)),
                (false, false) => LLVMRemoveEnumAttributeAtIndex(holder, index, LLVMGetEnumAttributeKind(attribute.0)),
            }
        }
    }
}
