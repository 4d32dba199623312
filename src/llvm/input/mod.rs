//! The one reader of files: text, bitcode, objects with embedded bitcode, and archives of those.

mod containers;
mod locate;

use super::prelude::*;
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use containers::{Kind, bitcode_files, is_bitcode};
use itertools::Itertools;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// One module of a file, or a member of an archive that holds none.
#[derive(Clone)]
pub struct Part {
    /// What tells it from the other parts of its file, such as `(lexer.o)` or `[2]`. Empty for the first module of a file
    /// that is no archive.
    pub suffix: String,
    file: String,
    bytes: Arc<Vec<u8>>,
    /// Which module of the bytes it is.
    index: Option<usize>,
    /// Whether the file holds anything else, such as machine code or another module.
    pub is_embedded: bool,
}

/// The modules of a file, of which there is at least one. `-` is standard input.
pub fn modules(path: &Path) -> Result<Vec<Part>> {
    Ok(parts(path)?.into_iter().filter(Part::has_ir).collect())
}

/// As `modules`, with the other members of an archive in their places.
pub fn parts(path: &Path) -> Result<Vec<Part>> {
    let mut bytes = Vec::new();
    let outcome = match path.to_str() {
        Some("-") => std::io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    outcome.with_context(|| path.display().to_string())?;
    parts_in(bytes, path)
}

fn parts_in(bytes: Vec<u8>, path: &Path) -> Result<Vec<Part>> {
    let file = path.display().to_string();
    split(bytes, path, &file).context(file)
}

fn split(bytes: Vec<u8>, path: &Path, file: &str) -> Result<Vec<Part>> {
    let part = |suffix, bytes, index| Part { suffix, file: file.to_owned(), bytes, index, is_embedded: true };
    // A split LTO unit has two modules, and `ld -r` joins the bitcode of many objects.
    let modules_in = |bitcode: Vec<Vec<u8>>, member: &str| {
        let modules = bitcode.into_iter().map(Arc::new).flat_map(|bytes| {
            let count = unsafe { WhittleCountModules(bytes[..].into()) };
            (0..count.max(1)).map(move |index| (bytes.clone(), index))
        });
        let suffix = |number| if number == 1 { member.to_owned() } else { format!("{member}[{number}]") };
        modules.zip(1..).map(|((bytes, index), number)| part(suffix(number), bytes, Some(index))).collect_vec()
    };
    ensure!(!bytes.is_empty(), "the file is empty; check the command that wrote it");
    let mut parts = match Kind::of(&bytes)? {
        Kind::Text => return Ok(vec![Part { is_embedded: false, ..part(String::new(), Arc::new(bytes), Some(0)) }]),
        Kind::Bitcode | Kind::Object => modules_in(bitcode_files(&bytes)?, ""),
        Kind::Archive => {
            let mut parts = Vec::new();
            for (name, content) in containers::members(&bytes, path)? {
                let member = format!("({name})");
                match modules_in(bitcode_files(&content).unwrap_or_default(), &member) {
                    modules if modules.is_empty() => parts.push(part(member, Arc::new(content), None)),
                    modules => parts.extend(modules),
                }
            }
            parts
        }
    };
    ensure!(parts.iter().any(Part::has_ir), containers::why_no_ir(&bytes));
    if let [only] = &mut parts[..] {
        only.is_embedded = !is_bitcode(&bytes);
    }
    Ok(parts)
}

impl Part {
    /// A module with nothing in it.
    pub fn empty() -> Self {
        Self { suffix: String::new(), file: String::new(), bytes: Arc::default(), index: Some(0), is_embedded: false }
    }

    /// Such as `libz.a(inflate.o)`.
    pub fn name(&self) -> String {
        format!("{}{}", self.file, self.suffix)
    }

    pub fn has_ir(&self) -> bool {
        self.index.is_some()
    }

    pub fn is_text(&self) -> bool {
        self.has_ir() && !is_bitcode(&self.bytes)
    }

    /// The text or the bitcode, which may hold further modules. For a part with no IR, the whole member.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Parses and verifies. Each error starts with the part's name.
    pub fn parse<'a>(&self, context: &'a Context) -> Result<OwnedModule<'a>> {
        let index = self.index.with_context(|| format!("{}: it holds no LLVM IR", self.name()))?;
        let outer = crash::set_circumstance(format!(" while reading {}, which may be damaged", self.name()));
        let module = context.parse_nth(&self.bytes, index, &self.name());
        crash::set_circumstance(outer);
        module.map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let (name, is_invalid) = (self.name(), error.to_string().contains(": invalid IR: "));
        match Path::new(&self.file).extension().and_then(|extension| extension.to_str()) {
            _ if is_invalid && self.is_text() => locate::with_line(&error, &self.bytes).unwrap_or(error),
            _ if is_invalid => error,
            _ if !self.is_text() => anyhow!(
                "{error}\nThe bitcode is cut short, damaged, or from an LLVM newer than {MAJOR}: \
                 write it again, or use a Whittle built for its LLVM."
            ),
            _ if self.bytes.contains(&0) => anyhow!("{name}: this is binary data, not LLVM IR; {CLANG_ADVICE}"),
            Some("c" | "cc" | "cpp" | "cxx" | "h" | "hpp" | "m" | "mm" | "cu") => {
                anyhow!("{name}: this is source code, not LLVM IR; {CLANG_ADVICE}")
            }
            Some("rs") => anyhow!("{name}: this is source code, not LLVM IR; compile it with --emit=llvm-ir"),
            Some("s" | "S") => anyhow!("{name}: this is assembly, not LLVM IR; {CLANG_ADVICE}"),
            _ => error,
        }
    }
}

