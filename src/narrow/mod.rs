//! `whittle-narrow`: integer arithmetic in the cheapest width that gives the same result.
//!
//! Vocabulary. A *node* is an integer value or a user of one. Its *demand* is the number of low bits that can affect
//! the program. It *fits* a width if an extension restores it from that many bits. Its *form* in a width is the
//! operation that computes it there. A *piece* is a connected set of nodes that move to one width together.
//!
//! Phases of a round:
//! 1. Read the function into plain data (`flow`, `graph`), and predict the vectorizer (`loops`). That is a `survey`.
//! 2. Find ranges (`ranges`, from `guards`, `relation` and `outside`) and demands (`facts`).
//! 3. For each width, find the nodes that have a form (`form`, `saturation`, `product`), price them and the casts
//!    around them (`price`), and take the cheapest subset (`graph::cut`). The best pieces of all widths are the `plan`.
//! 4. Edit (`rewrite`). A further round may narrow parts of a piece again.
//!
//! Three edits narrow nothing, but make facts true for the round after them. Each is made only if a plan that supposes
//! those facts gains by them: `version` checks a loop's invariants, `sums` cuts a long sum into parts, and `repair`
//! freezes values that may be `undef`.
//!
//! Invariant. Where an original value is not poison, its successor agrees with it on the demanded bits that it
//! holds. A user that needs more bits than are held gets them only from a value that fits. Bits above the demand may
//! be *noise*, so whatever reads noise loses its flags. All facts speak of the original values.
//!
//! Cost. Rounds, widths, sweeps and waves are bounded by constants, and each is linear in the function.

mod cost;
mod emit;
mod explain;
mod facts;
mod fields;
mod flow;
mod form;
mod graph;
mod guards;
mod interval;
mod loops;
mod op;
mod outside;
mod plan;
mod price;
mod product;
mod range;
mod ranges;
mod relation;
mod repair;
mod rewrite;
mod saturation;
mod scope;
mod sums;
mod survey;
mod trial;
mod undef;
mod version;

use crate::analysis::opt_out;
use crate::llvm::{Analyses, Function, Host, Place, Remarks};
use crate::pass::{Change, Pass, PassInfo, Phase, Point};
use crate::size::measure;
use ranges::{Assumed, Trust};
use {cost::Costs, loops::Vectorizer, outside::Outside, plan::Piece, survey::Survey};

const MOST_ROUNDS: usize = 4;
/// In one function. LLVM's analyses start afresh after each.
const MOST_COPIED_LOOPS: usize = 64;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-narrow",
    build: |options| {
        let (neutral, vectorize) = (options.flag("neutral", true), options.flag("vectorize", true));
        let (for_speed, for_size) = (options.flag("speed-code", true), options.flag("size-code", true));
        let (versioning, long_sums) = (options.flag("versioning", true), options.flag("long-sums", true));
        let late = options.flag("late", false);
        let settings = Settings { neutral, vectorize, for_speed, for_size, versioning, long_sums, late };
        Ok(Pass::Function(Box::new(move |function, host| Ok(run(function, host, settings)))))
    },
    required: false,
    automatic: |point| match point {
        // After the passes that widen counters, and with no instcombine left before the vectorizer.
        Point::VectorizerStart => Some("no-neutral;no-size-code"),
        Point::ScalarOptimizerLate | Point::OptimizerLast(Phase::PreLink) => None,
        Point::ThinLtoEarly | Point::FullLtoEarly => None,
        // What is measured here is what the back end gets, and the vectorizers have made their vectors.
        Point::OptimizerLast(_) | Point::FullLtoLast => Some("no-neutral;late"),
    },
};

#[derive(Clone, Copy)]
struct Settings {
    /// Also narrow where that saves only casts, or nothing.
    neutral: bool,
    /// The loop vectorizer is still to come.
    vectorize: bool,
    /// Whether to work on the functions that are optimized for speed, and for size.
    for_speed: bool,
    for_size: bool,
    versioning: bool,
    long_sums: bool,
    /// The vectorizers have run.
    late: bool,
}

/// What stays the same through all the work on one function.
struct Job {
    analyses: Analyses,
    settings: Settings,
    remarks: Remarks,
    costs: Costs,
    outside: Outside,
    vectorizer: Vectorizer,
    /// The scalar code has had its turn.
    only_vectors: bool,
    /// A freeze would hide an uninitialized value from MemorySanitizer.
    may_freeze: bool,
}

