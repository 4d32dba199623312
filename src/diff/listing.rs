//! A printed module as a list of entities, whose lines hold no number that depends on the rest of the module.

use super::bodies::{Bodies, Body, Stencils};
use super::metadata::{self, Correspondence, Nodes, Role};
use super::printed::{Printed, Symbol};
use super::report::{Change, Kind};
use super::settings::Settings;
use super::strip;
use super::types::Types;
use crate::graph::Groups;
use crate::llvm::text::tokens::{Token, name_of, tokens};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The flags that a constant expression can carry. No edit of the IR removes those.
const CONSTANT_FLAGS: [&str; 4] = ["inbounds ", "nusw ", "nuw ", "nsw "];

pub type Line<'a> = Cow<'a, str>;

#[derive(Clone)]
struct Entity<'a> {
    kind: Kind,
    name: Vec<u8>,
    lines: Vec<Line<'a>>,
    references: Vec<Reference>,
    /// If the function was printed without it.
    body: Option<&'a Body>,
}

/// A metadata node that a line refers to.
#[derive(Clone, Copy, Default)]
struct Reference {
    line: usize,
    node: usize,
    role: Role,
}

pub struct Listing<'a> {
    /// The last holds the definitions of metadata.
    entities: Vec<Entity<'a>>,
    nodes: Nodes<'a>,
    stencils: Stencils,
    template_references: Groups<Reference>,
}

impl<'a> Entity<'a> {
    fn new(kind: Kind, name: Vec<u8>) -> Self {
        Self { kind, name, lines: Vec::new(), references: Vec::new(), body: None }
    }
}

impl<'a> Listing<'a> {
    /// Lists the module's header, the selected symbols, and the types and metadata that those refer to.
    pub fn new(
        printed: Printed<'a>,
        bodies: Option<&'a Bodies>,
        settings: &Settings,
        is_selected: impl Fn(&[u8]) -> bool,
    ) -> Self {
        let Printed { mut header, types, symbols, attribute_groups, mut lists, nodes } = printed;
        if !settings.functions.is_empty() {
            header.retain(|line| line.starts_with("target "));
            lists.clear();
        }
        let nodes = Nodes::new(nodes, &types);
        let mut speller = Speller { attribute_groups, nodes: &nodes, types: &types, settings, used_types: [].into() };
        let mut entities = vec![speller.entity(Kind::Module, Vec::new(), &header)];
        speller.add_lists(&mut entities[0], &lists);
        let holder = bodies.map(Bodies::holder);
        let mut templates = Entity::new(Kind::Function, Vec::new());
        for Symbol { kind, name, lines } in symbols {
            if Some(&name) == holder.as_ref() {
                templates = speller.entity(kind, name, &lines);
            } else if is_selected(&name) {
                let body = bodies.and_then(|bodies| bodies.of(&name));
                entities.push(Entity { body, ..speller.entity(kind, name, &lines) });
            }
        }

        let roots = entities.iter().chain([&templates]).flat_map(|entity| &entity.references).map(|it| it.node);
        let definitions = nodes.definitions(roots, |text| speller.used_types.extend(types.used_in(text)));
        let mut done = 0;
        while let Some(&number) = speller.used_types.get_index(done) {
            let name = types.spelling(number);
            let mut entity = speller.entity(Kind::Type, name_of(name), &[types.body(number)]);
            entity.lines[0] = format!("{name} = {}", entity.lines[0]).into();
            entities.push(entity);
            done += 1;
        }
        let lines = definitions.into_iter().map_into().collect();
        entities.push(Entity { lines, ..Entity::new(Kind::Metadata, Vec::new()) });
        let stencils = Stencils::new(templates.lines.iter().map(AsRef::as_ref));
        let by_line = templates.references.iter().map(|&reference| (reference.line, reference));
        Self { entities, nodes, stencils, template_references: Groups::new(templates.lines.len(), by_line) }
    }

    /// Bodies are filled in one at a time, since together they take more memory than the module.
    fn with_body<'s>(&self, entity: &'s Entity<'a>) -> Cow<'s, Entity<'a>> {
        let Some(body) = entity.body else { return Cow::Borrowed(entity) };
        let mut whole = entity.clone();
        whole.lines.truncate(1);
        self.stencils.fill(body, |line, source| {
            let references = source.into_iter().flat_map(|source| self.template_references.get(source));
            whole.references.extend(references.map(|&it| Reference { line: whole.lines.len(), ..it }));
            whole.lines.push(line.into());
        });
        whole.lines.push("}".into());
        Cow::Owned(whole)
    }

    /// Those of the metadata nodes that go by a name.
    pub fn definitions(&self) -> &[Line<'a>] {
        self.entities.last().map_or(&[], |entity| &entity.lines)
    }
}

