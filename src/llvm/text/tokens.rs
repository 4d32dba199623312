//! Splits the text of IR at the things that it refers to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `@name`
    Global,
    /// `%name`: a value or a type.
    Local,
    /// `!12`
    Metadata(usize),
    /// `#3`
    Attributes(usize),
    /// With its quotes.
    String,
    /// From `;` to the end of the line, or from `/*` to `*/`.
    Comment,
    Other,
}

/// The tokens of a line with their text, which adds up to the line.
pub fn tokens(mut line: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let (token, length) = first_token(line)?;
        let (text, rest) = line.split_at(length);
        line = rest;
        Some((token, text))
    })
}

fn first_token(line: &str) -> Option<(Token, usize)> {
    let bytes = line.as_bytes();
    let until =
        |start: usize, ends: fn(&u8) -> bool| bytes[start..].iter().position(ends).map_or(bytes.len(), |at| start + at);
    // LLVM writes a quote inside a string as `\22`.
    let string_end = |open: usize| (until(open + 1, |&byte| byte == b'"') + 1).min(bytes.len());
    let name_end = || match bytes.get(1) {
        Some(b'"') => string_end(1),
        _ => until(1, |byte| !byte.is_ascii_alphanumeric() && !b"-$._".contains(byte)),
    };
    let numbered = |token: fn(usize) -> Token| {
        let end = until(1, |byte| !byte.is_ascii_digit());
        (line[1..end].parse().map_or(Token::Other, token), end)
    };
    Some(match bytes.first()? {
        b'@' => (Token::Global, name_end()),
        b'%' => (Token::Local, name_end()),
        b'!' => numbered(Token::Metadata),
        b'#' => numbered(Token::Attributes),
        b'"' => (Token::String, string_end(0)),
        b';' => (Token::Comment, until(0, |&byte| byte == b'\n')),
        b'/' if line.starts_with("/*") => (Token::Comment, line[2..].find("*/").map_or(bytes.len(), |at| at + 4)),
        _ => (Token::Other, until(1, |byte| matches!(byte, b'@' | b'%' | b'!' | b'#' | b'"' | b';' | b'/'))),
    })
}

/// The bytes of the name in a `Global` or `Local` token.
pub fn name_of(token: &str) -> Vec<u8> {
    let mut pieces = token[1..].trim_matches('"').split("\\\\").map(|piece| {
        let mut parts = piece.split('\\');
        let mut name = parts.next().unwrap_or_default().as_bytes().to_vec();
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
            name.extend(u8::from_str_radix(digits, 16).ok().into_iter().chain(rest.bytes()));
        }
        name
    });
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first, |name, piece| [name, piece].join(&b'\\'))
}

/// The `Global` token for a name, as LLVM prints it.
pub fn symbol_token(name: &[u8]) -> String {
    let is_plain = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte));
    let quote = if is_plain && !name.first().is_some_and(u8::is_ascii_digit) { "" } else { "\"" };
    let escape = |&byte: &u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).into(),
        _ => format!("\\{byte:02X}"),
    };
    format!("@{quote}{}{quote}", name.iter().map(escape).collect::<String>())
}

/// Text in which each byte that is not UTF-8 is written as LLVM would write it in a string.
pub fn escape_invalid(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:02X}")));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_quoted_names_hide_their_content() {
        let line = r##"call void @"a;#1"(%"T !2" %x) #3, !k !45, "#6;" ; !7"##;
        let found: Vec<_> = tokens(line).filter(|(token, _)| *token != Token::Other).map(|(_, text)| text).collect();
        assert_eq!(found, [r#"@"a;#1""#, r#"%"T !2""#, "%x", "#3", "!45", r##""#6;""##, "; !7"]);
        assert_eq!(tokens(line).map(|(_, text)| text).collect::<String>(), line);
    }

    #[test]
    fn a_comment_ends_with_its_line_or_its_mark() {
        let text = "a ; \"one\nc\"x\n;y\" /* two\n*/ b / é /*/";
        let comments: Vec<_> = tokens(text).filter(|(token, _)| *token == Token::Comment).map(|it| it.1).collect();
        assert_eq!(comments, ["; \"one", "/* two\n*/", "/*/"]);
    }

    #[test]
    fn a_name_loses_its_escapes() {
        assert_eq!(name_of(r#"@"\01a\\41\22\C3\A9""#), "\u{1}a\\41\"é".as_bytes());
        assert_eq!(name_of("@plain.1"), b"plain.1");
    }
}