impl Job {
    fn new(function: Function, host: Host, settings: Settings, remarks: Remarks) -> Self {
        let analyses = host.analyses(function);
        let (costs, outside) = (Costs::new(analyses), Outside::new(analyses));
        let vectorizer = match settings.vectorize && !settings.late && costs.vector_bits > 0 && !costs.is_for_size {
            true if host.vectorizes_loops() => Vectorizer::Everywhere,
            true => Vectorizer::OnRequest,
            false => Vectorizer::Absent,
        };
        let only_vectors = settings.late && !costs.is_for_size;
        let may_freeze = !function.attributes().has(Place::Function, "sanitize_memory");
        Self { analyses, settings, remarks, costs, outside, vectorizer, only_vectors, may_freeze }
    }
}

fn run(function: Function, host: Host, settings: Settings) -> Change {
    let (remarks, is_for_size) = (Remarks::new(c"whittle-narrow", function.module()), function.is_for_size());
    if !(if is_for_size { settings.for_size } else { settings.for_speed }) || opt_out::is_marked(function) {
        return Change::Nothing;
    }
    let narrow =
        |remarks, before_edit: &mut dyn FnMut(usize)| narrow(&Job::new(function, host, settings, remarks), before_edit);
    if is_for_size && measure::obstacle(function.module(), [function]).is_none() {
        trial::if_smaller(function, host, remarks, narrow)
    } else {
        narrow(remarks, &mut |_| {})
    }
}

fn narrow(job: &Job, before_edit: &mut dyn FnMut(usize)) -> Change {
    let function = job.analyses.function;
    if flow::nests_too_deep(function) {
        let message = || format!("its loops nest more than {} deep", flow::DEEPEST_NEST);
        job.remarks.missed("TooDeep", function.entry().terminator(), message);
        return Change::Nothing;
    }
    if !job.settings.neutral && !scope::is_promising(job) {
        return Change::Nothing;
    }
    let (mut survey, mut assumed, mut change) = (Survey::read(job), Assumed::default(), Change::Nothing);
    if job.settings.versioning && job.may_freeze && version::copy_loops(&survey, &mut assumed) {
        (survey, change) = (Survey::read(job), Change::Anything);
    }
    if job.settings.long_sums && sums::split_loops(&survey, &assumed) {
        (survey, change) = (Survey::read(job), Change::Anything);
    }
    let mut trust = if job.may_freeze { Trust::Hopeful } else { Trust::Proved };
    for _ in 0..MOST_ROUNDS {
        match round(&survey, &assumed, trust, before_edit) {
            Outcome::Done => break,
            Outcome::Repaired => trust = Trust::Proved,
            // The values of which something was assumed may be gone.
            Outcome::Narrowed => assumed.clear(),
        }
        job.analyses.instructions_changed();
        change = if change == Change::Nothing { Change::Instructions } else { change };
        survey = Survey::read(job);
    }
    if job.only_vectors
        && job.costs.is_x86
        && job.may_freeze
        && let Some(load) = fields::take_in_pairs(function)
    {
        job.remarks.applied("PairedFields", load, || "took interleaved fields out two at a time".to_owned());
        change = Change::Instructions;
    }
    change
}

enum Outcome {
    Done,
    Repaired,
    Narrowed,
}

fn round(survey: &Survey, assumed: &Assumed, trust: Trust, before_edit: &mut dyn FnMut(usize)) -> Outcome {
    if survey.scope.is_empty() {
        return Outcome::Done;
    }
    let (remarks, mut facts) = (survey.job.remarks, survey.facts(assumed, trust));
    let mut pieces = survey.planner(&facts).plan();
    let size = |pieces: &[Piece]| pieces.iter().map(|piece| piece.members.len()).sum();
    let hopes = repair::hopes(&facts, &pieces);
    if !pieces.is_empty() && !hopes.is_empty() {
        facts = survey.facts(assumed, Trust::Proved);
        let hoped = std::mem::replace(&mut pieces, survey.planner(&facts).plan());
        let worth = |pieces: &[Piece]| pieces.iter().map(|piece| piece.gain + 1).sum::<i64>();
        if worth(&hoped) > worth(&pieces) {
            before_edit(size(&hoped));
            repair::apply(&facts, &hopes, &hoped);
            return Outcome::Repaired;
        }
    }
    if pieces.is_empty() {
        if remarks.wanted() && !survey.job.only_vectors {
            explain::refused(remarks, &survey.planner(&facts));
        }
        return Outcome::Done;
    }
    pieces.iter().for_each(|piece| explain::narrowed(remarks, &survey.graph, piece));
    before_edit(size(&pieces));
    rewrite::apply(&facts, &pieces);
    Outcome::Narrowed
}
