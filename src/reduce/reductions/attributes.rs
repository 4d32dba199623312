//! Reductions of the attributes of functions, calls and variables.

use crate::llvm::{Attribute, Attributes, Call, Function, Module, Place};
use crate::reduce::edit::legality;
use crate::reduce::sites::Sites;
use itertools::Itertools;

/// The first of each pair is valid only beside the second.
const REQUIRES: &[(&str, &str)] = &[
    ("optnone", "noinline"),
    ("sign-return-address-key", "sign-return-address"),
    ("sign-return-address", "sign-return-address-key"),
];

/// Values and calls elsewhere rely on these.
const STRUCTURAL: &[&str] = &["elementtype", "immarg", "inalloca", "preallocated", "swifterror"];

type Site = (Attributes, Place, Attribute);

fn listed(attributes: Attributes, parameters: usize, stays: impl Fn(Attribute) -> bool) -> Vec<Site> {
    let at = |place| attributes.at(place).into_iter().map(move |attribute| (attributes, place, attribute));
    let can_go = |&(.., attribute): &Site| !STRUCTURAL.contains(&attribute.name()) && !stays(attribute);
    Place::all(parameters).flat_map(at).filter(can_go).collect()
}

pub fn any(module: Module, sites: &mut Sites) {
    let is_convergence_token = |function: Function| function.name().starts_with("llvm.experimental.convergence.");
    let controls_convergence = module.functions().any(is_convergence_token);
    let is_needed = |attribute: Attribute| controls_convergence && attribute.name() == "convergent";

    let of_call = |call: Call| {
        let is_bound =
            legality::is_must_tail(*call) || legality::is_picky_intrinsic(call) && !legality::is_lifetime_marker(*call);
        listed(call.attributes(), if is_bound { 0 } else { call.arguments().len() }, is_needed)
    };
    let of_function = |function: Function| {
        let parameters = if legality::can_remove_parameters(function) { function.arguments().len() } else { 0 };
        let is_promised = |attribute: Attribute| {
            let promises = |call: Call| call.attributes().has(Place::Function, "speculatable");
            attribute.name() == "speculatable" && legality::direct_calls(function).into_iter().any(promises)
        };
        let own = listed(function.attributes(), parameters, |attribute| is_needed(attribute) || is_promised(attribute));
        own.into_iter().chain(function.insts().filter_map(|inst| inst.as_call()).flat_map(of_call))
    };
    for variable in module.variables() {
        let chosen = sites.offer(0..variable.variable_attribute_count());
        chosen.into_iter().rev().for_each(|index| variable.remove_variable_attribute(index));
    }
    // An intrinsic gets its attributes back when it is read.
    let functions = module.functions().filter(|function| function.intrinsic().is_none());
    for (attributes, place, attribute) in sites.offer(functions.flat_map(of_function)) {
        attributes.remove(place, attribute);
        for (dependent, _) in REQUIRES.iter().filter(|(_, required)| *required == attribute.name()) {
            let stranded = attributes.at(place).into_iter().filter(|other| other.name() == *dependent);
            stranded.for_each(|other| attributes.remove(place, other));
        }
    }
}

pub fn target_features(module: Module, sites: &mut Sites) {
    for function in module.functions() {
        let attributes = function.attributes().at(Place::Function);
        let Some(attribute) = attributes.iter().find(|attribute| attribute.name() == "target-features") else {
            continue;
        };
        let features = attribute.text().unwrap_or_default().split(|&byte| byte == b',').collect_vec();
        let kept = features.iter().copied().filter(|_| !sites.offer_one()).collect_vec();
        if kept.is_empty() {
            function.attributes().remove(Place::Function, *attribute);
        } else if kept.len() < features.len() {
            function.set_string_attribute(attribute.name(), &kept.join(&b','));
        }
    }
}
