//! Needleman-Wunsch alignment of two sequences, where a gap costs the same however long it is (after Gotoh).
//!
//! ```text
//! a b x - - c d      the two `x` could match too, but that would open a second gap,
//! a b y x z c d      which costs more than one match gains
//! ```

/// The score of a state that no alignment reaches.
const IMPOSSIBLE: f32 = f32::MIN;

/// For one pair of prefixes, the best score that ends in a match, and the best that ends in a gap.
#[derive(Clone, Copy)]
struct Cell {
    matched: f32,
    apart: f32,
}

/// `f32::max` spends time on NaN.
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The index pairs that match in the best alignment, in order. Only equal symbols may match, and `score` tells what such
/// a pair is worth.
pub fn best_matches(
    rows: &[u32],
    columns: &[u32],
    gap: f32,
    score: impl Fn(usize, usize) -> f32,
) -> Vec<(usize, usize)> {
    let stride = columns.len() + 1;
    let mut table = vec![Cell { matched: IMPOSSIBLE, apart: -gap }; (rows.len() + 1) * stride];
    table[0] = Cell { matched: 0.0, apart: IMPOSSIBLE };
    let leave = |cell: Cell| larger(cell.apart, cell.matched - gap);
    for (row, &symbol) in rows.iter().enumerate() {
        let (above, here) = table[row * stride..].split_at_mut(stride);
        let mut left = -gap;
        for (column, ((cell, pair), &own)) in here[1..].iter_mut().zip(above.windows(2)).zip(columns).enumerate() {
            left = larger(left, leave(pair[1]));
            cell.apart = left;
            if own == symbol {
                cell.matched = larger(pair[0].matched, pair[0].apart) + score(row, column);
                left = leave(*cell);
            }
        }
    }

    let (mut pairs, mut row, mut column, mut in_gap) = (Vec::new(), rows.len(), columns.len(), false);
    while row > 0 && column > 0 {
        let Cell { matched, apart } = table[row * stride + column];
        if matched > IMPOSSIBLE && matched - if in_gap { gap } else { 0.0 } >= apart {
            (row, column, in_gap) = (row - 1, column - 1, false);
            pairs.push((row, column));
        } else if leave(table[(row - 1) * stride + column]) >= leave(table[row * stride + column - 1]) {
            (row, in_gap) = (row - 1, true);
        } else {
            (column, in_gap) = (column - 1, true);
        }
    }
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn no_alignment_is_better() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [rows, columns] = [(); 2].map(|()| (0..random.usize(..6)).map(|_| random.u32(..3)).collect_vec());
            let (scores, gap) = ([(); 36].map(|()| f32::from(random.i8(-2..6))), f32::from(random.u8(..5)));
            let score = |row: usize, column: usize| scores[6 * row + column];
            let total = |pairs: &[(usize, usize)]| {
                let starts = [(0, 0)].into_iter().chain(pairs.iter().map(|&(row, column)| (row + 1, column + 1)));
                let ends = pairs.iter().copied().chain([(rows.len(), columns.len())]);
                let gaps = starts.zip(ends).filter(|(start, end)| start != end).count();
                pairs.iter().map(|&(row, column)| score(row, column)).sum::<f32>() - gap * gaps as f32
            };
            let is_legal = |pairs: &[(usize, usize)]| pairs.iter().all(|&(row, column)| rows[row] == columns[column]);
            let choices = (0..rows.len()).powerset().flat_map(|chosen| {
                let partners = (0..columns.len()).combinations(chosen.len());
                partners.map(move |partners| chosen.iter().copied().zip(partners).collect_vec())
            });
            let best = choices.filter(|pairs| is_legal(pairs)).map(|pairs| total(&pairs)).fold(f32::MIN, f32::max);
            let pairs = best_matches(&rows, &columns, gap, score);
            assert!(is_legal(&pairs) && pairs.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
            assert_eq!(total(&pairs), best, "{rows:?} and {columns:?}");
        }
    }
}
