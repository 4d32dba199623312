//! `string.h` and `ctype.h`.

use super::int;
use crate::interpret::World;
use crate::interpret::machine::Machine;
use crate::interpret::memory::{Byte, Region};
use crate::interpret::scalar::Scalar;
use crate::interpret::stop::Outcome;
use std::cmp::Ordering;

/// In the order of glibc's bits.
const CLASSES: [&str; 12] =
    ["upper", "lower", "alpha", "digit", "xdigit", "space", "print", "graph", "blank", "cntrl", "punct", "alnum"];

pub fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "memcpy" | "memmove" | "strncpy" => "p:ppl",
        "memset" | "memchr" => "p:pil",
        "memcmp" | "bcmp" | "strncmp" => "i:ppl",
        "strcmp" | "strcoll" => "i:pp",
        "strlen" => "l:p",
        "strnlen" => "l:pl",
        "strspn" | "strcspn" => "l:pp",
        "strchr" | "strrchr" => "p:pi",
        "strcpy" | "stpcpy" | "strcat" | "strstr" | "strpbrk" => "p:pp",
        "strdup" => "p:p",
        "__ctype_b_loc" | "__ctype_tolower_loc" | "__ctype_toupper_loc" => "p:",
        "tolower" | "toupper" => "i:i",
        _ if name.strip_prefix("is").is_some_and(|class| CLASSES.contains(&class)) => "i:i",
        _ => return None,
    })
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A character's entry in glibc's table, whose two bytes are swapped.
fn classes(character: i32) -> u16 {
    let Ok(c) = u8::try_from(character) else { return 0 };
    let holds = [
        c.is_ascii_uppercase(),
        c.is_ascii_lowercase(),
        c.is_ascii_alphabetic(),
        c.is_ascii_digit(),
        c.is_ascii_hexdigit(),
        is_space(c),
        c.is_ascii_graphic() || c == b' ',
        c.is_ascii_graphic(),
        c == b' ' || c == b'\t',
        c.is_ascii_control(),
        c.is_ascii_punctuation(),
        c.is_ascii_alphanumeric(),
    ];
    holds.iter().rev().fold(0, |bits: u16, &bit| bits << 1 | u16::from(bit)).swap_bytes()
}

fn with_case(character: i32, name: &str) -> i32 {
    let convert = if name.contains("upper") { u8::to_ascii_uppercase } else { u8::to_ascii_lowercase };
    u8::try_from(character).map_or(character, |byte| convert(&byte).into())
}

impl Machine<'_> {
    pub(super) fn string_function(&mut self, name: &str, arguments: &[Scalar]) -> Outcome<Scalar> {
        let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or_default());
        let (size, memory) = (c.bits as u64, &mut self.memory);
        let found = |place: Option<usize>| place.map_or(int(0), |place| a.offset(place as u64));
        let result = match name {
            "memcpy" | "memmove" => memory.copy(&a, &b, size, name == "memmove").map(|()| a)?,
            "memset" => memory.fill(&a, &b, size).map(|()| a)?,
            "memcmp" | "bcmp" => {
                // Both must have all the bytes, wherever they first differ.
                [a, b].iter().try_for_each(|side| memory.read(side, size).map(drop))?;
                self.compare(&a, &b, size, false)?
            }
            "strncmp" => self.compare(&a, &b, size, true)?,
            "strcmp" | "strcoll" => self.compare(&a, &b, u64::MAX, true)?,
            "memchr" => {
                let length = memory.read_until(&a, size, |byte| byte == b.bits as u8)?.len();
                found(Some(length).filter(|&length| (length as u64) < size))
            }
            "strlen" => int(memory.read_string(&a)?.len()),
            "strnlen" => int(memory.read_until(&a, b.bits as u64, |byte| byte == 0)?.len()),
            "strchr" => {
                let length = memory.read_until(&a, u64::MAX, |byte| byte == 0 || byte == b.bits as u8)?.len();
                found((memory.read_byte(&a, length as u64)? == b.bits as u8).then_some(length))
            }
            "strrchr" => {
                found([memory.read_string(&a)?, vec![0]].concat().iter().rposition(|&byte| byte == b.bits as u8))
            }
            "strspn" | "strcspn" | "strpbrk" => {
                let set = memory.read_string(&b)?;
                let length = memory
                    .read_until(&a, u64::MAX, |byte| byte == 0 || set.contains(&byte) != (name == "strspn"))?
                    .len();
                if name == "strpbrk" {
                    found((memory.read_byte(&a, length as u64)? != 0).then_some(length))
                } else {
                    int(length)
                }
            }
            "strstr" => {
                let (text, part) = (memory.read_string(&a)?, memory.read_string(&b)?);
                found((0..=text.len()).find(|&start| text[start..].starts_with(&part)))
            }
            "strcpy" | "stpcpy" | "strcat" => {
                let (text, start) =
                    (memory.read_string(&b)?, if name == "strcat" { memory.read_string(&a)?.len() } else { 0 });
                memory.write_string(&a.offset(start as u64), &text)?;
                found(Some(if name == "stpcpy" { text.len() } else { 0 }))
            }
            "strncpy" => {
                let text = memory.read_until(&b, size, |byte| byte == 0)?;
                memory.fill(&a, &int(0), size)?;
                memory.write(&a, &Vec::from_iter(text.into_iter().map(Byte::new))).map(|()| a)?
            }
            "strdup" => {
                let text = memory.read_string(&a)?;
                let copy = self.allocate(Region::Heap, text.len() as u64 + 1, 16)?.pointer();
                self.memory.write_string(&copy, &text).map(|()| copy)?
            }
            "tolower" | "toupper" => int(with_case(a.bits as i32, name)),
            _ if name.starts_with("is") => {
                let bit = CLASSES.iter().position(|class| *class == &name[2..]).expect("it has a prototype");
                let entry = classes(a.bits as i32) & (1u16 << bit).swap_bytes();
                int(if self.program.world == World::First { entry } else { entry.min(1) })
            }
            _ => self.character_table(name)?,
        };
        self.spend_on_bytes(if name.starts_with("mem") { size } else { 0 }).map(|()| result)
    }

    /// Only the sign of the result is fixed.
    fn compare(&mut self, a: &Scalar, b: &Scalar, limit: u64, ends_at_zero: bool) -> Outcome<Scalar> {
        for offset in 0..limit {
            let (left, right) = (self.memory.read_byte(a, offset)?, self.memory.read_byte(b, offset)?);
            match left.cmp(&right) {
                Ordering::Equal if left == 0 && ends_at_zero => break,
                Ordering::Equal => {}
                order => return Ok(int(order as i32 * if self.program.world == World::First { 1 } else { 3 })),
            }
        }
        Ok(int(0))
    }

    /// A pointer to a pointer into a table for the characters from -128 to 255.
    fn character_table(&mut self, name: &str) -> Outcome<Scalar> {
        let size = if name == "__ctype_b_loc" { 2 } else { 4 };
        let entry = |character| if size == 2 { classes(character).into() } else { with_case(character, name) };
        let content =
            || (-128..256).flat_map(|it| entry(it).to_le_bytes().into_iter().take(size)).map(Byte::new).collect();
        let table = self.own_object(&name.as_bytes()[2..], content)?;
        self.own_pointer(name.as_bytes(), table.offset(128 * size as u64))
    }
}
