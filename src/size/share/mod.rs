//! What outlining and merging have in common: what may be shared, the shared body, and what it costs.

pub mod body;
pub mod identity;
pub mod legality;
pub mod operation;
pub mod properties;
pub mod publish;
pub mod stream;
