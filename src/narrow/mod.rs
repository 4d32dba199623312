//! `whittle-narrow`: integer arithmetic in the cheapest width that gives the same result.
//!
//! Vocabulary. A *node* is an integer value or a user of one. Its *demand* is the number of low bits that can affect
//! the program. It *fits* a width if an extension restores it from that many bits. Its *form* in a width is the
//! operation that computes it there. A *piece* is a connected set of nodes that move to one width together.
//!
//! Phases of a round:
//! 1. Read the function into plain data (`flow`, `graph`), and predict the vectorizer (`loops`).
//! 2. Find ranges (`ranges`, from `guards` and `relation`) and demands (`facts`).
//! 3. For each width, find the nodes that have a form (`form`), price them and the casts around them (`price`), and
//!    take the cheapest subset (`graph::cut`). The best pieces of all widths are the plan (`plan`).
//! 4. Edit (`rewrite`). A further round may narrow parts of a piece again.
//!
//! Invariant. Where an original value is not poison, its successor agrees with it on the demanded bits that it
//! holds. A user that needs more bits than are held gets them only from a value that fits. Bits above the demand may
//! be *noise*, so whatever reads noise loses its flags. All facts speak of the original values.
//!
//! Cost. Rounds, widths, sweeps and waves are bounded by constants, and each is linear in the function.

mod cost;
mod explain;
mod facts;
mod flow;
mod form;
mod graph;
mod guards;
mod interval;
mod loops;
mod op;
mod plan;
mod price;
mod range;
mod ranges;
mod relation;
mod rewrite;
mod scope;
mod trial;

use crate::analysis::opt_out;
use crate::llvm::{Function, Host, Remarks};
use crate::pass::{Change, Pass, PassInfo, Phase, Point};
use crate::size::measure;
use {cost::Costs, facts::Facts, flow::Flow, graph::Graph, loops::VectorLoops, plan::Planner};

const MOST_ROUNDS: usize = 4;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-narrow",
    build: |options| {
        let (neutral, vectorize) = (options.flag("neutral", true), options.flag("vectorize", true));
        let (for_speed, for_size) = (options.flag("speed-code", true), options.flag("size-code", true));
        let settings = Settings { neutral, vectorize, for_speed, for_size };
        Ok(Pass::Function(Box::new(move |function, host| Ok(run(function, host, settings)))))
    },
    required: false,
    automatic: |point| match point {
        // After the passes that widen counters, and with no instcombine left before the vectorizer.
        Point::VectorizerStart => Some("no-neutral;no-size-code"),
        Point::ScalarOptimizerLate | Point::OptimizerLast(Phase::PreLink) => None,
        Point::ThinLtoEarly | Point::FullLtoEarly => None,
        // What is measured here is what the back end gets.
        Point::OptimizerLast(_) | Point::FullLtoLast => Some("no-neutral;no-speed-code"),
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
}

fn run(function: Function, host: Host, settings: Settings) -> Change {
    let (remarks, is_for_size) = (Remarks::new(c"whittle-narrow", function.module()), function.is_for_size());
    if !(if is_for_size { settings.for_size } else { settings.for_speed }) || opt_out::is_marked(function) {
        return Change::Nothing;
    }
    let narrow = |remarks, before_edit: &mut dyn FnMut()| narrow(function, host, settings, remarks, before_edit);
    if is_for_size && measure::obstacle(function.module(), [function]).is_none() {
        trial::unless_larger(function, host, remarks, narrow)
    } else {
        narrow(remarks, &mut || {})
    }
}

fn narrow(
    function: Function,
    host: Host,
    settings: Settings,
    remarks: Remarks,
    before_edit: &mut dyn FnMut(),
) -> Change {
    let analyses = host.analyses(function);
    let costs = Costs::new(analyses);
    let vectorizes = settings.vectorize && costs.vector_bits > 0 && !costs.is_for_size;
    let mut change = Change::Nothing;
    if flow::nests_too_deep(function) {
        let message = || format!("its loops nest more than {} deep", flow::DEEPEST_NEST);
        remarks.missed("TooDeep", function.entry().terminator(), message);
        return change;
    }
    if !settings.neutral && !scope::is_promising(analyses, &costs, vectorizes) {
        return change;
    }
    for _ in 0..MOST_ROUNDS {
        let graph = Graph::read(Flow::read(analyses));
        let vector = VectorLoops::predict(&graph, analyses, vectorizes);
        let scope =
            if settings.neutral { graph.instructions().collect() } else { scope::prospects(&graph, &costs, &vector) };
        if scope.is_empty() {
            break;
        }
        let facts = Facts::find(&graph, analyses, scope);
        let planner = Planner::new(&facts, &costs, &vector, settings);
        let pieces = planner.plan();
        if pieces.is_empty() {
            if remarks.wanted() {
                explain::refused(remarks, &planner);
            }
            break;
        }
        pieces.iter().for_each(|piece| explain::narrowed(remarks, &graph, piece));
        before_edit();
        rewrite::apply(&facts, &pieces);
        analyses.instructions_changed();
        change = Change::Instructions;
    }
    change
}