/// Hands `change` the lines that the two sides have for each entity.
pub fn compare(
    sides: &[Listing; 2],
    mut change: impl FnMut(Kind, &[u8], [Option<&[Line]>; 2]) -> Option<Change>,
) -> Vec<Change> {
    let mut entities: IndexMap<_, [Option<&Entity>; 2]> = IndexMap::new();
    for (which, side) in sides.iter().enumerate() {
        side.entities.iter().for_each(|it| entities.entry((it.kind, &it.name)).or_default()[which] = Some(it));
    }
    let has_same_definitions = sides[0].definitions() == sides[1].definitions();
    let mut correspondence = Correspondence::new(sides.each_ref().map(|side| &side.nodes), has_same_definitions);
    let changes = entities.into_iter().filter_map(|((kind, name), found)| {
        let whole = [0, 1].map(|which| found[which].map(|entity| sides[which].with_body(entity)));
        let [before, after] = whole.each_ref().map(Option::as_deref);
        let marked = before.zip(after).and_then(|(before, after)| mark_other_nodes(before, after, &mut correspondence));
        let [before, after] = [before, after].map(|entity| entity.map(|entity| &entity.lines[..]));
        change(kind, name, [before, marked.as_deref().or(after)])
    });
    changes.collect()
}

/// For an entity that reads as it did: its lines, with a note on each whose metadata only reads the same.
fn mark_other_nodes<'a>(old: &Entity, new: &Entity<'a>, correspondence: &mut Correspondence) -> Option<Vec<Line<'a>>> {
    if old.references.is_empty() || old.lines != new.lines {
        return None;
    }
    correspondence.enter_function();
    let pairs = old.references.iter().zip(&new.references);
    let misfits = pairs.filter(|(was, is)| !correspondence.admits([was.node, is.node], is.role));
    let mut marked = None;
    for line in misfits.map(|(_, is)| is.line).dedup() {
        marked.get_or_insert_with(|| new.lines.clone())[line] += " ; another distinct node of this content";
    }
    marked
}

struct Speller<'s, 'a> {
    attribute_groups: FxHashMap<&'a str, &'a str>,
    nodes: &'s Nodes<'a>,
    types: &'s Types<'a>,
    settings: &'s Settings,
    used_types: IndexSet<usize>,
}

impl<'a> Speller<'_, 'a> {
    fn entity(&mut self, kind: Kind, name: Vec<u8>, printed: &[&'a str]) -> Entity<'a> {
        let mut entity = Entity::new(kind, name);
        let mut spelled = String::new();
        for (at, &line) in printed.iter().enumerate() {
            spelled.clear();
            self.spell(line, &mut spelled, &mut |node, role| {
                entity.references.push(Reference { line: at, node, role })
            });
            let spelled = spelled.trim_end();
            entity.lines.push(
                line.get(..spelled.len())
                    .filter(|&it| it == spelled)
                    .map_or_else(|| Cow::Owned(spelled.to_owned()), Cow::Borrowed),
            );
        }
        entity
    }

    fn spell(&mut self, printed: &str, line: &mut String, refer: &mut dyn FnMut(usize, Role)) {
        for (token, text) in tokens(printed) {
            match token {
                Token::Comment => {}
                Token::Other if self.settings.ignore_flags => {
                    line.extend(text.split_inclusive(' ').filter(|word| !CONSTANT_FLAGS.contains(word)));
                }
                Token::Attributes(_) => {
                    let group = self.attribute_groups.get(text).copied().unwrap_or(text);
                    // A group holds no other group, but it may hold a type.
                    if group.contains('%') { self.spell(group, line, refer) } else { *line += group }
                }
                Token::Metadata(number) => {
                    refer(number, if line.ends_with("!llvm.loop ") { Role::Loop } else { Role::Other });
                    *line += self.nodes.in_code(number);
                }
                Token::Local => {
                    let number = self.types.number(text);
                    self.used_types.extend(number);
                    *line += number.map_or(text, |number| self.types.spelling(number));
                }
                _ => *line += text,
            }
        }
    }

    /// One line for each member. The order of the lists means nothing, and nor does that of the module flags.
    fn add_lists(&self, module: &mut Entity, lists: &[(&str, &str)]) {
        for &(list, line) in lists.iter().sorted() {
            let counts = |&node: &usize| strip::keeps_listed_node(list, self.nodes.text(node), self.settings);
            let mut members = metadata::references(line).filter(counts).collect_vec();
            if list == "!llvm.module.flags" {
                members.sort_by_key(|&node| self.nodes.in_code(node));
            }
            for node in members {
                module.references.push(Reference { line: module.lines.len(), node, role: Role::Other });
                module.lines.push(format!("{list} += {}", self.nodes.in_code(node)).into());
            }
        }
    }
}
