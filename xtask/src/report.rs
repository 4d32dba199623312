//! Tables on stdout, in Markdown, and progress on stderr.

use std::time::Duration;

use comfy_table::{CellAlignment, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;

pub struct Table {
    title: String,
    cells: comfy_table::Table,
}

impl Table {
    pub fn new<S: ToString>(title: impl Into<String>, header: impl IntoIterator<Item = S>) -> Self {
        let mut cells = comfy_table::Table::new();
        cells.load_style(presets::ASCII_MARKDOWN).set_header(header);
        cells.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        Self { title: title.into(), cells }
    }

    pub fn row<S: ToString>(&mut self, cells: impl IntoIterator<Item = S>) {
        self.cells.add_row(cells);
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn print(&self) {
        println!("\n### {}\n\n{}", self.title, self.cells);
    }
}

/// A bar that counts to `steps`, and goes away when dropped.
pub fn progress(message: impl Into<String>, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} {elapsed}").expect("the template is valid");
    let bar = ProgressBar::new(steps as u64).with_style(style).with_message(message.into());
    bar.enable_steady_tick(Duration::from_secs(1));
    bar.with_finish(ProgressFinish::AndClear)
}

/// 1234567 as `1,234,567`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A ratio of 0.95 as `-5.00%`.
pub fn change(ratio: f64) -> String {
    format!("{:+.2}%", (ratio - 1.0) * 100.0)
}

pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.2} s")
}

pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", count((bytes + (1 << 19)) >> 20))
}

pub fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<_> = ratios.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

pub fn median(ratios: &[f64]) -> f64 {
    let sorted: Vec<_> = ratios.iter().copied().sorted_by(f64::total_cmp).collect();
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// The rows that close a table, from its rows of ratios, in which less is better.
pub fn summaries<const COLUMNS: usize>(rows: &[[f64; COLUMNS]]) -> Vec<(&'static str, [f64; COLUMNS])> {
    if rows.is_empty() {
        return Vec::new();
    }
    let columns: [Vec<f64>; COLUMNS] = std::array::from_fn(|column| rows.iter().map(|row| row[column]).collect());
    vec![
        ("geometric mean", columns.clone().map(geometric_mean)),
        ("median", columns.each_ref().map(|ratios| median(ratios))),
        ("worst", columns.map(|ratios| ratios.into_iter().fold(0.0, f64::max))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_and_doubling_cancel() {
        assert_eq!(change(geometric_mean([0.5, 2.0, 0.729])), "-10.00%");
    }

    #[test]
    fn each_column_has_its_own_median_and_worst() {
        let rows = summaries(&[[1.5, 0.5], [0.25, 0.5], [1.0, 0.75], [0.5, 0.5]]);
        assert_eq!(rows[1..], [("median", [0.75, 0.5]), ("worst", [1.5, 0.75])]);
        assert_eq!(median(&[3.0, 1.0, 2.0]), 2.0);
    }
}
