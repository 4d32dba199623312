//! What the machine code of a changed function must still be like, taken together with the new functions that it calls.

use super::{Code, Measurements};
use crate::llvm::Function;
use crate::size::transaction::{Forward, Transaction};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A function's stack may grow by this share, and by this many pointers.
const FRAME_GROWTH: f32 = 0.125;
const SPARE_POINTERS: u64 = 14;
/// Under an operating system, the stack of a function that does not recurse may also double, up to this many pointers.
const AMPLE_POINTERS: u64 = 26;
/// The callee of an indirect call.
const INDIRECT: &str = "";

/// A function with all the new ones that it reaches.
#[derive(Clone, Default)]
struct Chain<'a> {
    stack_bytes: u64,
    divides: bool,
    /// How many ways lead to each callee by jumps alone.
    jumps: BTreeMap<&'a str, usize>,
    callees: FxHashSet<&'a str>,
    library_calls: Vec<&'a str>,
}

pub struct Chains<'a> {
    transaction: &'a Transaction,
    new: &'a Measurements,
    of_created: FxHashMap<String, Chain<'a>>,
    /// By the name of each merged function, that of its body, which its callers may now call in its place.
    bodies: FxHashMap<String, String>,
    pointer_bytes: u64,
}

impl<'a> Chains<'a> {
    pub fn new(transaction: &'a Transaction, new: &'a Measurements) -> Self {
        let body = |(function, forward): (&Function, Option<Forward>)| match forward {
            Some(Forward::Body(body)) => Some((function.name(), body.name())),
            _ => None,
        };
        let bodies = transaction.changed.iter().map(|(function, it)| (function, it.forward)).filter_map(body).collect();
        let pointer_bytes = transaction.changed.keys().next().map_or(0, |it| it.module().pointer_bytes().into());
        let mut chains = Self { transaction, new, of_created: FxHashMap::default(), bodies, pointer_bytes };
        // A helper calls only later ones. A merged body calls others only in place of their members.
        let is_body: FxHashSet<&String> = chains.bodies.values().collect();
        let (bodies, helpers): (Vec<&Function>, Vec<_>) =
            transaction.created.iter().rev().partition(|it| is_body.contains(&it.name()));
        for function in helpers {
            let chain = chains.chain(&new[function], |_| true);
            chains.of_created.insert(function.name(), chain);
        }
        for function in bodies {
            let chain = chains.chain(&new[function], |_| false);
            chains.of_created.insert(function.name(), chain);
        }
        chains
    }

