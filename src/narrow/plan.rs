//! Decides which nodes to narrow, and to what.

use super::Settings;
use super::cost::Costs;
use super::facts::Facts;
use super::flow::{BlockId, LoopId};
use super::form::{self, Form, narrow_form};
use super::graph::{Graph, NodeId, UseId};
use super::loops::VectorLoops;
use super::op::{Op, Sign};
use super::price::Prices;
use super::product::HighProduct;
use super::saturation;
use crate::graph::cut::{self, CHOSEN as NARROW, Charge, FIRST_FREE, FORBIDDEN, Group, REJECTED as WIDE, Variable};
use crate::llvm::Opcode;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const USUAL_WIDTHS: [u32; 5] = [8, 16, 32, 64, 128];
/// The most other widths that are tried because a trunc ends in them.
const MOST_ODD_WIDTHS: usize = 6;
const SUMMING_BITS: u32 = 32;

/// Connected nodes that are narrowed together.
pub struct Piece {
    pub width: u32,
    /// In the graph's order.
    pub members: Vec<(NodeId, Form)>,
    /// The lanes that its loop was priced with; zero for none.
    pub factor: u32,
    pub gain: i64,
    /// The parts of the gain that vector loops get, in instructions for each element.
    pub savings: Vec<(LoopId, f64)>,
}

impl Piece {
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        self.members.iter().map(|&(node, _)| node)
    }
}

pub struct Planner<'a> {
    pub facts: &'a Facts<'a>,
    pub costs: &'a Costs,
    vector: &'a VectorLoops,
    settings: Settings,
    is_address: Vec<bool>,
    is_widening_sum: Vec<bool>,
}

fn is_usual(costs: &Costs, width: u32) -> bool {
    USUAL_WIDTHS.contains(&width) || costs.is_legal(width)
}

/// Marks the vector sums of products or distances. Back ends have instructions that take these from narrow lanes
/// straight to `SUMMING_BITS`, and only find them in that width.
fn widening_sums(graph: &Graph, vector: &VectorLoops) -> Vec<bool> {
    let mut marks = vec![false; graph.nodes.len()];
    let is_term = |node: &NodeId| match graph.nodes[*node].op {
        Op::Binary(Opcode::Mul) => graph.operands(*node).all(|it| graph.nodes[it].op != Op::Constant),
        op => op == Op::Abs && graph.nodes[graph.operand(*node, 0)].op == Op::Binary(Opcode::Sub),
    };
    let through_cast = |node: NodeId| if graph.nodes[node].op.is_cast() { graph.operand(node, 0) } else { node };
    for sum in graph.instructions() {
        let is_sum = match graph.nodes[sum].op {
            Op::Binary(Opcode::Add) if graph.nodes[sum].lanes > 0 => {
                graph.operands(sum).any(|it| graph.nodes[it].op == Op::Phi)
            }
            Op::Binary(Opcode::Add) => vector.is_in_reduction[sum],
            op => op == Op::Reduce(Opcode::Add),
        };
        if is_sum {
            for term in graph.operands(sum).map(through_cast).filter(is_term) {
                (marks[sum], marks[term]) = (true, true);
            }
        }
    }
    marks
}

impl<'a> Planner<'a> {
    pub fn new(facts: &'a Facts, costs: &'a Costs, vector: &'a VectorLoops, settings: Settings) -> Self {
        let graph = facts.graph;
        let is_in_loop = |node: NodeId| graph.flow.blocks[graph.nodes[node].block].depth > 0;
        let steps = graph.instructions().filter(|&node| {
            graph.nodes[node].op == Op::Opaque && is_in_loop(node) && graph.nodes[node].opcode() == Some(Opcode::Gep)
        });
        let mut is_address = vec![false; graph.nodes.len()];
        let indices = steps.flat_map(|node| graph.operands(node)).collect();
        graph.mark_sources(&mut is_address, indices, |node| is_in_loop(node) && graph.nodes[node].op != Op::Trunc);
        Self { facts, costs, vector, settings, is_address, is_widening_sum: widening_sums(graph, vector) }
    }

    /// Ascending.
    pub fn widths(&self) -> Vec<u32> {
        let graph = self.facts.graph;
        let widest = self.facts.scope.iter().map(|&node| graph.working_width(node)).max().unwrap_or(0);
        let ends =
            graph.nodes.iter().filter(|node| node.op == Op::Trunc && self.settings.neutral).map(|node| node.width);
        let odd = ends.filter(|&width| !is_usual(self.costs, width)).unique().take(MOST_ODD_WIDTHS);
        let all = USUAL_WIDTHS.into_iter().chain(self.costs.legal.iter().copied()).chain(odd);
        all.filter(|&width| width < widest).sorted().dedup().collect()
    }

