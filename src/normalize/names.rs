//! Spells identities as names.

use super::graph::{Graph, Id, Kind, Operand, Table};
use super::{Schedule, Settings, digest};
use crate::llvm::{Effects, Opcode, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A hash shows as the first of these numbers of digits at which no other hash looks the same.
const WIDTHS: [u32; 4] = [5, 8, 12, 19];
const LONGEST_CALLEE: usize = 64;
/// Well under the length at which LLVM cuts a name.
const LONGEST_OPERAND_LIST: usize = 256;

pub fn spell(graph: &Graph, schedule: &Schedule, identities: &Table<u64>, settings: Settings) -> Table<Vec<u8>> {
    let mut names = short_names(graph, identities);
    let kept =
        if settings.rename_all { Vec::new() } else { graph.ids().filter(|&id| graph[id].value.has_name()).collect() };
    kept.iter().for_each(|&id| names[id] = graph[id].value.name_bytes());
    let is_ours = |id: &Id| graph[*id].has_result && kept.binary_search(id).is_err();
    if !settings.fold_all {
        let short = names.clone();
        for id in graph.ids().filter(is_ours).filter(|&id| feeds_side_effect(graph, id)) {
            names[id].extend(operand_list(graph, schedule, &short, id));
        }
    }
    if !kept.is_empty() {
        let mut taken: FxHashSet<Vec<u8>> = kept.iter().map(|&id| names[id].clone()).collect();
        for id in schedule.order.iter().copied().filter(is_ours) {
            while !taken.insert(names[id].clone()) {
                names[id].push(b'_');
            }
        }
    }
    names
}

fn short_names(graph: &Graph, identities: &Table<u64>) -> Table<Vec<u8>> {
    let mut names = graph.table(|node| match node.kind {
        Kind::Argument => format!("a{}", node.label).into_bytes(),
        _ => Vec::new(),
    });
    let mut pending: Vec<Id> =
        graph.ids().filter(|&id| graph[id].has_result && graph[id].kind != Kind::Argument).collect();
    for width in WIDTHS {
        let modulus = 10u64.pow(width);
        let key = |id: Id| (identities[id] % modulus) << 1 | u64::from(graph[id].is_block());
        let mut is_shared = FxHashMap::with_capacity_and_hasher(pending.len(), Default::default());
        for &id in &pending {
            is_shared.entry(key(id)).and_modify(|shared| *shared = true).or_insert(false);
        }
        pending.retain(|&id| {
            let needs_more = is_shared[&key(id)] && Some(&width) != WIDTHS.last();
            if !needs_more {
                names[id] = short_name(graph, id, identities[id], width);
            }
            needs_more
        });
    }
    names
}

fn short_name(graph: &Graph, id: Id, mut hash: u64, width: u32) -> Vec<u8> {
    let mut sources = graph.operands(id).iter().filter_map(Operand::node);
    let mut name = Vec::with_capacity(16);
    name.extend(match graph[id].kind {
        Kind::Block { .. } => b"bb",
        _ if sources.any(|source| graph[source].opcode().is_some()) => b"op",
        _ => b"vl",
    });
    for _ in 0..width {
        name.push(b'0' + (hash % 10) as u8);
        hash /= 10;
    }
    if matches!(graph[id].opcode(), Some(Opcode::Call | Opcode::Invoke | Opcode::CallBr)) {
        let callee = graph[id].value.as_call().and_then(|call| call.callee().as_global());
        let symbol = callee.map(|callee| callee.name_bytes()).unwrap_or_default();
        let plain = digest::stem(&symbol).iter().filter(|&byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
        // A leading digit would read as part of the hash.
        name.extend(plain.skip_while(|byte| byte.is_ascii_digit()).take(LONGEST_CALLEE));
    }
    name
}

fn feeds_side_effect(graph: &Graph, id: Id) -> bool {
    let has_effect = |user: Id| {
        graph[user].opcode() == Some(Opcode::Ret) || !(graph[user].inst().effects() - Effects::READS).is_empty()
    };
    graph[id].opcode().is_some() && graph.uses(id).iter().any(|&(user, _)| has_effect(user))
}

fn operand_list(graph: &Graph, schedule: &Schedule, names: &Table<Vec<u8>>, id: Id) -> Vec<u8> {
    let inst = graph[id].inst();
    let mut values: Vec<Value> = match (inst.as_call(), inst.as_phi()) {
        (Some(call), _) => call.arguments().collect(),
        (_, Some(phi)) => {
            let by_block: FxHashMap<Value, Value> =
                phi.incoming().map(|(value, block)| (block.value(), value)).collect();
            graph.operands(id).iter().map(|entry| by_block[&graph[Id(entry.role)].value]).collect()
        }
        _ => inst.operands().collect(),
    };
    if schedule.swapped[id] {
        values.swap(0, 1);
    }
    let spelled = schedule.operands(graph, id).zip(values).map(|(operand, value)| match operand.node() {
        Some(source) => names[source].clone(),
        None => constant_text(value),
    });
    let mut list = spelled.collect::<Vec<_>>().join(&b", "[..]);
    list.truncate(LONGEST_OPERAND_LIST);
    [b"(", &list[..], b")"].concat()
}

fn constant_text(value: Value) -> Vec<u8> {
    if value.as_global().is_some() {
        return [b"@", &value.name_bytes()[..]].concat();
    }
    // Only these print without a number that the module's text gives out.
    let is_scalar = matches!(value.ty().kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer);
    if !is_scalar || value.operand_count() > 0 {
        return b"const".to_vec();
    }
    value.to_string().rsplit(' ').next().unwrap_or_default().into()
}
