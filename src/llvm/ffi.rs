//! The shim's bindings, and conversions between C's data and Rust's.
#![allow(non_snake_case, non_upper_case_globals)]

use llvm_sys::prelude::*;
use std::ffi::{CStr, c_char, c_void};

include!(concat!(env!("OUT_DIR"), "/shim.rs"));
#[cfg(test)]
include!(concat!(env!("OUT_DIR"), "/link_llvm.rs"));

/// The getters that return a C enum, declared with integers: a Rust enum may hold no unknown value.
#[allow(clashing_extern_declarations)]
pub mod numbered {
    use llvm_sys::prelude::*;

    unsafe extern "C" {
        pub fn LLVMGetInstructionOpcode(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetTypeKind(ty: LLVMTypeRef) -> u32;
        pub fn LLVMGetICmpPredicate(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetFCmpPredicate(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetOrdering(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetCmpXchgSuccessOrdering(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetCmpXchgFailureOrdering(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetAtomicRMWBinOp(inst: LLVMValueRef) -> u32;
        pub fn LLVMGetTailCallKind(call: LLVMValueRef) -> u32;
        pub fn LLVMGetLinkage(global: LLVMValueRef) -> u32;
        pub fn LLVMGetVisibility(global: LLVMValueRef) -> u32;
        pub fn LLVMGetUnnamedAddress(global: LLVMValueRef) -> u32;
    }
}

/// The name given to values that get none.
pub const UNNAMED: *const c_char = c"".as_ptr();

pub fn non_null<T>(pointer: *mut T) -> Option<*mut T> {
    (!pointer.is_null()).then_some(pointer)
}

/// # Safety
/// `data` points to `size` bytes that outlive `'a`, unless `size` is zero.
pub unsafe fn borrow_bytes<'a>(data: *const c_char, size: usize) -> &'a [u8] {
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), size) } }
}

/// Calls a getter that returns its length through a pointer.
///
/// # Safety
/// As for `borrow_bytes`.
pub unsafe fn sized_bytes<'a>(get: impl FnOnce(*mut usize) -> *const c_char) -> &'a [u8] {
    let mut size = 0;
    let data = get(&mut size);
    unsafe { borrow_bytes(data, size) }
}

/// # Safety
/// `message` is null, or a string that LLVM allocated for the caller.
pub unsafe fn take_message(message: *mut c_char) -> String {
    let text = non_null(message).map(|message| unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned());
    unsafe { llvm_sys::core::LLVMDisposeMessage(message) };
    text.unwrap_or_default()
}

/// Calls a getter that fills an array.
///
/// # Safety
/// `fill` writes exactly `count` elements.
pub unsafe fn filled<T>(count: u32, fill: impl FnOnce(*mut T)) -> Vec<T> {
    let mut elements = Vec::with_capacity(count as usize);
    fill(elements.as_mut_ptr());
    unsafe { elements.set_len(count as usize) };
    elements
}

/// Walks one of LLVM's lists. It reads one link ahead, so the caller may erase the element in hand.
///
/// # Safety
/// `first` is null or an element on which `next` is valid.
pub unsafe fn walk<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    std::iter::successors(non_null(first), move |&element| non_null(unsafe { next(element) }))
}

impl WhittleText {
    /// # Safety
    /// As for `borrow_bytes`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        unsafe { borrow_bytes(self.Data, self.Size) }
    }
}

impl From<&[u8]> for WhittleText {
    fn from(bytes: &[u8]) -> Self {
        Self { Data: bytes.as_ptr().cast(), Size: bytes.len() }
    }
}

impl From<&str> for WhittleText {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

/// What `produce` returns, and the bytes that it wrote to the sink.
pub fn collect_bytes<T>(produce: impl FnOnce(WhittleSink) -> T) -> (T, Vec<u8>) {
    unsafe extern "C" fn append(target: *mut c_void, text: WhittleText) {
        unsafe { (*target.cast::<Vec<u8>>()).extend_from_slice(text.bytes()) };
    }
    let mut bytes = Vec::new();
    (produce(WhittleSink { Target: (&raw mut bytes).cast(), Write: Some(append) }), bytes)
}

pub fn collect_text(produce: impl FnOnce(WhittleSink)) -> String {
    String::from_utf8_lossy(&collect_bytes(produce).1).into_owned()
}

/// Runs a shim call that returns false after writing its error to the sink.
pub fn attempt(call: impl FnOnce(WhittleSink) -> bool) -> anyhow::Result<()> {
    let (succeeded, error) = collect_bytes(call);
    anyhow::ensure!(succeeded, "{}", String::from_utf8_lossy(&error).trim_end());
    Ok(())
}

/// The pointers that `produce` writes to the sink.
pub fn collect_pointers<T>(produce: impl FnOnce(WhittleSink)) -> Vec<*mut T> {
    let bytes = collect_bytes(produce).1;
    bytes.as_chunks().0.iter().map(|&word| std::ptr::with_exposed_provenance_mut(usize::from_ne_bytes(word))).collect()
}
