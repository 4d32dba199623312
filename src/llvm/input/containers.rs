//! Tells the kinds of file apart, and takes the bitcode out of objects and archives.

use anyhow::{Context, Result, bail};
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectKind, ObjectSection};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
/// Where `-ffat-lto-objects`, `-fembed-bitcode` and rustc put it. The last is for Mach-O.
const BITCODE_SECTIONS: [&str; 3] = [".llvm.lto", ".llvmbc", "__bitcode"];

pub enum Kind {
    Text,
    Bitcode,
    Object,
    Archive,
}

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(BITCODE_MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

impl Kind {
    /// Fails on a file that is known not to hold IR as it stands.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        Ok(match (bytes, FileKind::parse(bytes)) {
            _ if is_bitcode(bytes) => Self::Bitcode,
            _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => Self::Archive,
            (_, Ok(FileKind::MachOFat32 | FileKind::MachOFat64)) => {
                bail!("this is a universal binary; take one architecture out with `llvm-lipo -thin`")
            }
            (_, Ok(_)) | ([0x7f, b'E', b'L', b'F', ..], _) => Self::Object,
            ([0xff, 0xfe, ..] | [0xfe, 0xff, ..], _) => bail!("this is UTF-16 text; save it as UTF-8"),
            ([0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', ..] | [b'P', b'K', 3, 4, ..], _) => {
                bail!("this is a compressed file; unpack it first")
            }
            _ => Self::Text,
        })
    }
}

/// The bitcode files that are in bitcode or in an object.
pub fn bitcode_files(bytes: &[u8]) -> Result<Vec<Vec<u8>>> {
    if is_bitcode(bytes) {
        return Ok(split_joined(bytes));
    }
    let advice = "this is a damaged object file, not LLVM IR; compile it again with -emit-llvm or -flto";
    let file = object::File::parse(bytes).ok().context(advice)?;
    let mut sections = BITCODE_SECTIONS.iter().filter_map(|name| file.section_by_name(name)?.data().ok());
    Ok(sections.find(|data| is_bitcode(data)).map(split_joined).unwrap_or_default())
}

/// A linker joins the sections of its inputs, perhaps with zeros between them, and LLVM reads just one file at a time.
/// After its magic number, a file is a list of blocks: a word of header, a number of words, and those words.
fn split_joined(mut rest: &[u8]) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    while rest.starts_with(BITCODE_MAGIC) {
        let mut end = BITCODE_MAGIC.len();
        while let Some(&[header, _, _, _, a, b, c, d]) = rest.get(end..).and_then(<[u8]>::first_chunk) {
            if header == 0 || rest[end..].starts_with(BITCODE_MAGIC) {
                break;
            }
            end += 8 + 4 * u32::from_le_bytes([a, b, c, d]) as usize;
        }
        let (file, after) = rest.split_at(end.min(rest.len()));
        files.push(file.to_vec());
        rest = &after[after.iter().take_while(|&&byte| byte == 0 || byte == b'\n').count()..];
    }
    files.extend((!rest.is_empty()).then(|| rest.to_vec()));
    files
}

/// The name and content of each member of an archive. A thin archive has only their paths, from its own folder.
pub fn members(bytes: &[u8], path: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    const DAMAGED: &str = "this archive is cut short or damaged";
    let read = |member: object::Result<object::read::archive::ArchiveMember>| {
        let member = member.context(DAMAGED)?;
        let name = OsStr::from_bytes(member.name());
        let content = match member.is_thin() {
            true => std::fs::read(path.with_file_name(name)).with_context(|| format!("member {}", name.display()))?,
            false => member.data(bytes).context(DAMAGED)?.to_vec(),
        };
        Ok((name.display().to_string(), content))
    };
    ArchiveFile::parse(bytes).context(DAMAGED)?.members().map(read).collect()
}

/// What an object or archive is, and how to get IR into it.
pub fn why_no_ir(bytes: &[u8]) -> &'static str {
    if let Ok(archive) = ArchiveFile::parse(bytes) {
        return match archive.members().flatten().any(|member| member.name().ends_with(b".rmeta")) {
            true => "this is a Rust library with no LLVM IR; build it with -Cembed-bitcode=yes or -Clinker-plugin-lto",
            false => "this is an archive with no LLVM IR; compile its members with -flto",
        };
    }
    match object::File::parse(bytes) {
        Ok(file) if file.sections().any(|section| section.name().is_ok_and(|name| name.starts_with(".gnu.lto_"))) => {
            "this object holds GCC's IR, not LLVM's; compile it with clang and -flto"
        }
        Ok(file) if matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic) => {
            "this is linked machine code, not LLVM IR; compile with -flto, and link with lld and -Wl,--lto-emit-llvm"
        }
        _ => "this is machine code, not LLVM IR; compile it with -emit-llvm or -flto",
    }
}
