//! A printed module as a list of entities, whose lines hold no number that depends on the rest of the module.

use super::metadata::{self, Correspondence, Nodes};
use super::tokens::{Token, name_of, tokens};
use super::types::Types;
use super::{Kind, Settings};
use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// The module flags that come with `-g`.
const DEBUG_FLAGS: [&str; 6] =
    ["Debug Info Version", "Dwarf Version", "DWARF64", "CodeView", "CodeViewGHash", "debug-info-assignment-tracking"];

/// The flags that a constant expression can carry. No edit of the IR removes those.
const CONSTANT_FLAGS: [&str; 4] = ["inbounds ", "nusw ", "nuw ", "nsw "];

pub struct Entity<'a> {
    pub kind: Kind,
    pub name: Vec<u8>,
    printed: Vec<&'a str>,
    pub lines: Vec<String>,
}

impl<'a> Entity<'a> {
    fn new(kind: Kind, name: impl Into<Vec<u8>>, printed: Vec<&'a str>) -> Self {
        Self { kind, name: name.into(), printed, lines: Vec::new() }
    }
}

pub struct Listing<'a> {
    entities: Vec<Entity<'a>>,
    attribute_groups: FxHashMap<&'a str, &'a str>,
    nodes: Nodes<'a>,
    /// Each list of named metadata, with the nodes in it that count.
    named_nodes: Vec<(&'a str, Vec<usize>)>,
    pub types: Types<'a>,
    ignores_flags: bool,
}

