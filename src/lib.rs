//! Whittle.
