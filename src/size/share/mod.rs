//! What outlining and merging have in common: what may be shared, and the shared body.

pub mod body;
pub mod callees;
pub mod column;
pub mod identity;
pub mod legality;
pub mod operation;
pub mod properties;
pub mod publish;
pub mod stream;
