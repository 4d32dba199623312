//! Random C loops, with a `main` that prints a digest of each one's results on extreme and random inputs.
//!
//! They have no undefined behaviour under `-fwrapv`, so every build must print the same.

use fastrand::Rng;

const ELEMENTS: [&str; 6] = ["uint8_t", "uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t"];
const NUMBERS: [i32; 14] = [0, 1, 2, 3, 5, 20, 127, 128, 255, 256, -1, -128, 32767, -32768];

const PRELUDE: &str = "#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ({ __auto_type p = (x); __auto_type q = (y); p < q ? p : q; })
#define MAX(x, y) ({ __auto_type p = (x); __auto_type q = (y); p > q ? p : q; })
#define ABS(x) ({ __auto_type p = (x); p < 0 ? -p : p; })
typedef int64_t Loop(void *restrict, const void *, const void *, int, int);
";

const MAIN: &str = "int main(void) {
  static _Alignas(8) uint8_t a[2048], b[2048], d[2048];
  static const uint8_t edges[] = {0, 255, 127, 128};
  for (size_t loop = 0; loop < sizeof loops / sizeof *loops; loop++) {
    uint64_t digest = 0;
    for (int trial = 0; trial < 32; trial++) {
      for (int i = 0; i < 2048; i++) {
        a[i] = trial < 16 ? edges[trial % 4] : trial % 2 ? edges[rand() % 4] : rand();
        b[i] = trial < 16 ? edges[trial / 4] : trial % 2 ? edges[rand() % 4] : rand();
      }
      memset(d, 0, sizeof d);
      digest = digest * 31 + loops[loop](d, a, b, trial % 3 ? rand() : -1, trial < 20 ? 500 : rand() % 300);
      for (int i = 0; i < 2048; i++)
        digest = digest * 33 + d[i];
    }
    printf(\"%zu %llx\\n\", loop, (unsigned long long)digest);
  }
}
";

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Statements that compute `t0` and on, each from the values before it.
fn statements(random: &mut Rng, wide: &str, count: usize, carries: bool) -> String {
    let mut values = ["a[i]", "b[i]", "a[i + 1]", "(k & 63)"].map(|leaf| format!("({wide}){leaf}")).to_vec();
    values.extend(carries.then(|| "sum".to_owned()));
    values.extend((random.u8(..6) == 0).then(|| "i".to_owned()));
    let statement = |at| {
        let [y, z] = [(); 2].map(|()| values[random.usize(..values.len())].clone());
        let x = if at == 0 || random.u8(..4) == 0 { &values[random.usize(..2)] } else { &values[values.len() - 1] };
        let (number, bits) = (pick(random, &NUMBERS), random.u8(1..9));
        let expression = match random.u8(..14) {
            0..=2 => format!("{x} {} {y}", pick(random, &["+", "-", "-", "^", "&", "|"])),
            3 => format!("{x} {} {number}", pick(random, &["+", "-", "*", "&"])),
            4 => format!("{x} * {y}"),
            5 => format!("({x} + {y}) >> {bits}"),
            6 => format!("{x} {} {}", pick(random, &["/", "%"]), number.abs() + 3),
            7 => format!("ABS({x} - {y})"),
            8 => format!("{}({x}, {y})", pick(random, &["MIN", "MAX"])),
            9 => format!("MIN({x} + {y}, {})", pick(random, &[255, 127, 65535])),
            10 => format!("MAX({x} - {y}, {})", pick(random, &[0, 0, -128])),
            11 => format!("{x} * {y} + {z} * ({number} - {y})"),
            12 => format!("{x} {} {y}", pick(random, &["<", "==", ">="])),
            _ => format!("{x} > {y} ? {z} : {number}"),
        };
        values.push(format!("t{at}"));
        format!("    {wide} t{at} = {expression};\n")
    };
    (0..count).map(statement).collect()
}

fn function(random: &mut Rng, name: &str) -> String {
    let ([input, other, output], wide) =
        ([(); 3].map(|()| pick(random, &ELEMENTS)), pick(random, &["int", "int", "int64_t"]));
    let (count, carries) = (random.usize(1..7), random.u8(..6) == 0);
    let (body, last) = (statements(random, wide, count, carries), format!("t{}", count - 1));
    let result = match random.u8(..8) {
        0 => format!("sum += {last};"),
        1 => format!("sum = {}(sum, {last});", pick(random, &["MIN", "MAX"])),
        2 => format!("if ({last} > b[i]) sum {};", pick(random, &["++", "-= 3", "^= a[i]"])),
        3 => format!("d[i] = sum = {last};"),
        4 | 5 => format!("d[i] = MIN(MAX({last}, 0), 255);"),
        _ => format!("d[i] = {last};"),
    };
    let (start, trips) =
        (pick(random, &NUMBERS), pick(random, &["n", "n", "(n & 255)", "127", "128", "129", "256", "257"]));
    format!(
        "static int64_t {name}(void *restrict out, const void *left, const void *right, int k, int n) {{
  {output} *d = out;
  const {input} *a = left;
  const {other} *b = right;
  {wide} sum = {start};
  for ({wide} i = 0; i < {trips}; i++) {{
{body}    {result}
  }}
  return sum;
}}
"
    )
}

pub fn program(seeds: std::ops::Range<u64>) -> String {
    let names: Vec<_> = seeds.clone().map(|seed| format!("loop{seed}")).collect();
    let functions: String = seeds.zip(&names).map(|(seed, name)| function(&mut Rng::with_seed(seed), name)).collect();
    format!("{PRELUDE}{functions}static Loop *volatile loops[] = {{{}}};\n{MAIN}", names.join(", "))
}