/// The strongly connected components of the items `0..count`, each after those that it refers to.
pub fn in_dependency_order<I: Iterator<Item = usize>>(
    count: usize,
    references: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges((0..count).flat_map(|from| references(from).map(move |to| (from as u32, to as u32))));
    let components = petgraph::algo::kosaraju_scc(&graph);
    components.into_iter().map(|component| component.into_iter().map(NodeIndex::index).collect()).collect()
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str, settings: &Settings) -> Self {
        let (mut entities, mut header, mut types, mut nodes, mut lists) = (vec![], vec![], vec![], vec![], vec![]);
        let mut attribute_groups = FxHashMap::default();
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
        while let Some(line) = lines.next() {
            let symbol =
                || tokens(line).find(|(token, _)| *token == Token::Global).map_or(vec![], |(_, it)| name_of(it));
            let (first, name) = tokens(line).next().unwrap_or((Token::Other, line));
            let value = line[name.len()..].strip_prefix(" = ").unwrap_or_default();
            match (first, line.split(' ').next().unwrap_or_default()) {
                (Token::Global, _) => entities.push(Entity::new(Kind::Global, symbol(), vec![line])),
                (Token::Local, _) => types.push((name, value)),
                (Token::Metadata(number), _) => {
                    nodes.resize(nodes.len().max(number + 1), "");
                    nodes[number] = value;
                }
                (_, "declare") => entities.push(Entity::new(Kind::Function, symbol(), vec![line])),
                (_, "define") => {
                    let body = lines.by_ref().take_while(|&line| line != "}");
                    let printed = [line].into_iter().chain(body).chain(["}"]).collect();
                    entities.push(Entity::new(Kind::Function, symbol(), printed));
                }
                (_, "attributes") => attribute_groups.extend(
                    line["attributes ".len()..].split_once(" = { ").map(|(id, set)| (id, set.trim_end_matches(" }"))),
                ),
                (_, "source_filename") => {}
                (_, word) if word.starts_with('!') => lists.push((word, line)),
                // The members of a comdat name it, so only an unusual kind is news.
                _ if line.ends_with(" = comdat any") => {}
                _ => header.push(line),
            }
        }
        header.sort_by_key(|line| line.starts_with('$').then_some(*line));
        entities.push(Entity::new(Kind::Module, "", header));

        let nodes = Nodes::new(nodes);
        let is_debug_flag =
            |number| DEBUG_FLAGS.iter().any(|flag| nodes.text(number).contains(&format!("!\"{flag}\"")));
        let counts =
            |name, number| match name == "!llvm.dbg.cu" || name == "!llvm.module.flags" && is_debug_flag(number) {
                true => settings.debug_info,
                false => !settings.ignore_metadata,
            };
        let members =
            |(name, line)| (name, metadata::references(line).filter(|&number| counts(name, number)).collect());
        let named_nodes = lists.into_iter().map(members).collect();
        Self {
            entities,
            attribute_groups,
            nodes,
            named_nodes,
            types: Types::new(types),
            ignores_flags: settings.ignore_flags,
        }
    }

    /// Takes out the selected entities, with their lines, and adds the types and metadata that those refer to.
    pub fn spell(&mut self, is_selected: impl Fn(&Entity) -> bool) -> Vec<Entity<'a>> {
        let mut entities = std::mem::take(&mut self.entities);
        entities.retain(is_selected);
        let mut used = Used::default();
        for entity in &mut entities {
            entity.lines = entity.printed.iter().map(|line| self.spell_line(line, &mut used)).collect();
            if entity.kind == Kind::Module {
                entity.lines.extend(self.spell_named_nodes(&mut used));
            }
        }
        let mut done = 0;
        while let Some(&number) = used.types.get_index(done) {
            let name = self.types.spelling(number);
            let line = format!("{name} = {}", self.spell_line(self.types.definitions[number].1, &mut used));
            entities.push(Entity { lines: vec![line], ..Entity::new(Kind::Type, name_of(name), Vec::new()) });
            done += 1;
        }
        let lines = self.nodes.definitions(used.nodes.into_iter());
        entities.push(Entity { lines, ..Entity::new(Kind::Metadata, "", Vec::new()) });
        entities
    }

    fn spell_named_nodes(&self, used: &mut Used) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, members) in &self.named_nodes {
            let first = lines.len();
            lines.extend(members.iter().map(|&number| (name, format!("{name} += {}", self.nodes.in_code(number)))));
            if *name == "!llvm.module.flags" {
                lines[first..].sort();
            }
            used.nodes.extend(members);
        }
        lines.sort_by_key(|(name, _)| *name);
        lines.into_iter().map(|(_, line)| line).collect()
    }

    fn spell_line(&self, printed: &str, used: &mut Used) -> String {
        let mut line = String::with_capacity(printed.len());
        for (token, text) in tokens(printed) {
            line += match token {
                Token::Comment => "",
                Token::Other if self.ignores_flags => {
                    line.extend(text.split_inclusive(' ').filter(|word| !CONSTANT_FLAGS.contains(word)));
                    continue;
                }
                Token::Attributes(_) => self.attribute_groups.get(text).unwrap_or(&text),
                Token::Metadata(number) => {
                    used.nodes.push(number);
                    self.nodes.in_code(number)
                }
                Token::Local => self.types.number(text).map_or(text, |number| {
                    used.types.insert(number);
                    self.types.spelling(number)
                }),
                _ => text,
            };
        }
        line.truncate(line.trim_end().len());
        line
    }

    /// For an entity that reads as it did: its lines, with a note on each that shares distinct metadata in another way.
    pub fn mark_other_sharing(&self, entity: &Entity, old: &Listing, before: &Entity) -> Option<Vec<String>> {
        if entity.lines != before.lines {
            return None;
        }
        let (mut correspondence, mut marked) = (Correspondence::default(), None);
        for (at, (was, is)) in before.printed.iter().zip(&entity.printed).enumerate() {
            let mut pairs = metadata::references(was).zip(metadata::references(is));
            if !pairs.all(|pair| correspondence.admits([&old.nodes, &self.nodes], pair.into())) {
                marked.get_or_insert_with(|| entity.lines.clone())[at] += " ; another distinct node of this content";
            }
        }
        marked
    }
}

#[derive(Default)]
struct Used {
    types: IndexSet<usize>,
    nodes: Vec<usize>,
}
