//! `printf` and the other functions that write text.

use super::int;
use crate::interpret::code::{CallSite, Operand};
use crate::interpret::machine::Machine;
use crate::interpret::scalar::{Kind, Scalar, mask, signed};
use crate::interpret::stop::{Outcome, require, undefined, unknown};

/// The greatest width or precision.
const MOST_DIGITS: usize = 4096;

pub fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "printf" => "i:p.",
        "fprintf" | "sprintf" => "i:pp.",
        "snprintf" => "i:plp.",
        "vprintf" | "fputs" => "i:pp",
        "vfprintf" | "vsprintf" => "i:ppp",
        "vsnprintf" => "i:plpp",
        "puts" | "fflush" => "i:p",
        "putchar" => "i:i",
        "putc" | "fputc" => "i:ip",
        "fwrite" => "l:pllp",
        _ => return None,
    })
}

/// The values that a format has not used yet.
enum Arguments<'a> {
    Passed(&'a [Operand], &'a [Scalar]),
    Listed(Scalar),
}

/// What stands between `%` and the letter.
#[derive(Default)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer.
    bits: u32,
}

impl Conversion {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    fn padded(&self, prefix: &str, body: &[u8], takes_zeros: bool) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, body, &vec![b' '; missing]].concat(),
            (_, true) => [prefix, &vec![b'0'; missing], body].concat(),
            _ => [&vec![b' '; missing], prefix, body].concat(),
        }
    }

    fn integer(&self, letter: u8, bits: u128) -> Vec<u8> {
        let (bits, value) = (bits & mask(self.bits), signed(bits, self.bits));
        let marked = |mark| if self.has(b'#') && bits != 0 { mark } else { "" };
        let (prefix, digits) = match letter {
            b'd' | b'i' => (self.sign(value < 0), value.unsigned_abs().to_string()),
            b'u' => ("", bits.to_string()),
            b'o' => ("", format!("{}{bits:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{bits:x}")),
            _ => (marked("0X"), format!("{bits:X}")),
        };
        let digits = format!("{:0>1$}", if bits == 0 { "" } else { &digits }, self.precision.unwrap_or(1));
        self.padded(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn float(&self, letter: u8, number: f64) -> Vec<u8> {
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            let (digits, exponent) = text.split_once('e').expect("it has an exponent");
            (digits.to_owned(), exponent.parse::<isize>().expect("the exponent is a number"))
        };
        let (mut digits, exponent) = match letter.to_ascii_lowercase() {
            _ if !size.is_finite() => (size.to_string().to_lowercase(), None),
            b'f' => (format!("{size:.precision$}"), None),
            b'e' => Some(scientific(precision)).map(|(digits, exponent)| (digits, Some(exponent))).unwrap_or_default(),
            _ => match (precision.max(1) as isize, scientific(precision.max(1) - 1)) {
                (count, (_, exponent)) if (-4..count).contains(&exponent) => {
                    (format!("{size:.*}", (count - 1 - exponent) as usize), None)
                }
                (_, (digits, exponent)) => (digits, Some(exponent)),
            },
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) if size.is_finite() => digits.push('.'),
            (false, true) if letter.eq_ignore_ascii_case(&b'g') => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        let text = if letter.is_ascii_uppercase() { digits.to_uppercase() } else { digits };
        self.padded(self.sign(number.is_sign_negative()), text.as_bytes(), size.is_finite())
    }
}

