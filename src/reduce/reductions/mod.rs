//! The table of reductions.

mod aggregates;
mod attributes;
mod blocks;
mod calls;
mod globals;
mod instructions;
mod isolate;
mod metadata;
mod names;
mod operands;
mod prototypes;
mod recorded;
mod simplify_cfg;

use super::sites::Sites;
use crate::interpret::Moment;
use crate::llvm::Module;
use crate::llvm::surgery::{ModuleText, Part};
use anyhow::{Context, Result};
use operands::Simple;

/// How the engine uses a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Search,
    /// Sites that are applied together share something, so a search keeps applying them to the module it began with.
    Replayed,
    /// Few failures depend on what it removes, so it is first tried together with the others of its kind.
    Tidy,
    /// Runs LLVM's own passes, so the engine applies it in a fork, and only takes a result with fewer instructions.
    LastResort,
    OnRequest,
}

pub struct Reduction {
    pub name: &'static str,
    pub summary: &'static str,
    pub role: Role,
    run: fn(Module, &mut Sites),
}

impl Reduction {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = REDUCTIONS.iter().find(|reduction| reduction.name == name);
        found.with_context(|| format!("no reduction is named '{name}'; the names are {}", names().join(", ")))
    }

    pub fn named_or_recorded(name: &str) -> Result<&'static Self> {
        RECORDED.iter().find(|reduction| reduction.name == name).map_or_else(|| Self::named(name), Ok)
    }

    /// Applies the chosen sites, and returns how many there were to choose from.
    pub fn apply(&self, module: Module, is_chosen: &dyn Fn(usize) -> bool) -> usize {
        let mut sites = Sites::new(is_chosen);
        (self.run)(module, &mut sites);
        sites.count()
    }

    pub fn count(&self, module: Module) -> usize {
        self.apply(module, &|_| false)
    }
}

pub fn names() -> Vec<&'static str> {
    REDUCTIONS.iter().map(|reduction| reduction.name).collect()
}

macro_rules! reductions {
    ($($name:literal, $role:ident, $summary:literal, $run:expr;)+) => {
        &[$(Reduction { name: $name, summary: $summary, role: Role::$role, run: $run }),+]
    };
}

/// In the order of the first round: what removes most for each test comes first.
pub const REDUCTIONS: &[Reduction] = reductions! {
    "function-bodies", Search, "make a function a declaration", globals::bodies;
    "straighten", Search, "put all blocks of a function in one, without their branches", blocks::straighten;
    "blocks-to-args", Search, "delete a block; its values become parameters", isolate::blocks;
    "instructions-to-args", Search, "replace an instruction by a new parameter", instructions::to_arguments;
    "invokes", Search, "make an invoke a call", blocks::invokes;
    "invokes-unwind", Search, "replace an invoke by a jump to its handler", blocks::invokes_to_handlers;
    "switch-cases", Search, "delete a case of a switch or a target of an indirectbr", blocks::switch_cases;
    "simplify-cfg", Search, "fold a decided branch, join two blocks, or bypass an empty one", simplify_cfg::simplify;
    "instructions-to-return", Search, "return the result of an instruction at once", instructions::to_return;
    "basic-blocks", Search, "delete a block and what only it reaches", blocks::any;
    "simplify-conditionals-true", Search, "always take a branch", |m, sites| blocks::conditionals(m, sites, 0);
    "simplify-conditionals-false", Search, "never take a branch", |m, sites| blocks::conditionals(m, sites, 1);
    "instructions", Search, "replace an instruction by zero", instructions::any;
    "simplify-instructions", Search, "replace an instruction by one of its operands", instructions::to_operand;
    "operands-zero", Search, "make an operand zero", |m, sites| operands::to_constant(m, sites, Simple::Zero);
    "arguments", Search, "replace a parameter by zero", prototypes::parameters;
    "call-arguments", Search, "delete an argument of an indirect or variadic call", prototypes::call_arguments;
    "return-types", Search, "make a function return void", prototypes::results;
    "functions", Search, "replace a function by null", globals::functions;
    "global-variables", Search, "replace a variable by null", globals::variables;
    "inline-call-sites", Search, "inline the only call of a function, or a call of a small one", calls::inline;
    "aggregate-elements", Search, "delete an element of an array or struct in a variable", aggregates::elements;
    "operand-bundle-values", Search, "delete an input of an operand bundle", calls::bundle_inputs;
    "operands-one", Search, "make an operand one", |m, sites| operands::to_constant(m, sites, Simple::One);
    "operands-nan", Search, "make an operand NaN", |m, sites| operands::to_constant(m, sites, Simple::Nan);
    "operands-poison", OnRequest, "make an operand poison", |m, sites| operands::to_constant(m, sites, Simple::Poison);
    "operands-skip", Search, "replace an operand by a value that comes before it", operands::skip;
    "operands-to-args", Replayed, "make an operand a new parameter", operands::to_arguments;
    "join-exits", Search, "send the edges into a bare exit to another exit", blocks::join_exits;
    "strip-debug-info", Tidy, "drop all debug info", metadata::strip_debug_info;
    "aliases", Tidy, "replace an alias by its target", globals::aliases;
    "ifuncs", Tidy, "replace an ifunc by null", globals::ifuncs;
    "special-globals", Tidy, "delete llvm.used, llvm.global_ctors and the like", globals::special;
    "unreachable-basic-blocks", Tidy, "delete a block that cannot run", blocks::unreachable;
    "global-initializers", Tidy, "make a variable a declaration, or zero", globals::initializers;
    "function-data", Tidy, "drop a personality, collector, convention, prefix or prologue", globals::function_properties;
    "unused-globals", Tidy, "delete a declaration or variable that no code reaches", globals::unused;
    "unused-arguments", Tidy, "delete a parameter that a body does not use", prototypes::unused_parameters;
    "operand-bundles", Tidy, "drop an operand bundle", instructions::bundles;
    "dbg-records", Tidy, "drop debug records", |m, sites| instructions::remove_part(m, sites, Part::DebugRecords);
    "metadata", Tidy, "drop an attachment or a location", metadata::attachments;
    "named-metadata", Tidy, "drop a node from a named list", metadata::named;
    "di-metadata", Tidy, "drop an optional field or list element of a debug-info node", metadata::debug_nodes;
    "attributes", Tidy, "drop an attribute of a function, call or variable", attributes::any;
    "target-features-attr", Tidy, "drop a target feature", attributes::target_features;
    "global-values", Tidy, "reset linkage, visibility, unnamed_addr and the like", globals::value_properties;
    "global-objects", Tidy, "drop a section, comdat or alignment", globals::object_properties;
    "instruction-flags", Tidy, "drop a flag such as nsw, fast or tail", instructions::flags;
    "volatile", Tidy, "drop volatile", |m, sites| instructions::remove_part(m, sites, Part::Volatile);
    "syncscopes", Tidy, "drop a syncscope", |m, sites| instructions::remove_part(m, sites, Part::SyncScope);
    "atomic-ordering", Tidy, "make a load or store plain", |m, sites| instructions::remove_part(m, sites, Part::Atomic);
    "module-data", Tidy, "drop the source file name or module asm", |m, sites| globals::clear_texts(m, sites, DATA);
    "names", Tidy, "shorten the name of a global; drop that of a value or type", names::shorten;
    "target", Tidy, "drop the data layout or the triple", |m, sites| globals::clear_texts(m, sites, TARGET);
    "ir-passes", LastResort, "run sroa, instcombine, gvn or simplifycfg", instructions::optimize;
};

