//! Build results that outlive a run, in `WHITTLE_BENCH_DIR`. Concurrent runs may share the folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn dir() -> PathBuf {
    std::env::var_os("WHITTLE_BENCH_DIR")
        .map_or_else(|| crate::product::target_dir().join("bench"), |dir| crate::root().join(dir))
}

/// Returns the file or folder `name`, first calling `make` to write it unless it was made from an equal `recipe`.
/// The recipe holds whatever the result depends on.
pub fn artifact(name: &str, recipe: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    artifact_in(&dir(), name, recipe, make).with_context(|| format!("cannot make {name}"))
}

/// Makes the next request for the file `name` build it again.
pub fn forget(name: &str) -> Result<()> {
    let path = dir().join(name);
    if path.exists() {
        fs_err::remove_file(path)?;
    }
    Ok(())
}

pub fn digest(recipe: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    hasher.finish()
}

fn artifact_in(dir: &Path, name: &str, recipe: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let path = dir.join(name);
    let parent = path.parent().context("the name is empty")?;
    fs_err::create_dir_all(parent)?;

    // The stamp is also the lock.
    let stamp_path = dir.join(format!("{name}.stamp"));
    let mut stamp = std::fs::File::options().read(true).append(true).create(true).open(&stamp_path)?;
    fs4::FileExt::lock(&stamp)?;
    let mut made_from = String::new();
    stamp.read_to_string(&mut made_from)?;
    let wanted = format!("{:016x}", digest(recipe));

    if made_from != wanted || !path.exists() {
        // An interrupted build must not leave half a result under the real name.
        let scratch = tempfile::tempdir_in(parent)?;
        let draft = scratch.path().join(path.file_name().context("the name is empty")?);
        make(&draft)?;
        if path.is_dir() {
            fs_err::remove_dir_all(&path)?;
        }
        fs_err::rename(draft, &path)?;
        fs_err::write(stamp_path, wanted)?;
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fetch(dir: &Path, recipe: u32, text: &str) -> String {
        let path = artifact_in(dir, "a b/file", recipe, |path| Ok(fs_err::write(path, text)?)).unwrap();
        fs_err::read_to_string(path).unwrap()
    }

    #[test]
    fn only_a_new_recipe_rebuilds() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(fetch(dir.path(), 1, "first"), "first");
        assert_eq!(fetch(dir.path(), 1, "second"), "first");
        assert_eq!(fetch(dir.path(), 2, "third"), "third");
    }

    #[test]
    fn a_failed_build_is_not_kept() {
        let dir = tempfile::tempdir().unwrap();
        let failed = artifact_in(dir.path(), "a b/file", 1_u32, |path| {
            fs_err::write(path, "half")?;
            anyhow::bail!("interrupted")
        });
        assert!(failed.is_err());
        assert_eq!(fetch(dir.path(), 1, "whole"), "whole");
    }

    #[test]
    fn concurrent_callers_build_once() {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        let texts = std::thread::scope(|scope| {
            ["a", "b", "c", "d"].map(|text| scope.spawn(move || fetch(dir, 1, text))).map(|it| it.join().unwrap())
        });
        assert!(texts.iter().all(|text| *text == texts[0]), "{texts:?}");
    }
}