/// Parses two parts at once, each on a thread and into a context of its own.
pub fn parse_two<'a>(parts: [&Part; 2], contexts: &'a mut [Context; 2]) -> Result<[OwnedModule<'a>; 2]> {
    /// What a program's main thread usually gets.
    const STACK_BYTES: usize = 8 << 20;
    struct Handover<T>(T);
    // Nothing else can use a context, or a module in it, while it is borrowed here.
    unsafe impl<T> Send for Handover<T> {}

    let [first, second] = contexts;
    let parse = move |context: Handover<&'a Context>| Handover(parts[0].parse(context.0));
    let lent = Handover(&*first);
    std::thread::scope(|scope| {
        let other = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || parse(lent))?;
        let own = parts[1].parse(second);
        Ok([other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).0?, own?])
    })
}

const CLANG_ADVICE: &str = "clang writes IR with -emit-llvm or -flto";

impl Context {
    /// Reads and verifies a file that holds one module.
    pub fn read(&self, path: &Path) -> Result<OwnedModule<'_>> {
        match &modules(path)?[..] {
            [only] => only.parse(self),
            many => bail!("{}: it holds {} modules, and not one", path.display(), many.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn functions_in(bytes: &[u8]) -> Result<Vec<String>> {
        let context = Context::new();
        let names =
            |part: &Part| Ok(part.suffix.clone() + &part.parse(&context)?.functions().map(|it| it.name()).join(" "));
        parts_in(bytes.to_vec(), Path::new("a b.ll"))?.iter().map(names).collect()
    }

    fn bitcode(name: &str) -> Vec<u8> {
        Context::new().parse(format!("declare void @{name}()").as_bytes(), "m").unwrap().to_bitcode()
    }

    #[test]
    fn joined_bitcode_files_are_read_one_by_one_with_or_without_padding() {
        let joined = [bitcode("f"), bitcode("g"), vec![0; 12], bitcode("h"), vec![0; 16]].concat();
        assert_eq!(functions_in(&joined).unwrap(), ["f", "[2]g", "[3]h"]);
    }

    #[test]
    fn errors_name_the_file_and_the_cause() {
        let whole = bitcode("f");
        let causes: [(&[u8], _); 6] = [
            (b"\x7fELF\x02", "damaged object file"),
            (b"\xff\xfed\0", "UTF-16"),
            (b"\x1f\x8b\x08\0", "compressed"),
            (b"\x89PNG\0\0", "binary data"),
            (b"!<arch>\n", "archive"),
            (&whole[..whole.len() / 8 * 4], "cut short"),
        ];
        for (bytes, cause) in causes {
            let error = format!("{:#}", functions_in(bytes).unwrap_err());
            assert!(error.starts_with("a b.ll: ") && error.contains(cause), "{error}");
        }
    }
}