/// For programs that the interpreter can run. The plugin has no use for them.
pub const RECORDED: &[Reduction] = reductions! {
    "unexecuted-functions", Search, "empty a function that never ran", recorded::unexecuted_functions;
    "unexecuted-blocks", Search, "delete a block that never ran", recorded::unexecuted_blocks;
    "last-values-to-args", Search, "pass in what an instruction last gave", |m, sites| recorded::to_arguments(m, sites, Moment::Last);
    "first-values-to-args", Search, "pass in what an instruction first gave", |m, sites| recorded::to_arguments(m, sites, Moment::First);
    "values-to-constants", Search, "replace an instruction by what it last gave", recorded::to_constants;
    "arguments-to-constants", Search, "replace a parameter by what all calls pass", recorded::arguments_to_constants;
};

/// The searches for a program that must stay well defined, in the order of the first round. Constants come late, since
/// the optimizer folds them.
const FOR_RUNNING_PROGRAMS: &str = "unexecuted-functions unexecuted-blocks simplify-cfg last-values-to-args functions \
    inline-call-sites instructions-to-return first-values-to-args simplify-conditionals-true simplify-conditionals-false \
    straighten basic-blocks switch-cases invokes simplify-instructions instructions values-to-constants operands-skip \
    arguments-to-constants arguments call-arguments return-types global-variables operands-zero operands-one \
    aggregate-elements ir-passes";

/// Without a frame, the format strings are ordinary variables, and they stay whole. The target always stays.
pub fn for_running_programs(has_frame: bool) -> Vec<&'static Reduction> {
    let names = FOR_RUNNING_PROGRAMS.split_whitespace().filter(|name| has_frame || *name != "aggregate-elements");
    let searches = names.map(|name| Reduction::named_or_recorded(name).expect("the name is in a table"));
    searches
        .chain(REDUCTIONS.iter().filter(|reduction| reduction.role == Role::Tidy && reduction.name != "target"))
        .collect()
}

const DATA: &[ModuleText] = &[ModuleText::Identifier, ModuleText::SourceFileName, ModuleText::InlineAsm];
const TARGET: &[ModuleText] = &[ModuleText::DataLayout, ModuleText::Triple];
