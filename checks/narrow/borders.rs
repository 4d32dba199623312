//! Random C loops with scales, shifts, tables and long sums, each beside an unoptimized twin. See `borders.c`.

use crate::loops::pick;
use fastrand::Rng;
use itertools::Itertools;

const DRIVER: &str = include_str!("borders.c");
const ELEMENTS: [&str; 6] = ["uint8_t", "uint8_t", "uint8_t", "int8_t", "uint16_t", "int16_t"];
/// `NAME` stands for a local function of the loop's own.
const WEIGHTS: [&str; 10] =
    ["k", "k", "k", "j", "(64 - k)", "(k * 3)", "p[0]", "p[1]", "taps[j & 3][1]", "NAME_weight(k)"];
const SAMPLES: [&str; 7] = ["a[i]", "a[i]", "b[i]", "b[i]", "(a[i] - b[i])", "(a[i] * 257)", "(int8_t)(a[i] + b[i])"];

fn term(random: &mut Rng, wide: &str) -> String {
    let (sample, weight) = (format!("({wide}){}", pick(random, &SAMPLES)), pick(random, &WEIGHTS));
    match random.u8(..11) {
        0 => sample,
        1 => format!("{sample} * {}", pick(random, &[3, -5, 100, 128, 129])),
        2 => format!("({sample} {} ({weight} & 31))", pick(random, &["<<", ">>"])),
        3 => format!("({sample} + {weight})"),
        6 => format!("({sample} {} ((b[i] & 3) + ({weight} & 15)))", pick(random, &["<<", ">>"])),
        4 | 5 => format!("({sample} * {weight} >> {})", pick(random, &[6, 7, 8, 9, 14, 15, 16, 16, 17])),
        _ => format!("{sample} * {weight}"),
    }
}

fn weighted_sum(random: &mut Rng, wide: &str) -> String {
    let sum =
        (0..random.u8(1..4)).map(|at| format!("{}{}", [" + ", " + ", " - "][usize::from(at)], term(random, wide)));
    let (sum, bits) = (sum.collect::<String>(), random.u8(1..9));
    let scaled = match random.u8(..6) {
        0 => sum,
        1 => format!("({sum}) >> (j & 15)"),
        2 => format!("({sum}) / {}", pick(random, &[3, 100, 255])),
        _ => format!("({sum} + {}) >> {bits}", 1 << (bits - 1)),
    };
    let result = match random.u8(..8) {
        0 => "t".to_owned(),
        1 => "MIN(t, 255)".to_owned(),
        2 => "MIN(ABS(t), 200)".to_owned(),
        3 => format!("t > {} ? a[i] : 7", pick(random, &WEIGHTS)),
        _ => format!("MIN(MAX(t, {}), {})", pick(random, &[0, 0, -128]), pick(random, &[255, 255, 127, 1023])),
    };
    let carried = pick(random, &["", "", "", "sum += d[i];", "sum ^= t;", "d[i] ^= sum; sum = b[i];"]);
    format!("{wide} t = {scaled}; d[i] = {result}; {carried}")
}

fn long_sum(random: &mut Rng) -> String {
    let terms =
        ["a[i]", "a[i] ^ 0x5a", "a[i] == b[i]", "a[i] - b[i]", "a[i] * b[i]", "a[i] > k", "a[i] >> 1", "b[i] & 3"];
    let term = pick(random, &terms);
    match random.u8(..7) {
        0 => format!("sum -= {term};"),
        1 => format!("if (b[i] > 5) sum += {term};"),
        2 => format!("sum += {term}; other += a[i] < b[i];"),
        3 => format!("sum += {term}; d[i] = b[i];"),
        // Not a sum that can be cut into parts.
        4 => format!("sum = b[i] > 5 ? sum + ({term}) : 0;"),
        _ => format!("sum += {term};"),
    }
}

/// A loop, its twin, and its row in the table of cases.
fn case(seed: u64) -> (String, String) {
    let random = &mut Rng::with_seed(seed);
    let [input, other, output] = [(); 3].map(|()| pick(random, &ELEMENTS));
    let (wide, is_sum) = (pick(random, &["int", "int", "int", "int64_t"]), random.u8(..4) == 0);
    let body = if is_sum { long_sum(random) } else { weighted_sum(random, wide) };
    let (total, counter) = (pick(random, &["int", "uint32_t", "int64_t"]), pick(random, &["int", "size_t"]));
    let (start, limit) = (pick(random, &["0", "k", "-1000"]), pick(random, &[64, 128, 257, 300]));
    let function = |name: String, attributes: &str| {
        let text = format!(
            "{attributes} static int NAME_weight(int k) {{ return k < 0 ? 1 : k > {limit} ? {limit} : k; }}
{attributes} static int64_t NAME_loop(void *out, const void *left, const void *right, const int16_t *p, int k, int j, int n) {{
  {output} *d = out;
  const {input} *a = left;
  const {other} *b = right;
  {total} sum = {start}, other = 0;
  for ({counter} i = 0; i < n; i++) {{ {body} }}
  return sum ^ (int64_t)other << 32;
}}
"
        );
        text.replace("NAME", &name)
    };
    let functions = function(format!("fast{seed}"), "TESTED") + &function(format!("plain{seed}"), "REFERENCE");
    (
        functions,
        format!(
            "{{{seed}, fast{seed}_loop, plain{seed}_loop, sizeof({input}), sizeof({other}), {}}}",
            u8::from(is_sum)
        ),
    )
}

pub fn program(seeds: std::ops::Range<u64>) -> String {
    let (functions, rows): (String, Vec<_>) = seeds.map(case).unzip();
    DRIVER.replace(
        "/* CASES */",
        &format!("{functions}static const struct Case cases[] = {{{}}};", rows.iter().join(",\n")),
    )
}
