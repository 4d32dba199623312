//! Removes elements from the arrays and structs that variables hold, at any depth, which changes their types.

use crate::llvm::{Constant, Module, TypeKind};
use crate::reduce::edit::legality::is_reserved;
use crate::reduce::sites::Sites;
use itertools::Itertools;

/// A constant whose elements are being gone through.
struct Open {
    whole: Constant,
    next: u32,
    kept: Vec<Constant>,
    has_changed: bool,
    is_removed: bool,
}

impl Open {
    fn new(whole: Constant, is_removed: bool) -> Self {
        Self { whole, next: 0, kept: Vec::new(), has_changed: false, is_removed }
    }

    /// `zeroinitializer` is short already, however much it stands for.
    fn next_element(&mut self) -> Option<Constant> {
        let is_spelled_out = matches!(self.whole.ty().kind(), TypeKind::Array | TypeKind::Struct)
            && !self.whole.is_zero()
            && !self.whole.is_undefined();
        self.next += 1;
        is_spelled_out.then(|| self.whole.element(self.next - 1))?
    }

    /// An array whose elements now differ in type becomes a struct.
    fn close(&self, module: Module) -> Constant {
        let ty = self.whole.ty();
        match (ty.element(), self.kept.iter().map(|element| element.ty()).all_equal()) {
            _ if !self.has_changed => self.whole,
            (Some(old), true) => {
                self.kept.first().map_or(old, |first| first.ty()).array(self.kept.len()).aggregate(&self.kept)
            }
            _ => module.constant_struct(&self.kept, ty.is_packed()),
        }
    }
}

pub fn elements(module: Module, sites: &mut Sites) {
    for variable in module.variables().filter(|&variable| !is_reserved(variable)).collect_vec() {
        let mut path = Vec::from_iter(variable.initializer().map(|whole| Open::new(whole, false)));
        while let Some(mut open) = path.pop() {
            match (open.next_element(), path.last_mut()) {
                (Some(element), _) => path.extend([open, Open::new(element, sites.offer_one())]),
                (None, Some(outer)) => {
                    outer.has_changed |= open.has_changed || open.is_removed;
                    outer.kept.extend((!open.is_removed).then(|| open.close(module)));
                }
                (None, None) if open.has_changed => _ = variable.with_content(open.close(module)),
                (None, None) => {}
            }
        }
    }
}
