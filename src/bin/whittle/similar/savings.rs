//! What `whittle-shrink` would save of each group.
//!
//! The pass really runs, on a copy of the modules that is joined as under full LTO. Each instruction carries its position
//! in the survey as a made-up source line, and shared code keeps the lines of one of its origins. So the program can be
//! compiled before and after, and its bytes added up by line, as a profiler adds up time.

use anyhow::{Context, Result};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use whittle::llvm::{Function, Global, Inst, Linkage, MissedRemark, Module, ObjectFile, OwnedModule, Place, Remarks};
use whittle::similarity::binary::Binary;
use whittle::similarity::survey::{Repeat, Survey};
use whittle::similarity::weights::Weights;
use whittle::size::share::stream::{Pos, Stream};

/// What the plugin adds to a linker's pipeline.
const PIPELINE: &str = "whittle-shrink<size-only;lto>";

pub struct Savings {
    /// In all the surveyed code, also outside the groups.
    pub total: u64,
    /// For each group: the bytes, or why there are none.
    pub groups: Vec<Result<u64, String>>,
}

/// What came from one node of the survey.
#[derive(Clone, Copy, Default)]
struct Footprint {
    bytes: f64,
    instructions: u32,
}

impl Savings {
    pub fn measure(survey: &Survey, modules: &[OwnedModule], binary: Option<&Binary>) -> Result<Self> {
        whittle::llvm::initialize_targets();
        let program = join(&survey.stream, modules)?;
        internalize(*program, |global| binary.is_some_and(|binary| binary.exports(&global.name_bytes())))?;
        let before = footprints(&program, survey.stream.nodes.len())?;
        // A summary would compile the program again after each stage.
        let shrink = || whittle::plugin::run_named_passes(*program, PIPELINE, None);
        let (outcome, mut remarks) = Remarks::record(|pass| pass != c"whittle-summary", shrink);
        outcome?;
        remarks.sort_by_key(|remark| remark.line);
        let after = footprints(&program, survey.stream.nodes.len())?;

        let saved = |nodes: &mut dyn Iterator<Item = Pos>| {
            let (bytes, instructions) =
                nodes.map(|pos| (before[pos as usize], after[pos as usize])).fold((0.0, 0), |sum, (old, new)| {
                    (sum.0 + old.bytes - new.bytes, sum.1 + i64::from(old.instructions) - i64::from(new.instructions))
                });
            // Without fewer instructions, a change in bytes is noise from the rest of the function.
            if instructions > 0 { bytes.round().max(0.0) as u64 } else { 0 }
        };
        let total = saved(&mut (0..before.len() as Pos));
        let own = |repeat: &Repeat| saved(&mut repeat.copies.iter().cloned().flatten()).min(repeat.waste());
        let own = survey.repeats.iter().map(own).collect_vec();
        // Callers grow by the arguments that they pass to shared code. The groups pay for that in proportion.
        let gross = total.max(own.iter().sum()).max(1);
        let group = |(repeat, own): (&Repeat, u64)| match own * total / gross {
            0 => Err(reason(&survey.stream, repeat, &remarks)),
            bytes => Ok(bytes),
        };
        Ok(Self { total, groups: survey.repeats.iter().zip(own).map(group).collect() })
    }
}

/// One module, in which just the stream's functions have debug info.
fn join<'a>(stream: &Stream, modules: &[OwnedModule<'a>]) -> Result<OwnedModule<'a>> {
    let lines: FxHashMap<Inst, u32> =
        stream.nodes.iter().zip(1..).filter_map(|(node, line)| Some((node.inst?, line))).collect();
    let first_lines: FxHashMap<Function, u32> =
        stream.functions.iter().map(|info| (info.function, info.nodes.start + 1)).collect();
    let mut public = FxHashSet::default();
    let mut prepare = |module: &OwnedModule<'a>| {
        let copy = module.clone();
        // Stripping erases the calls that are debug info, so the instructions are paired first.
        let mut surveyed = Vec::new();
        for (original, function) in module.definitions().zip(copy.definitions()) {
            let Some(mut line) = first_lines.get(&original).copied() else {
                function.set_string_attribute("whittle-skip", b"");
                continue;
            };
            let pairs = original.insts().zip(function.insts());
            let pairs = pairs.filter(|(_, inst)| !inst.intrinsic().is_some_and(|name| name.starts_with("llvm.dbg.")));
            let numbered = pairs.map(|(original, inst)| {
                line = lines.get(&original).copied().unwrap_or(line);
                (inst, line)
            });
            surveyed.push((function, numbered.collect()));
        }
        copy.set_synthetic_lines(&surveyed);
        // The modules may be of several programs. Of two definitions of one name, the first that was surveyed wins.
        for global in copy.globals().filter(is_public_definition) {
            let is_surveyed = global.as_function().is_some_and(Function::has_subprogram);
            global.set_linkage(match is_surveyed {
                true if public.insert(global.name_bytes()) => Linkage::External,
                true => Linkage::Internal,
                false => Linkage::Weak,
            });
        }
        copy.globals().filter(|global| global.is_object()).for_each(|global| global.set_comdat(None));
        copy
    };
    let (first, others) = modules.split_first().context("there is no module")?;
    let mut program = prepare(first);
    others.iter().try_for_each(|module| program.try_link(prepare(module))).context("the modules cannot be linked")?;
    Ok(program)
}