    /// `follows` tells the new functions that hold code of this one.
    fn chain(&self, code: &'a Code, follows: impl Fn(&str) -> bool) -> Chain<'a> {
        let mut chain = Chain { stack_bytes: code.frame_bytes, divides: code.divisions > 0, ..Chain::default() };
        chain.library_calls.extend(code.library_calls.iter().map(String::as_str));
        for (callee, is_jump) in code.calls.iter().map(|it| (it, false)).chain(code.jumps.iter().map(|it| (it, true))) {
            chain.callees.insert(callee);
            *chain.jumps.entry(callee).or_default() += usize::from(is_jump);
            let Some(inner) = self.of_created.get(callee).filter(|_| follows(callee)) else { continue };
            let below = if is_jump { 0 } else { code.frame_bytes + self.pointer_bytes };
            chain.stack_bytes = chain.stack_bytes.max(below + inner.stack_bytes);
            chain.divides |= inner.divides;
            chain.callees.extend(&inner.callees);
            chain.library_calls.extend(&inner.library_calls);
            for (callee, ways) in inner.jumps.iter().filter(|_| is_jump) {
                *chain.jumps.entry(callee).or_default() += ways;
            }
        }
        chain.library_calls.sort_unstable();
        chain.library_calls.dedup();
        chain
    }

    /// Whether any large function may call this new one. A merged body is judged with its members.
    pub fn is_harmless(&self, created: Function) -> bool {
        let chain = &self.of_created[&created.name()];
        !self.bodies.is_empty()
            || !chain.divides
                && chain.library_calls.is_empty()
                && chain.stack_bytes < (SPARE_POINTERS - 4) * self.pointer_bytes
    }

    /// The stack that `function` may still gain in later rounds, or why it may not stay changed. If it `is_erased`, its
    /// callers call its body.
    pub fn check(&self, function: Function, old: &Measurements, is_erased: bool) -> Result<u64, String> {
        let (code, original) = (&self.new[&function], &self.transaction.changed[&function]);
        let expand = |code, callee: &Function| with_inlined(code, &callee.name(), &old[callee]);
        let old = &original.inlined.iter().fold(old[&function].clone(), expand);
        let chain = match original.forward {
            Some(Forward::Twin) if code.jumps.is_empty() && !old.jumps.is_empty() => return Err(LOST_JUMP.into()),
            Some(Forward::Twin) => return Ok(0),
            Some(Forward::Body(body)) if is_erased => self.of_created[&body.name()].clone(),
            Some(Forward::Body(body)) => self.chain(code, |callee| callee == body.name()),
            None | Some(Forward::Callers) => self.chain(code, |_| self.bodies.is_empty()),
        };
        let most_stack = old.frame_bytes
            + original.spare_stack.unwrap_or_else(|| {
                let ample = if original.has_ample_stack { AMPLE_POINTERS * self.pointer_bytes } else { 0 };
                (FRAME_GROWTH * old.frame_bytes as f32) as u64
                    + SPARE_POINTERS * self.pointer_bytes
                    + ample.min(old.frame_bytes)
            });
        let is_new = |callee: &&&str| !old.library_calls.iter().any(|it| it == *callee);
        let loses_jump = if original.joins_jumps { jump_became_call(old, code) } else { self.loses_jump(old, &chain) };
        if chain.stack_bytes > most_stack {
            Err(format!("its stack would grow from {} to {} bytes", old.frame_bytes, chain.stack_bytes))
        } else if let Some(callee) = chain.library_calls.iter().find(is_new) {
            Err(format!("it would call {callee}"))
        } else if chain.divides && old.divisions == 0 {
            Err("it would gain a division".into())
        } else if loses_jump {
            Err(LOST_JUMP.into())
        } else {
            Ok(most_stack - chain.stack_bytes)
        }
    }

    /// A tail call that keeps its frame can make bounded recursion overflow the stack.
    fn loses_jump(&self, old: &Code, chain: &Chain) -> bool {
        let now_called = |callee: &str| -> String {
            match self.bodies.get(callee) {
                _ if chain.callees.contains(callee) => callee.into(),
                Some(body) if chain.callees.contains(body.as_str()) => body.clone(),
                // It has become a parameter.
                _ => INDIRECT.into(),
            }
        };
        let needed = old.jumps.iter().map(|callee| now_called(callee)).counts();
        needed.iter().any(|(callee, count)| chain.jumps.get(callee.as_str()).unwrap_or(&0) < count)
    }
}

/// Whether a tail call keeps its frame, where equal jumps may have been joined, so that fewer are no loss.
fn jump_became_call(old: &Code, new: &Code) -> bool {
    let (before, after) = (old.calls.iter().counts(), new.calls.iter().counts());
    old.jumps.iter().unique().any(|callee| !new.jumps.contains(callee) || after.get(callee) > before.get(callee))
}

/// What `caller` may be like once it holds the code of `callee`, which is called `name`. Its frame gets no more room,
/// since all its other calls would run below that too.
fn with_inlined(mut caller: Code, name: &str, callee: &Code) -> Code {
    if caller.jumps.extract_if(.., |it| it == name).count() > 0 {
        caller.jumps.extend_from_slice(&callee.jumps);
    }
    caller.divisions += callee.divisions;
    caller.library_calls.extend_from_slice(&callee.library_calls);
    caller
}

const LOST_JUMP: &str = "a tail call would keep its frame";
