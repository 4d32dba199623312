//! The normalized text of function bodies, without having LLVM rename, move and print each instruction.
//!
//! That would be half the work of a diff, and most instructions differ from an earlier one only in names. So LLVM
//! prints one *template* for each such group, and a body is a list of templates with the names that fill their holes:
//!
//! ```text
//! template 7:   <0> = load i32, ptr <1>, align 4, !tbaa !12
//! body:         7 %vl77011 %a1,  7 %vl20931 @count,  ...
//! ```
//!
//! The result is the text that LLVM would print. A function whose values have uses outside its instructions is left to
//! LLVM.

use crate::llvm::text::Templates;
use crate::llvm::text::tokens::{symbol_token, tokens};
use crate::llvm::{Function, Module, Value};
use crate::normalize::NormalForm;
use crate::normalize::graph::{Id, Kind};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Body {
    /// For each instruction its template, and `None` for each label.
    templates: Vec<Option<u32>>,
    /// For each of those a line, with a tab between one name and the next.
    names: Vec<u8>,
}

pub struct Bodies {
    templates: Templates,
    symbols: FxHashMap<Value, String>,
    by_function: FxHashMap<Vec<u8>, Body>,
}

impl Bodies {
    pub fn new(module: Module) -> Self {
        Self { templates: Templates::new(module), symbols: FxHashMap::default(), by_function: FxHashMap::default() }
    }

    /// The name of the function that holds the templates.
    pub fn holder(&self) -> Vec<u8> {
        self.templates.holder.name_bytes()
    }

    pub fn of(&self, function: &[u8]) -> Option<&Body> {
        self.by_function.get(function)
    }

    /// Moves the body out of `function`, or else normalizes it in place. It must have no debug records.
    pub fn take(&mut self, function: Function, form: &NormalForm) {
        let NormalForm { graph, names, .. } = form;
        let is_used_outside = |id: Id| match graph[id].kind {
            Kind::Block { .. } => graph[id].value.as_block().is_some_and(|block| block.has_address_taken()),
            _ => graph[id].value.is_used_by_metadata(),
        };
        if graph.ids().any(is_used_outside) {
            form.apply();
            return;
        }
        form.order_operands();
        let ids: FxHashMap<Value, Id> = graph.ids().map(|id| (graph[id].value, id)).collect();
        let (mut templates, mut text) = (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len() * 32));
        for &id in &form.schedule.order[graph.blocks[0].index()..] {
            let found = graph[id].opcode().map(|_| self.templates.find(graph[id].inst()));
            templates.push(found.map(|(number, _)| number));
            text.extend(found.map(|_| b'%'));
            text.extend(&names[id]);
            for filling in found.iter().flat_map(|(_, fillings)| *fillings) {
                text.push(b'\t');
                match ids.get(filling) {
                    Some(&source) => {
                        text.push(b'%');
                        text.extend(&names[source]);
                    }
                    None => text.extend(
                        self.symbols.entry(*filling).or_insert_with(|| symbol_token(&filling.name_bytes())).as_bytes(),
                    ),
                }
            }
            text.push(b'\n');
        }
        text.shrink_to_fit();
        self.by_function.insert(function.name_bytes(), Body { templates, names: text });

        function.empty_body();
        function.arguments().for_each(|argument| argument.set_name(""));
        function.arguments().zip(&names.0).for_each(|(argument, name)| argument.set_name(name));
    }
}

/// The lines of the function that holds the templates, split at their holes.
#[derive(Default)]
pub struct Stencils {
    /// The pieces of each template.
    templates: Vec<Range<u32>>,
    pieces: Vec<Piece>,
    text: Vec<u8>,
}

struct Piece {
    text: Range<u32>,
    then: Sequel,
}

#[derive(Clone, Copy)]
enum Sequel {
    Hole(u32),
    /// With the number of that line in the holder.
    EndOfLine(u32),
}

impl Stencils {
    pub fn new<'a>(holder: impl Iterator<Item = &'a str>) -> Self {
        let mut stencils = Self::default();
        for (line, number) in holder.zip(0..) {
            if line.starts_with(|first: char| first.is_ascii_digit()) {
                stencils.templates.push(stencils.pieces.len() as u32..stencils.pieces.len() as u32);
            } else if line.starts_with(' ') {
                for (_, token) in tokens(line) {
                    match Templates::hole(token) {
                        Some(hole) => stencils.end_piece(Sequel::Hole(hole)),
                        None => stencils.text.extend(token.as_bytes()),
                    }
                }
                stencils.end_piece(Sequel::EndOfLine(number));
            }
        }
        stencils
    }

    fn end_piece(&mut self, then: Sequel) {
        let start = self.pieces.last().map_or(0, |piece| piece.text.end);
        self.pieces.push(Piece { text: start..self.text.len() as u32, then });
        self.templates.last_mut().into_iter().for_each(|pieces| pieces.end += 1);
    }

    /// Hands `add` each line of a body, with the line of the holder that it comes from.
    pub fn fill(&self, body: &Body, mut add: impl FnMut(String, Option<usize>)) {
        let mut add = |line: &[u8], source| add(String::from_utf8(line.into()).expect("names are ASCII"), source);
        let (mut names, mut line) = (Vec::new(), Vec::new());
        for (&template, listed) in body.templates.iter().zip(body.names.split(|&byte| byte == b'\n')) {
            let Some(template) = template else {
                add(&[listed, b":"].concat(), None);
                continue;
            };
            names.clear();
            names.extend(listed.split(|&byte| byte == b'\t'));
            for piece in within(&self.pieces, &self.templates[template as usize]) {
                line.extend_from_slice(within(&self.text, &piece.text));
                match piece.then {
                    Sequel::Hole(hole) => line.extend_from_slice(names[hole as usize]),
                    Sequel::EndOfLine(source) => {
                        add(&line, Some(source as usize));
                        line.clear();
                    }
                }
            }
        }
    }
}

fn within<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}