fn is_public_definition(global: &Global) -> bool {
    let linkage = global.linkage();
    !global.is_declaration()
        && !linkage.is_local()
        && !matches!(linkage, Linkage::Appending | Linkage::AvailableExternally)
}

/// Drops what was not surveyed and is not used, and hides what only the program itself uses.
fn internalize(program: Module, is_exported: impl Fn(Global) -> bool) -> Result<()> {
    let hide = |is_due: &dyn Fn(Global) -> bool| {
        let hidden = program.globals().filter(|&it| is_public_definition(&it) && !is_exported(it) && is_due(it));
        hidden.for_each(|global| global.set_linkage(Linkage::Internal));
    };
    hide(&|global| global.linkage() != Linkage::External);
    program.run_passes("globaldce")?;
    hide(&|global| global.is_used());
    Ok(())
}

fn footprints(program: &OwnedModule, nodes: usize) -> Result<Vec<Footprint>> {
    let copy = program.clone();
    copy.strip_debug_info();
    let object = Binary::read_object(&ObjectFile::compile(copy, true)?.bytes)?;
    let stream = Stream::of(&program.definitions().filter(|function| function.has_subprogram()).collect_vec());
    let weights = Weights::measured(&stream, |function| object.bytes_of(&function.name_bytes()));
    let mut footprints = vec![Footprint::default(); nodes];
    for info in &stream.functions {
        let line_at = |pos: Pos| Some(stream[pos].inst?.source_line()?.1);
        let Some(mut line) = info.nodes.clone().find_map(line_at) else { continue };
        for pos in info.nodes.clone() {
            line = line_at(pos).unwrap_or(line);
            let footprint = &mut footprints[line as usize - 1];
            footprint.bytes += weights.of(&(pos..pos + 1));
            footprint.instructions += u32::from(stream[pos].inst.is_some());
        }
    }
    Ok(footprints)
}

/// Why the pass left a group alone. `remarks` are in order of their lines.
fn reason(stream: &Stream, repeat: &Repeat, remarks: &[MissedRemark]) -> String {
    let functions = repeat.copies.iter().map(|copy| stream.function_of(copy.start)).collect_vec();
    let too_few = |test: &dyn Fn(Function) -> bool| functions.iter().filter(|info| test(info.function)).count() < 2;
    let has = |function: Function, name| function.attributes().has(Place::Function, name);
    if too_few(&|function| function.is_for_size() || has(function, "cold")) {
        return "the code is not optimized for size; build it with -Os or -Oz".into();
    }
    if too_few(&|function| !has(function, "hot")) {
        return "the code is marked hot".into();
    }
    if too_few(&|function| !whittle::analysis::opt_out::is_marked(function)) {
        return "the code is marked whittle-skip".into();
    }
    let within = |nodes: &Range<Pos>| {
        let index = |pos: Pos| remarks.partition_point(|remark| remark.line <= pos);
        &remarks[index(nodes.start)..index(nodes.end)]
    };
    let of_functions = functions.iter().flat_map(|info| within(&info.nodes)).filter(|it| it.pass == c"whittle-share");
    let cause =
        of_functions.chain(repeat.copies.iter().flat_map(within)).find_map(|remark| remark.message.split_once(": "));
    cause.map_or("the calls and parameters would cost more bytes or time than sharing saves", |(_, cause)| cause).into()
}
