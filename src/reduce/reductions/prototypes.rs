//! Reductions of parameters, arguments and results.

use crate::llvm::{Argument, Call, Function, Module, Place};
use crate::reduce::edit::prototype::{change_call, retyping};
use crate::reduce::edit::{all_calls, by_function, legality};
use crate::reduce::sites::Sites;
use itertools::Itertools;

fn remove_parameters(module: Module, sites: &mut Sites, is_site: impl Fn(Argument) -> bool) {
    let functions = module.functions().filter(|&function| legality::can_remove_parameters(function));
    let parameters = functions.flat_map(|function| function.arguments().enumerate());
    let chosen = sites.offer(parameters.filter(|&(_, parameter)| is_site(parameter)));
    retyping(|retyper| {
        for (function, removed) in by_function(chosen, |(_, parameter)| parameter.function()) {
            retyper.remove_parameters(function, &removed.iter().map(|&(index, _)| index).collect_vec());
        }
    });
}

pub fn parameters(module: Module, sites: &mut Sites) {
    remove_parameters(module, sites, |parameter| legality::can_detach(parameter.value()));
}

pub fn unused_parameters(module: Module, sites: &mut Sites) {
    remove_parameters(module, sites, |parameter| !parameter.is_used() && !parameter.function().is_declaration());
}

/// The first argument that no function's type asks for.
fn first_loose_argument(call: Call) -> Option<usize> {
    let is_bound = call.intrinsic().is_some()
        || call.callee().as_inline_asm().is_some()
        || legality::is_must_tail(*call)
        || (0..call.arguments().len()).any(|index| call.has_attribute(Place::Parameter(index), "preallocated"));
    (!is_bound).then(|| call.target().map_or(0, |target| target.arguments().len()))
}

pub fn call_arguments(module: Module, sites: &mut Sites) {
    let loose = |call: Call| {
        let indices = first_loose_argument(call).into_iter().flat_map(move |first| first..call.arguments().len());
        indices.map(move |index| (call, index))
    };
    for removed in sites.offer(all_calls(module).flat_map(loose)).chunk_by(|left, right| left.0 == right.0) {
        let (call, old) = (removed[0].0, removed[0].0.function_type());
        let is_kept = |index: &usize| removed.binary_search_by_key(index, |&(_, index)| index).is_err();
        let parameters = old.parameters().into_iter().enumerate().filter(|(index, _)| is_kept(index));
        let ty = old.return_type().function(&parameters.map(|(_, ty)| ty).collect_vec(), old.is_variadic());
        let arguments = (0..call.arguments().len()).filter(is_kept).map(|index| (call.operand(index), Some(index)));
        change_call(call, ty, &arguments.collect_vec());
    }
}

pub fn results(module: Module, sites: &mut Sites) {
    let is_site =
        |function: &Function| !function.value_type().return_type().is_void() && legality::can_change_result(*function);
    let chosen = sites.offer(module.functions().filter(is_site));
    retyping(|retyper| chosen.into_iter().for_each(|function| _ = retyper.change_result(function, module.void_type())));
}