impl Machine<'_> {
    pub(super) fn output_function(&mut self, name: &str, site: &CallSite, arguments: &[Scalar]) -> Outcome<Scalar> {
        let (first, last, stdout) = (&arguments[0], &arguments[arguments.len() - 1], self.program.stream("stdout"));
        let (stream, text, result) = match name {
            "fflush" => return Ok(int(0)),
            "puts" => (stdout, [self.memory.read_string(first)?, vec![b'\n']].concat(), None),
            "fputs" => (*last, self.memory.read_string(first)?, Some(int(1))),
            "putchar" => (stdout, vec![first.bits as u8], Some(int(first.bits as u8))),
            "putc" | "fputc" => (*last, vec![first.bits as u8], Some(int(first.bits as u8))),
            "fwrite" => {
                let size = (arguments[1].bits as u64).saturating_mul(arguments[2].bits as u64);
                (
                    *last,
                    self.memory.read_until(first, size, |_| false)?,
                    Some(if size == 0 { int(0) } else { arguments[2] }),
                )
            }
            _ => {
                let family = name.trim_start_matches('v');
                let place = ["printf", "snprintf"].iter().position(|it| *it == family).map_or(1, |index| 2 * index);
                let rest = match name.starts_with('v') {
                    true => Arguments::Listed(self.rest_of_list(last)?),
                    false => Arguments::Passed(&site.arguments[place + 1..], &arguments[place + 1..]),
                };
                let format = self.memory.read_string(&arguments[place])?;
                let text = self.format(&format, rest)?;
                if family.starts_with('s') {
                    let room = if family == "snprintf" { arguments[1].bits as usize } else { usize::MAX };
                    if room > 0 {
                        self.memory.write_string(first, &text[..text.len().min(room - 1)])?;
                    }
                    return Ok(int(text.len()));
                }
                (if family == "printf" { stdout } else { *first }, text, None)
            }
        };
        if stream.bits == stdout.bits {
            self.print(&text)?;
        } else {
            require(stream.bits == self.program.stream("stderr").bits, "output to what is no open stream")?;
        }
        Ok(result.unwrap_or(int(text.len())))
    }

    /// An integer may be wider than its conversion says, which does no harm on any little-endian target.
    fn next_argument(&mut self, arguments: &mut Arguments, wanted: Kind) -> Outcome<Scalar> {
        let value = match arguments {
            Arguments::Passed(operands, scalars) => {
                let is_float = |kind| matches!(kind, Kind::Float(_));
                let fits = |kind: Kind| {
                    kind == wanted
                        || !is_float(kind) && !is_float(wanted) && (wanted.width()..=64).contains(&kind.width())
                };
                let operand = operands.split_off_first().filter(|operand| operand.lanes == 1 && fits(operand.kind));
                match operand.and(scalars.split_off_first()) {
                    Some(value) => *value,
                    None => return undefined("a format whose argument is missing, or of another type"),
                }
            }
            Arguments::Listed(next) => {
                self.memory.read_scalar(&std::mem::replace(next, next.offset(8)), wanted.width(), 1)?
            }
        };
        value.defined("printing").map(|_| value)
    }

    fn count(&mut self, format: &mut &[u8], arguments: &mut Arguments) -> Outcome<isize> {
        let count = if let Some(rest) = format.strip_prefix(b"*") {
            *format = rest;
            self.next_argument(arguments, Kind::Integer(32))?.bits as i32 as isize
        } else {
            let digits = take_while(format, |byte| byte.is_ascii_digit());
            digits.iter().fold(0, |sum: isize, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
        };
        Ok(count)
    }

    fn conversion(&mut self, format: &mut &[u8], arguments: &mut Arguments) -> Outcome<Conversion> {
        let mut flags = take_while(format, |byte| b"-+ #0".contains(&byte)).to_vec();
        let width = self.count(format, arguments)?;
        flags.extend((width < 0).then_some(b'-'));
        let has_precision = !take_while(format, |byte| byte == b'.').is_empty();
        let precision = has_precision.then(|| self.count(format, arguments)).transpose()?;
        let bits = match take_while(format, |byte| b"hljzt".contains(&byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"ll" | b"j" => 64,
            _ => self.program.pointer_bits,
        };
        Ok(Conversion {
            flags,
            width: width.unsigned_abs(),
            precision: precision.and_then(|it| it.try_into().ok()),
            bits,
        })
    }

    fn format(&mut self, mut format: &[u8], mut arguments: Arguments) -> Outcome<Vec<u8>> {
        let (mut text, pointer) = (Vec::new(), Kind::Pointer(self.program.pointer_bits));
        while let Some(&byte) = format.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }
            let conversion = self.conversion(&mut format, &mut arguments)?;
            let letter = format.split_off_first().copied().unwrap_or_default();
            if conversion.width.max(conversion.precision.filter(|_| letter != b's').unwrap_or(0)) > MOST_DIGITS {
                return unknown(format!("formats that are wider than {MOST_DIGITS}"));
            }
            let mut next = |kind| self.next_argument(&mut arguments, kind);
            text.extend(match letter {
                b'%' => vec![b'%'],
                b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                    conversion.integer(letter, next(Kind::Integer(conversion.bits.max(32)))?.bits)
                }
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                    conversion.float(letter, f64::from_bits(next(Kind::Float(64))?.bits as u64))
                }
                b'c' if conversion.bits == 32 => conversion.padded("", &[next(Kind::Integer(32))?.bits as u8], false),
                b'p' => match next(pointer)?.bits {
                    0 => conversion.padded("", b"(nil)", false),
                    address => conversion.padded("0x", format!("{address:x}").as_bytes(), true),
                },
                b's' if conversion.bits == 32 => {
                    let (string, limit) = (next(pointer)?, conversion.precision.map_or(u64::MAX, |limit| limit as u64));
                    conversion.padded("", &self.memory.read_until(&string, limit, |byte| byte == 0)?, false)
                }
                _ => return unknown(format!("the conversion '{}' in a format", letter.escape_ascii())),
            });
        }
        Ok(text)
    }
}

fn take_while<'a>(text: &mut &'a [u8], belongs: impl Fn(u8) -> bool) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|&&byte| belongs(byte)).count()).unwrap_or_default()
}
