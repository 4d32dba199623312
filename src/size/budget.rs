//! How many bytes each entry point may still gain.
//!
//! Compiled file by file, a public function may be all that a program uses of its file. A helper that it shares with
//! others then saves nothing, and costs a call and an unwind entry. So each root of `References` has an account of what
//! the rewrites add to and take from the code that it reaches, and the balance may hardly rise above zero.

use super::measure::length;
use crate::analysis::references::{Node, References, Roots, union};
use crate::llvm::{Function, Linkage, Module, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What a root may gain for each instruction that it reaches: 0.5% of 1.2 bytes, and real code takes more.
const BYTES_PER_INSTRUCTION: f32 = 0.006;

/// The bytes that each root has gained in earlier rounds, by its name.
pub type Balances = FxHashMap<Vec<u8>, f32>;

/// A change of size in code that these roots reach.
pub struct Growth {
    pub roots: Roots,
    pub bytes: f32,
}

struct Account {
    name: Vec<u8>,
    /// What it may gain in all, and what is left of that.
    slack: f32,
    room: f32,
    /// What the rewrites of this round are expected to add.
    reserved: f32,
}

pub struct Budget<'a> {
    /// The roots of each function, as they were before the round.
    roots: FxHashMap<Function, Roots>,
    accounts: FxHashMap<Node, Account>,
    balances: &'a mut Balances,
}

impl<'a> Budget<'a> {
    pub fn new(module: Module, references: &References, balances: &'a mut Balances) -> Self {
        let roots_of = |function: Function| Some((function, references.roots(*function)?.clone()));
        let roots: FxHashMap<Function, Roots> = module.definitions().filter_map(roots_of).collect();
        let mut instructions: FxHashMap<*const [Node], (&Roots, usize)> = FxHashMap::default();
        for (function, set) in &roots {
            instructions.entry(Rc::as_ptr(set)).or_insert((set, 0)).1 += length(*function);
        }
        let mut reached: FxHashMap<Node, usize> = FxHashMap::default();
        for (set, count) in instructions.into_values() {
            set.iter().for_each(|&root| *reached.entry(root).or_default() += count);
        }
        // A file that uses an inline function has a copy of its own, so nobody comes to this file for it.
        let account = |(root, count): (Node, usize)| {
            let global = references
                .global(root)
                .filter(|it| !matches!(it.linkage(), Linkage::LinkOnce | Linkage::LinkOnceOdr))?;
            let name = global.name_bytes();
            let slack = BYTES_PER_INSTRUCTION * count as f32;
            let room = slack - balances.get(&name).unwrap_or(&0.0);
            Some((root, Account { name, slack, room, reserved: 0.0 }))
        };
        Self { accounts: reached.into_iter().filter_map(account).collect(), roots, balances }
    }

    pub fn has_account(&self, root: Node) -> bool {
        self.accounts.contains_key(&root)
    }

    /// A function that this round made has the roots of its users.
    pub fn roots(&self, function: Function) -> Roots {
        let users = || function.users().filter_map(Value::as_inst).filter_map(|user| self.roots.get(&user.function()));
        self.roots.get(&function).cloned().unwrap_or_else(|| union(users()))
    }

    /// The bytes that the smallest of the entry points which reach `function` may gain.
    pub fn least_slack(&self, function: Function) -> f32 {
        let roots = self.roots(function);
        roots.iter().filter_map(|root| Some(self.accounts.get(root)?.slack)).fold(f32::INFINITY, f32::min)
    }

    fn totals(&self, changes: &[Growth]) -> FxHashMap<Node, f32> {
        let mut totals = FxHashMap::default();
        for Growth { roots, bytes } in changes {
            roots
                .iter()
                .filter(|root| self.has_account(**root))
                .for_each(|&root| *totals.entry(root).or_default() += bytes);
        }
        totals
    }

    /// The roots that cannot afford `changes` on top of what is reserved, in order.
    pub fn overdrawn(&self, changes: &[Growth]) -> Vec<Node> {
        let is_over = |(root, bytes): &(Node, f32)| {
            *bytes > 0.0 && self.accounts[root].reserved + bytes > self.accounts[root].room
        };
        let mut roots: Vec<Node> = self.totals(changes).into_iter().filter(is_over).map(|(root, _)| root).collect();
        roots.sort_unstable();
        roots
    }

    pub fn reserve(&mut self, changes: &[Growth]) {
        for (root, bytes) in self.totals(changes) {
            self.accounts.entry(root).and_modify(|account| account.reserved += bytes);
        }
    }

    /// Forgets the estimates, once the real sizes are known.
    pub fn release(&mut self) {
        self.accounts.values_mut().for_each(|account| account.reserved = 0.0);
    }

    /// Carries what is reserved over to later rounds.
    pub fn close(self) {
        for account in self.accounts.into_values().filter(|account| account.reserved != 0.0) {
            *self.balances.entry(account.name).or_default() += account.reserved;
        }
    }
}