    /// Where pieces of two widths overlap, the one that gains more is taken, or else the narrower.
    pub fn plan(&self) -> Vec<Piece> {
        let mut pieces = self.widths().into_iter().flat_map(|width| Trial::new(self, width).pieces()).collect_vec();
        pieces.sort_by_key(|piece| -piece.gain);
        let mut is_taken = vec![false; self.facts.graph.nodes.len()];
        pieces.retain(|piece| {
            let is_free = piece.members.iter().all(|&(node, _)| !is_taken[node]);
            piece.members.iter().for_each(|&(node, _)| is_taken[node] |= is_free);
            is_free
        });
        pieces.sort_by_key(|piece| piece.members[0].0);
        pieces
    }

    /// The instructions that a vector loop spends on each element, as it stands.
    pub fn cost_of_element(&self, id: LoopId) -> f64 {
        let graph = self.facts.graph;
        let prices = Prices::new(graph, self.costs, self.vector, |chain| graph.nodes[chain[0]].width);
        let operations = graph.in_loop(id).filter(|&node| self.vector.is_vector[node] && graph.working_width(node) > 0);
        let computing: f64 = operations.filter_map(|node| Some(prices.for_element(node, prices.wide(node))?.1)).sum();
        let moved_bits = self.vector.loops[id].as_ref().map_or(0, |body| body.moved_bits);
        computing + f64::from(moved_bits) / f64::from(self.costs.vector_bits)
    }

    /// Whether the vectorizer takes a vector apart again, which hides any gain.
    fn is_scattered(&self, node: NodeId) -> bool {
        let graph = self.facts.graph;
        self.settings.late && graph.users(node).filter(|&user| graph.nodes[user].op == Op::ExtractLane).count() > 2
    }

    /// The nodes that can be computed in `width` bits, and how. In order.
    fn candidates(&self, width: u32) -> Vec<(NodeId, Form)> {
        let (facts, graph) = (self.facts, self.facts.graph);
        let (mut candidates, mut in_chains) = (Vec::new(), FxHashMap::default());
        for &node in facts.scope.iter().filter(|&&node| graph.working_width(node) > width) {
            if self.loses_legality(node, width)
                || width < SUMMING_BITS && self.is_widening_sum[node]
                || self.is_scattered(node)
            {
                continue;
            }
            // Scalar units have neither saturation nor high products.
            let is_vector = self.vector.is_vector[node] || graph.nodes[node].lanes > 0;
            let has_other_form = |last| narrow_form(facts, last, width).is_ok_and(Form::is_fused);
            let chain = is_vector.then(|| saturation::proved_chain(facts, node, width)).flatten();
            in_chains.extend(chain.filter(|chain| !has_other_form(chain[chain.len() - 1].0)).into_iter().flatten());
            in_chains.extend(form::extension_in_place(graph, node, width).into_iter().flatten());
            let high_product = || {
                let exists = is_vector && self.costs.has_high_product(width);
                exists.then(|| HighProduct::find(facts, node, width))?.map(Form::HighProduct)
            };
            let form = in_chains.remove(&node).or_else(|| narrow_form(facts, node, width).ok()).or_else(high_product);
            candidates.extend(form.map(|form| (node, form)));
        }
        candidates
    }

    /// Whether narrowing would trade a legal scalar type for an illegal one.
    pub fn loses_legality(&self, node: NodeId, width: u32) -> bool {
        let (graph, is_vector) = (self.facts.graph, &self.vector.is_vector);
        let info = &graph.nodes[node];
        let ends_reduction = || info.op == Op::Phi && graph.operands(node).any(|it| self.vector.is_in_reduction[it]);
        let is_scalar = (info.lanes == 0 || info.op == Op::ExtractLane) && !is_vector[node] && !ends_reduction();
        is_scalar && self.costs.is_legal(graph.working_width(node)) && !self.costs.is_legal(width) && width > 1
    }
}

/// The choice for one width. Each node that has a form in it is a variable.
struct Trial<'a> {
    planner: &'a Planner<'a>,
    graph: &'a Graph,
    width: u32,
    variables: Vec<Variable>,
    candidates: Vec<(NodeId, Form)>,
    prices: Prices<'a>,
    charges: Vec<Charge>,
}

impl<'a> Trial<'a> {
    fn new(planner: &'a Planner, width: u32) -> Self {
        let (facts, graph) = (planner.facts, planner.facts.graph);
        let (mut variables, candidates) = (vec![WIDE; graph.nodes.len()], planner.candidates(width));
        (FIRST_FREE..).zip(&candidates).for_each(|(variable, &(node, _))| variables[node] = variable);
        let survives = |node| facts.demanded[node] <= width || facts.restoring(node, width).is_some();
        let prices = Prices::new(graph, planner.costs, planner.vector, |chain| {
            let narrows = chain.iter().all(|&node| variables[node] != WIDE && survives(node));
            if narrows { width } else { graph.nodes[chain[0]].width }
        });
        Self { planner, graph, width, variables, candidates, prices, charges: Vec::new() }
    }

