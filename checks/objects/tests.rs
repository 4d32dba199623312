//! Each check fires on a small pair of modules.
