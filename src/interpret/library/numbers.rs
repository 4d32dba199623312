//! `math.h`, and reading numbers from text.

use super::int;
use super::strings::is_space;
use crate::interpret::code::Step;
use crate::interpret::float;
use crate::interpret::machine::Machine;
use crate::interpret::scalar::{Scalar, mask, signed};
use crate::interpret::stop::{Outcome, require, unknown};

const UNARY: &str = "fabs sqrt cbrt expm1 log1p floor ceil trunc round rint nearbyint sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10";
const BINARY: &str = "pow hypot atan2 fmod fmin fmax copysign";
const ERANGE: u8 = 34;

/// The name of the function for doubles, and its prototype in the format that was named.
fn math(name: &str) -> Option<(&str, &'static str)> {
    let lists =
        [(UNARY, ["d:d", "f:f"]), (BINARY, ["d:dd", "f:ff"]), ("ldexp", ["d:di", "f:fi"]), ("frexp", ["d:dp", "f:fp"])];
    let find = |base: &str, format: usize| {
        lists.iter().find(|list| list.0.split(' ').any(|it| it == base)).map(|list| list.1[format])
    };
    let short = || name.strip_suffix('f').and_then(|base| Some((base, find(base, 1)?)));
    find(name, 0).map(|prototype| (name, prototype)).or_else(short)
}

pub fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "abs" => "i:i",
        "labs" => "l:l",
        "llabs" => "q:q",
        "atoi" => "i:p",
        "atol" => "l:p",
        "strtol" | "strtoul" => "l:ppi",
        "strtoll" | "strtoull" => "q:ppi",
        "strtod" => "d:pp",
        _ => math(name)?.1,
    })
}

/// `rand`, which in glibc is a lagged Fibonacci generator: each word is the sum of those 31 and 3 before it.
#[derive(Clone)]
pub struct Random {
    words: [u32; 31],
    /// Where the oldest word is.
    place: usize,
}

impl Default for Random {
    fn default() -> Self {
        Self::seeded(1)
    }
}

impl Random {
    pub fn seeded(seed: u32) -> Self {
        let mut words = [seed.max(1); 31];
        for at in 1..words.len() {
            words[at] = (16807 * i64::from(words[at - 1] as i32)).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { words, place: 3 };
        (0..310).for_each(|_| _ = random.next());
        random
    }

    pub fn next(&mut self) -> u32 {
        let word = self.words[self.place].wrapping_add(self.words[(self.place + 28) % 31]);
        self.words[self.place] = word;
        self.place = (self.place + 1) % 31;
        word >> 1
    }
}

impl Machine<'_> {
    pub(super) fn number_function(&mut self, name: &str, step: &Step, arguments: &[Scalar]) -> Outcome<Scalar> {
        let (width, first) = (step.kind.width(), arguments[0]);
        let rules = self.rules(width, step.flags);
        match math(name).map_or(name, |(base, _)| base) {
            "abs" | "labs" | "llabs" => {
                require(first.bits != 1 << (width - 1), "the absolute value of the least integer")?;
                Ok(int(signed(first.bits, width).abs()))
            }
            "atoi" | "atol" => self.parse_integer(&first, &int(0), 10, 64, true),
            "strtol" | "strtoll" | "strtoul" | "strtoull" => {
                self.parse_integer(&first, &arguments[1], arguments[2].bits as u32, width, !name.contains('u'))
            }
            "strtod" => rules.result(self.parse_float(&first, &arguments[1])?),
            "ldexp" => rules.result(float::scaled(float::value(first.bits, width)?, arguments[1].bits as i32)),
            "frexp" => {
                let number = float::value(first.bits, width)?;
                let is_reached = |&exponent: &i32| float::scaled(number, -exponent).abs() < 1.0;
                let exponent = (-1074..=1024).find(is_reached).filter(|_| number != 0.0).unwrap_or(0);
                self.memory.write_scalar(&arguments[1], &Scalar::wrapped(exponent.into(), 32), 32, 4)?;
                rules.result(float::scaled(number, -exponent))
            }
            base => rules.function(base, arguments).expect("it has a prototype"),
        }
    }

    /// The text after any white space, in lower case, and the length of that space.
    fn numeral(&mut self, text: &Scalar) -> Outcome<(String, usize)> {
        let space = self.memory.read_until(text, u64::MAX, |byte| !is_space(byte))?.len();
        let ends = |byte: u8| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte);
        let numeral = self.memory.read_until(&text.offset(space as u64), u64::MAX, ends)?;
        Ok((String::from_utf8_lossy(&numeral).to_ascii_lowercase(), space))
    }

    fn report_end(&mut self, end: &Scalar, text: &Scalar, length: Option<usize>) -> Outcome<()> {
        let place = text.offset(length.unwrap_or(0) as u64);
        if end.bits == 0 { Ok(()) } else { self.memory.write_scalar(end, &place, self.program.pointer_bits, 1) }
    }

    fn parse_integer(
        &mut self,
        text: &Scalar,
        end: &Scalar,
        base: u32,
        width: u32,
        is_signed: bool,
    ) -> Outcome<Scalar> {
        let (numeral, space) = self.numeral(text)?;
        let unsigned = numeral.strip_prefix(['+', '-']).unwrap_or(&numeral);
        let hexadecimal =
            unsigned.strip_prefix("0x").filter(|rest| rest.starts_with(|it: char| it.is_ascii_hexdigit()));
        let (digits, base) = match (base, hexadecimal) {
            (0 | 16, Some(rest)) => (rest, 16),
            (0, _) => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
            (2..=36, _) => (unsigned, base),
            _ => return unknown(format!("numbers in base {base}")),
        };
        let values = Vec::from_iter(digits.chars().map_while(|digit| digit.to_digit(base)));
        let size =
            values.iter().fold(0, |sum: i128, &digit| sum.saturating_mul(base.into()).saturating_add(digit.into()));
        self.report_end(
            end,
            text,
            (!values.is_empty()).then_some(space + numeral.len() - digits.len() + values.len()),
        )?;
        let (value, most) =
            (if numeral.starts_with('-') { -size } else { size }, (mask(width) >> u32::from(is_signed)) as i128);
        let clamped = if is_signed {
            value.clamp(!most, most)
        } else if size > most {
            most
        } else {
            value
        };
        if clamped != value {
            let errno = self.errno()?;
            self.memory.write_scalar(&errno, &int(ERANGE), 32, 4)?;
        }
        Ok(int(clamped))
    }

    fn parse_float(&mut self, text: &Scalar, end: &Scalar) -> Outcome<f64> {
        let (numeral, space) = self.numeral(text)?;
        if numeral.trim_start_matches(['+', '-']).starts_with("0x") {
            return unknown("@strtod on hexadecimal numbers");
        }
        let longest = (1..=numeral.len()).rev().find_map(|length| Some((length, numeral[..length].parse().ok()?)));
        self.report_end(end, text, longest.map(|(length, _)| space + length))?;
        Ok(longest.map_or(0.0, |(_, number)| number))
    }
}
