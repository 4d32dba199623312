//! The values that leave a region for a phi or a return.

use super::{Arrival, Binding, Builder, Exit, LiveOut, MAX_FIELDS, MISMATCH, Refusal, local, require};
use crate::llvm::Type;
use crate::size::share::legality::Mobility;
use crate::size::share::stream::{Pos, Source};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

impl Builder<'_> {
    /// Routes the values that the phis of each exit, and the callers' returns, take from the region.
    pub(super) fn route_live_outs(&mut self) -> Result<(), Refusal> {
        let stream = self.stream;
        for (exit, target) in self.interface.exits.clone().iter().enumerate() {
            let edges: Vec<(usize, u32)> = self
                .interface
                .edges
                .iter()
                .enumerate()
                .filter(|(_, edge)| edge.exit == exit)
                .map(|(at, edge)| (at, edge.from))
                .collect();
            // The n-th receiver of one shape in each member shares a field.
            type Shape = (Type, Vec<Option<u32>>, usize);
            type Receiver = (usize, Option<Pos>, Vec<Source>);
            let mut shapes: IndexMap<Shape, Vec<Receiver>, FxBuildHasher> = IndexMap::default();
            for (member, range) in self.ranges.iter().enumerate() {
                let froms = edges.iter().map(|(_, from)| range.start + from);
                let receivers: Vec<(Option<Pos>, Vec<Source>)> = match target {
                    Exit::Onward => Vec::new(),
                    Exit::Return => {
                        vec![(None, froms.flat_map(|ret| stream.operands(ret)).map(|result| result.source).collect())]
                    }
                    Exit::Label(labels) => stream
                        .phis(labels[member])
                        .map(|phi| (Some(phi), froms.clone().map(|from| stream.incoming(phi, from)).collect()))
                        .collect(),
                };
                for (phi, sources) in receivers.into_iter().filter(|(_, sources)| !sources.is_empty()) {
                    require(
                        phi.is_none_or(|phi| stream[phi].mobility == Mobility::Free),
                        "a phi at an exit is tied to its frame",
                    )?;
                    let locals: Vec<Option<u32>> = sources.iter().map(|&source| local(source, range)).collect();
                    let is_same_outside = locals[0].is_none() && sources.iter().all(|source| *source == sources[0]);
                    if is_same_outside && (phi.is_some() || !sources[0].is_constant() || self.interface.exits.len() > 1)
                    {
                        self.interface.live_outs.push(LiveOut {
                            member,
                            phi,
                            exit: Some(exit),
                            arrival: Arrival::Outside(sources[0]),
                        });
                        continue;
                    }
                    let mut shape = (stream.type_of(sources[0]), locals, 0);
                    while shapes.get(&shape).is_some_and(|known| known.last().is_some_and(|(last, ..)| *last == member))
                    {
                        shape.2 += 1;
                    }
                    shapes.entry(shape).or_default().push((member, phi, sources));
                    require(shapes.len() <= MAX_FIELDS, "it has too many results")?;
                }
            }
            for ((ty, locals, _), receivers) in shapes {
                let mut values = vec![None; self.interface.edges.len()];
                for (at, inside) in locals.into_iter().enumerate() {
                    let mut column = vec![None; self.ranges.len()];
                    receivers.iter().for_each(|(member, _, sources)| column[*member] = Some(sources[at]));
                    values[edges[at].0] = Some(inside.map_or_else(|| self.input(ty, column), Binding::Local));
                }
                let arrival = Arrival::Field(self.field(ty, values)?);
                let live_outs =
                    receivers.into_iter().map(|(member, phi, _)| LiveOut { member, phi, exit: Some(exit), arrival });
                self.interface.live_outs.extend(live_outs);
            }
        }
        // One edge to each target is all that the callers get.
        let labels = |member: usize| {
            self.interface
                .exits
                .iter()
                .filter_map(move |exit| if let Exit::Label(labels) = exit { Some(labels[member]) } else { None })
        };
        require(
            self.interface.exits.len() < 2
                || (0..self.ranges.len()).all(|member| itertools::Itertools::all_unique(&mut labels(member))),
            MISMATCH,
        )
    }
}
