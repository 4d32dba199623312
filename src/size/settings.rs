//! The options of the size passes.

use super::share::callees::Callees;
use crate::llvm::Host;
use crate::llvm::backend::Sections;
use crate::options::Options;
use anyhow::Result;
use wildmatch::WildMatch;

/// Whether the linker can drop one function of a file and keep the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SectionChoice {
    Split,
    Joined,
    /// As the compiler was told by `-ffunction-sections`.
    Host,
}

impl std::str::FromStr for SectionChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "split" => Ok(Self::Split),
            "joined" => Ok(Self::Joined),
            "host" => Ok(Self::Host),
            _ => Err("the values are split, joined and host"),
        }
    }
}

/// How much build time the search may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Default,
    Max,
}

impl std::str::FromStr for Effort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "default" => Ok(Self::Default),
            "max" => Ok(Self::Max),
            _ => Err("the values are default and max"),
        }
    }
}

#[derive(Clone)]
pub struct Settings {
    pub effort: Effort,
    /// Rewrite only where that saves bytes.
    pub cost: bool,
    /// Charge for the time that shared code adds.
    pub speed: bool,
    /// Touch only `optsize`, `minsize` and cold code.
    pub size_only: bool,
    /// Other files are linked with this one. They may hold copies of its comdat functions, and use few of its others.
    pub per_file: bool,
    pub sections: SectionChoice,
    /// The linker has resolved the module's symbols.
    pub lto: bool,
    /// The linker folds identical functions.
    pub icf: bool,
    pub indirect_calls: bool,
    /// The host would drop unused functions next, so nothing is gained by sharing with them.
    pub prune: bool,
    /// The linker's run will shrink this module, so only note which functions opted out.
    pub lto_input: bool,
    /// The same, if the module says that it is for LTO.
    pub skip_lto_input: bool,
    pub skip: Vec<WildMatch>,
    pub limit: Option<usize>,
    /// Whether the limit counts from the start of the stage.
    pub has_own_limit: bool,
}

impl Settings {
    /// The settings of a pass that is named alone.
    pub const PLAIN: Self = Self {
        effort: Effort::Default,
        cost: true,
        speed: true,
        size_only: false,
        per_file: false,
        sections: SectionChoice::Split,
        lto: false,
        icf: false,
        indirect_calls: true,
        prune: false,
        lto_input: false,
        skip_lto_input: false,
        skip: Vec::new(),
        limit: None,
        has_own_limit: false,
    };

    /// These settings, changed by `options`.
    pub fn read(&self, options: &mut Options) -> Result<Self> {
        let cost = options.flag("cost", self.cost);
        let globs = options.values::<String>("skip", "GLOB")?;
        let limit = options.value("limit", "N")?;
        Ok(Self {
            effort: options.value("effort", "default|max")?.unwrap_or(self.effort),
            cost,
            speed: options.flag("speed", self.speed),
            skip: self.skip.iter().cloned().chain(globs.iter().map(|glob| WildMatch::new(glob))).collect(),
            limit: limit.or(self.limit),
            has_own_limit: limit.is_some(),
            indirect_calls: options.flag("indirect-calls", self.indirect_calls),
            size_only: options.flag("size-only", self.size_only),
            per_file: options.flag("per-file", self.per_file),
            sections: options.value("sections", "split|joined|host")?.unwrap_or(self.sections),
            lto: options.flag("lto", self.lto),
            icf: options.flag("icf", self.icf),
            prune: options.flag("prune", self.prune),
            lto_input: options.flag("lto-input", self.lto_input),
            skip_lto_input: options.flag("skip-lto-input", self.skip_lto_input),
        })
    }

    /// Whether a stage should try only what is likely to pay well.
    pub fn is_quick(&self) -> bool {
        self.effort == Effort::Default && self.cost
    }

    pub fn callees(&self) -> Callees {
        match (self.indirect_calls, self.lto) {
            (false, _) => Callees::None,
            (true, false) => Callees::Defined,
            (true, true) => Callees::Resolved,
        }
    }

    /// `links_by_section` is false for the formats whose linkers always drop one function at a time.
    pub fn sections(&self, host: Host, links_by_section: bool) -> Sections {
        match self.sections {
            SectionChoice::Host if links_by_section => host.sections(),
            SectionChoice::Joined => Sections { functions: false, data: false },
            // Files are often compiled with -ffunction-sections alone.
            SectionChoice::Split | SectionChoice::Host => {
                Sections { functions: true, data: self.lto || !links_by_section }
            }
        }
    }
}
