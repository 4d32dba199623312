//! Mangled names.

use cpp_demangle::{DemangleOptions, Symbol};

/// A Rust symbol's path, without hashes.
pub fn rust_path(name: &str) -> Option<String> {
    let has_legacy_hash = crate::normalize::digest::has_rust_hash(name.as_bytes());
    let symbol = (has_legacy_hash || name.starts_with("_R")).then(|| rustc_demangle::try_demangle(name).ok())??;
    Some(format!("{symbol:#}"))
}

fn cpp(name: &str, options: DemangleOptions) -> Option<String> {
    // The parser also takes a bare type, and would read the function `f` as `float`.
    name.starts_with("_Z").then(|| Symbol::new(name).ok()?.demangle_with_options(&options).ok())?
}

pub fn demangle(name: &str) -> Option<String> {
    rust_path(name).or_else(|| cpp(name, DemangleOptions::new()))
}

/// The ways in which a user may write a name: mangled, demangled, and without its signature.
pub fn spellings(name: &str) -> Vec<String> {
    let bare = cpp(name, DemangleOptions::new().no_params().no_return_type());
    [Some(name.to_owned()), demangle(name), bare].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_reads_as_its_users_write_it() {
        assert_eq!(demangle("_ZN4core3fmt5write17h5dd718cea3310548E").unwrap(), "core::fmt::write");
        assert_eq!(demangle("_RNvNtCsgEmfK2I1SDS_4core3str4fail").unwrap(), "core::str::fail");
        assert_eq!(spellings("_ZN2ns3addEii"), ["_ZN2ns3addEii", "ns::add(int, int)", "ns::add"]);
        assert_eq!(demangle("f"), None);
    }
}
