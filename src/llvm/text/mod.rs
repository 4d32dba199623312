//! IR as text: printing it, and taking the printed text apart.

mod print;
mod templates;
pub mod tokens;

pub use super::{CallTraits, Record, RecordKind, RecordSubject};
pub use print::Format;
pub use templates::Templates;
