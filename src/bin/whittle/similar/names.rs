//! Long template names, cut down to what tells them apart.

use std::cmp::Reverse;
use std::ops::Range;

const WIDTH: usize = 100;
const GAP: &str = "...";

/// What stands between each pair of brackets, and its depth.
fn bracketed(name: &str) -> Vec<(Range<usize>, usize)> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, byte) in name.bytes().enumerate().filter(|(_, byte)| b"<>()".contains(byte)) {
        let stem = name[..at].strip_suffix(['<', '>', '=', '-']).unwrap_or(&name[..at]);
        let is_operator = b"<>".contains(&byte)
            && (stem.ends_with("operator") || stem.ends_with("operator<") || name[..at].ends_with('-'));
        match byte {
            _ if is_operator => {}
            b'<' | b'(' => open.push(at + 1),
            _ => found.extend(open.pop().map(|start| (start..at, open.len()))),
        }
    }
    found
}

/// Leaves out template arguments and parameters until `name` fits: first those that all its `peers` have too, the longest
/// first, and then the most deeply nested.
pub fn shorten(name: &str, peers: &[&str]) -> String {
    let mut parts = if name.len() > WIDTH { bracketed(name) } else { Vec::new() };
    parts.retain(|(part, _)| part.len() > GAP.len());
    parts.sort_by_cached_key(|(part, depth)| {
        let is_common = peers.iter().all(|peer| peer.contains(&name[part.start - 1..=part.end]));
        (!is_common, Reverse(if is_common { 0 } else { *depth }), Reverse(part.len()))
    });
    let (mut length, mut gaps) = (name.len(), Vec::<Range<usize>>::new());
    for (part, _) in parts {
        if length <= WIDTH {
            break;
        }
        if !gaps.iter().any(|gap| gap.contains(&part.start)) {
            let inner: usize =
                gaps.extract_if(.., |gap| part.contains(&gap.start)).map(|gap| gap.len() - GAP.len()).sum();
            length -= part.len() - GAP.len() - inner;
            gaps.push(part);
        }
    }
    gaps.sort_by_key(|gap| Reverse(gap.start));
    let mut short = name.to_owned();
    gaps.into_iter().for_each(|gap| short.replace_range(gap, GAP));
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRING: &str = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >";

    #[test]
    fn what_differs_stays() {
        let [a, b] = ["int", "long"].map(|ty| format!("Table<{STRING}, Box<{ty}> >::operator<<({STRING} const&)"));
        assert_eq!(shorten(&a, &[&a, &b]), "Table<std::basic_string<...>, Box<int> >::operator<<(...)");
    }

    #[test]
    fn a_short_name_is_left_alone() {
        assert_eq!(shorten("int scale<long>(int*)", &[]), "int scale<long>(int*)");
    }

    #[test]
    fn any_text_gets_no_longer() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let name: String =
                (0..150).filter_map(|_| random.choice(["<", ">", "(", ")", "é", "operator", "-"])).collect();
            assert!(shorten(&name, &["other"]).len() <= name.len());
        }
    }
}