    fn charge(&mut self, narrow: Group, wide: Group, amount: i64) {
        if !narrow.is_empty() && !wide.is_empty() {
            self.charges.push(Charge { chosen: narrow, rejected: wide, amount });
        }
    }

    fn user(&self, at: UseId) -> Variable {
        let (slot, user) = (self.graph.uses[at].slot, self.variables[self.graph.uses[at].user]);
        let reads_narrow = user != WIDE && self.graph.is_data(at) && !self.candidates[user - FIRST_FREE].1.clamps(slot);
        if reads_narrow { user } else { WIDE }
    }

    fn users(&self, uses: impl IntoIterator<Item = UseId>) -> (Group, Group) {
        let all: Group = uses.into_iter().map(|at| self.user(at)).collect();
        (all.iter().copied().filter(|&user| user != WIDE).collect(), all)
    }

    fn saving(&self, node: NodeId, form: Form) -> i64 {
        self.prices.wide(node) - self.prices.narrow(node, form, self.width)
    }

    fn charge_operation(&mut self, node: NodeId, form: Form) {
        let own = self.variables[node];
        match self.saving(node, form) - i64::from(!self.planner.settings.neutral) {
            saving @ 0.. => self.charge([NARROW].into(), [own].into(), saving),
            loss => self.charge([own].into(), [WIDE].into(), -loss),
        }
        if form.is_fused() {
            self.charge([own].into(), [self.variables[self.graph.operand(node, 0)]].into(), FORBIDDEN);
        }
        if form.is_link() {
            let next = self.user(self.graph.uses_of(node)[0]);
            self.charge([own].into(), [next].into(), FORBIDDEN);
            self.charge([next].into(), [own].into(), FORBIDDEN);
        }
    }

    /// A vector compare gives a mask in its own width, which a select in another width must resize.
    fn charge_mask(&mut self, select: NodeId) {
        let (graph, info) = (self.graph, &self.graph.nodes[select]);
        if info.op != Op::Select || self.prices.factor(select, info.block) == 0 || info.width <= self.width {
            return;
        }
        let compare = graph.operand(select, 0);
        if matches!(graph.nodes[compare].op, Op::Compare(_)) && graph.working_width(compare) == info.width {
            let resize = |from, to| self.prices.border(select, info.block, from, to, Sign::Signed);
            let (down, up) = (resize(info.width, self.width), resize(self.width, info.width));
            let (select, compare) = (self.variables[select], self.variables[compare]);
            self.charge([select].into(), [compare].into(), down);
            self.charge([compare].into(), [select].into(), up);
        }
    }

    /// Narrow users read an extension's source. It stays for as long as it has a wide user.
    fn charge_extension(&mut self, node: NodeId, sign: Sign) {
        let (info, source) = (&self.graph.nodes[node], self.graph.working_width(node));
        let (narrowable, all) = self.users(self.graph.uses_of(node).iter().copied());
        if !narrowable.is_empty() {
            self.charge([NARROW].into(), all, self.prices.wide(node));
            self.charge(narrowable, [WIDE].into(), self.prices.cast(node, info.block, source, self.width, sign));
        }
    }

    /// A value and a user that end up in different widths need a cast, which the users at one site share.
    fn charge_border(&mut self, node: NodeId) {
        let (graph, facts, width) = (self.graph, self.planner.facts, self.width);
        let (own, info, uses) = (self.variables[node], &graph.nodes[node], graph.uses_of(node));
        let restoring = facts.restoring(node, width);
        let site = |at: UseId| graph.flow.cast_site(info.block, graph.uses[at].block);
        let mut sited: SmallVec<(BlockId, UseId), 4> = uses.iter().map(|&at| (site(at), at)).collect();
        sited.sort_unstable();
        for shared in sited.chunk_by(|one, other| one.0 == other.0) {
            let (site, (narrowable, all)) = (shared[0].0, self.users(shared.iter().map(|&(_, at)| at)));
            let is_blocked = site == info.block && !self.may_cast_in_place(node);
            let price = |from, to| match is_blocked {
                true => FORBIDDEN,
                false => self.prices.border(node, site, from, to, restoring.unwrap_or(Sign::Unsigned)),
            };
            let (down, up) = (price(info.width, width), price(width, info.width));
            // A back end packs finished vectors at little cost, but only if it sees the last steps in their width.
            let packs_early = self.planner.settings.late && info.lanes > 0 && self.is_beside_user(shared[0].1, site);
            self.charge(narrowable, [own].into(), if packs_early { FORBIDDEN } else { down });
            if own != WIDE {
                // An extension hides an address's stride from the loop passes.
                let hides_stride = self.planner.is_address[node] && graph.flow.blocks[site].depth > 0;
                let is_refused = hides_stride || !is_usual(self.planner.costs, width);
                self.charge([own].into(), all, if is_refused { FORBIDDEN } else { up });
            }
        }
        if own != WIDE && restoring.is_none() {
            let (_, needy) = self.users(uses.iter().copied().filter(|&at| facts.demanded_at(at) > width));
            self.charge([own].into(), needy, FORBIDDEN);
        }
    }

