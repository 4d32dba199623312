//! What a module is written for, and how that spells each kind of symbol.

use super::debug;

#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "only the checker of objects asks for more than ELF")]
pub enum Format {
    Elf,
    MachO,
    Coff,
    Wasm,
}

pub struct Platform {
    /// Empty for the host.
    pub triple: &'static str,
    pub format: Format,
    pub features: &'static str,
    pub is_pic: bool,
    /// Fewer and flatter functions, all optimized for size, for modules that go through a back end.
    pub is_small: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Local,
    /// Preemptible where code is position-independent.
    Public,
    Hidden,
    Protected,
    Weak,
    Inline,
    HiddenInline,
}

impl Binding {
    pub fn is_inline(self) -> bool {
        matches!(self, Self::Inline | Self::HiddenInline)
    }
}

impl Platform {
    /// The words after `define`.
    pub fn linkage(&self, binding: Binding) -> String {
        let (linkage, visibility) = match binding {
            Binding::Local => return "internal".into(),
            Binding::Protected if self.format == Format::Elf => ("", "protected"),
            Binding::Public | Binding::Protected => ("", ""),
            Binding::Hidden => ("", "hidden"),
            Binding::Weak => ("weak", ""),
            Binding::Inline => ("linkonce_odr", ""),
            Binding::HiddenInline => ("linkonce_odr", "hidden"),
        };
        let is_bound = !self.is_pic || self.format == Format::Coff;
        format!("{linkage} {} {visibility}", if is_bound { "dso_local" } else { "" })
    }

    pub fn has_comdats(&self) -> bool {
        self.format != Format::MachO
    }

    pub fn section(&self) -> &'static str {
        match self.format {
            Format::Elf | Format::Coff => r#"section ".ramfunc""#,
            Format::MachO => r#"section "__TEXT,__ramfunc,regular,pure_instructions""#,
            Format::Wasm => "",
        }
    }

    /// File-level assembly that defines a local function.
    pub fn assembly(&self, name: &str) -> String {
        let prefix = if self.format == Format::MachO { "_" } else { "" };
        let instruction = if self.triple.starts_with("thumb") { "bx lr" } else { "ret" };
        let text = format!("module asm \".text\"\nmodule asm \"{prefix}{name}: {instruction}\"\n");
        if self.format == Format::Wasm { String::new() } else { text }
    }

    /// With the compile unit, if there is debug info.
    pub fn module_flags(&self, has_debug_info: bool) -> String {
        let flags = [(has_debug_info, debug::FLAG), (self.is_pic, r#"!{i32 8, !"PIC Level", i32 2}"#)];
        let flags = flags.iter().filter(|(is_set, _)| *is_set).zip(5..);
        let flags = flags.map(|((_, flag), index)| format!("!{index} = {flag}\n!llvm.module.flags = !{{!{index}}}\n"));
        flags.collect::<String>() + if has_debug_info { debug::UNIT } else { "" }
    }

    /// Attributes that every function has.
    pub fn attributes(&self) -> String {
        let has_tables = !self.triple.contains("-none-") && self.format != Format::Wasm && !self.triple.is_empty();
        let features =
            Some(self.features).filter(|it| !it.is_empty()).map(|it| format!("\"target-features\"=\"{it}\""));
        format!("{} {}", if has_tables { "uwtable" } else { "" }, features.unwrap_or_default())
    }
}
