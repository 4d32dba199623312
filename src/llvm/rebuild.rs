//! Functions and calls, made anew with another type or other operands.

use super::prelude::*;

/// Gives parameter `i` of `to` the attributes of parameter `sources[i]` of `from`.
fn map_attributes(to: Value, from: Value, sources: &[Option<usize>], keep_return: bool) {
    let sources: Vec<u32> = sources.iter().map(|source| source.map_or(u32::MAX, |index| index as u32)).collect();
    unsafe { WhittleMapAttributes(to.raw(), from.raw(), sources.as_ptr(), sources.len(), keep_return) }
}

impl Function {
    /// Replaces the function by one of another type. Parameter `i` continues the old parameter `sources[i]`; the
    /// other old ones must be unused. Calls and `ret`s stay as they are.
    pub fn retype(self, ty: Type, sources: &[Option<usize>]) -> Function {
        assert_eq!(ty.parameters().len(), sources.len(), "one source for each parameter");
        let new = unsafe { Function::from_raw(WhittleRetypeFunction(self.raw(), ty.0)) };
        map_attributes(new.value(), self.value(), sources, ty.return_type() == self.value_type().return_type());
        let old: Vec<Argument> = self.arguments().collect();
        for (argument, source) in new.arguments().zip(sources) {
            if let &Some(source) = source {
                old[source].replace_uses_with(argument);
                argument.take_name(old[source]);
            }
        }
        assert!(old.iter().all(|argument| !argument.is_used()), "dropping a parameter that is in use");
        self.replace_uses_with(new);
        self.erase();
        new
    }
}

impl Call {
    /// Inserts a call like this one before it. `arguments` pairs each value with the old argument whose attributes it
    /// takes.
    fn rebuild(self, ty: Type, arguments: &[(Value, Option<usize>)], keep_bundles: &[bool], plain: bool) -> Call {
        let (values, sources): (Vec<Value>, Vec<_>) = arguments.iter().copied().unzip();
        assert_eq!(keep_bundles.len(), self.bundles().len(), "one decision for each bundle");
        let (list, count) = (values.as_ptr().cast(), values.len());
        let new =
            unsafe { Call::from_raw(WhittleRebuildCall(self.raw(), ty.0, list, count, keep_bundles.as_ptr(), plain)) };
        map_attributes(new.value(), self.value(), &sources, new.ty() == self.ty());
        new
    }

    fn same_arguments(self) -> Vec<(Value, Option<usize>)> {
        self.arguments().enumerate().map(|(index, value)| (value, Some(index))).collect()
    }

    /// Inserts a copy with another type. Each argument names the old one whose attributes it takes.
    pub fn copy_with_arguments(self, ty: Type, arguments: &[(Value, Option<usize>)]) -> Call {
        self.rebuild(ty, arguments, &vec![true; self.bundles().len()], false)
    }

    /// Inserts a copy that has some of the bundles.
    pub fn copy_with_bundles(self, keep: &[bool]) -> Call {
        self.rebuild(self.function_type(), &self.same_arguments(), keep, false)
    }

    /// Inserts a plain call that does what this invoke does.
    pub fn copy_as_call(self) -> Call {
        self.expect(&[Opcode::Invoke]);
        self.rebuild(self.function_type(), &self.same_arguments(), &vec![true; self.bundles().len()], true)
    }
}

impl Inst {
    /// Replaces an invoke with a call and a jump.
    pub fn change_invoke_to_call(self) {
        unsafe { WhittleChangeInvokeToCall(self.expect(&[Opcode::Invoke])) }
    }
}