    /// Whether a cast at `site` would run as often as the use that it is for.
    fn is_beside_user(&self, at: UseId, site: BlockId) -> bool {
        self.graph.flow.blocks[site].depth >= self.graph.flow.blocks[self.graph.uses[at].block].depth
    }

    /// An invoke has no place after it, and the vectorizer accepts no cast inside a reduction.
    fn may_cast_in_place(&self, node: NodeId) -> bool {
        let info = &self.graph.nodes[node];
        match info.op {
            _ if self.planner.vector.is_in_reduction[node] => false,
            Op::Phi => self.graph.flow.has_room(info.block),
            Op::Opaque => !info.opcode().is_some_and(Opcode::is_terminator),
            _ => true,
        }
    }

    fn pieces(mut self) -> Vec<Piece> {
        let (graph, width) = (self.graph, self.width);
        if self.candidates.is_empty() {
            return Vec::new();
        }
        (0..self.candidates.len()).for_each(|at| self.charge_operation(self.candidates[at].0, self.candidates[at].1));
        self.planner.facts.scope.iter().for_each(|&node| self.charge_mask(node));
        let touched = self.candidates.iter().flat_map(|&(node, _)| graph.operands(node).chain([node]));
        for node in touched.filter(|&node| graph.nodes[node].width > width).sorted_unstable().dedup() {
            match graph.nodes[node].op {
                Op::Constant => {}
                Op::Extend(sign) if graph.working_width(node) <= width => self.charge_extension(node, sign),
                _ => self.charge_border(node),
            }
        }
        let is_narrow = cut::cheapest(FIRST_FREE + self.candidates.len(), &self.charges);

        let (mut connected, mut gains) = (UnionFind::new(is_narrow.len()), Vec::new());
        for charge in &self.charges {
            let mut chosen =
                charge.chosen.iter().chain(&charge.rejected).filter(|&&it| it >= FIRST_FREE && is_narrow[it]);
            if let Some(&first) = chosen.next() {
                chosen.for_each(|&other| _ = connected.union(first, other));
                gains.push((first, charge.paid(|it| it == NARROW) - charge.paid(|it| is_narrow[it])));
            }
        }
        let mut pieces = indexmap::IndexMap::new();
        for (variable, &member) in (FIRST_FREE..).zip(&self.candidates).filter(|&(variable, _)| is_narrow[variable]) {
            let empty = Piece { width, members: Vec::new(), factor: 0, gain: 0, savings: Vec::new() };
            let piece = pieces.entry(connected.find_mut(variable)).or_insert(empty);
            piece.members.push(member);
            piece.factor = piece.factor.max(self.prices.factor(member.0, graph.nodes[member.0].block));
        }
        for (variable, gain) in gains {
            let piece: &mut Piece = &mut pieces[&connected.find_mut(variable)];
            piece.gain += gain;
            piece.savings.extend(self.prices.for_element(self.candidates[variable - FIRST_FREE].0, gain));
        }
        pieces.into_values().filter(|piece| self.is_worthwhile(piece)).collect()
    }

    fn is_worthwhile(&self, piece: &Piece) -> bool {
        let nodes = || piece.members.iter().map(|&(node, _)| &self.graph.nodes[node]);
        let ends_in = |fits: &dyn Fn(u32) -> bool| nodes().any(|node| node.op == Op::Trunc && fits(node.width));
        if !self.planner.settings.neutral {
            let operations = piece.members.iter().filter(|&&(node, _)| !self.graph.nodes[node].op.is_cast());
            return piece.gain > 0 && operations.map(|&(node, form)| self.saving(node, form)).sum::<i64>() > 0;
        }
        if !is_usual(self.planner.costs, self.width) && !ends_in(&|end| end == self.width) {
            return false;
        }
        piece.gain > 0 || piece.gain == 0 && ends_in(&|end| end <= self.width) && nodes().any(|node| !node.op.is_cast())
    }
}
