//! Each small source file as a program of its own, where one wrong price is enough to make it grow.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::modules::{Compiled, NO_PASSES};
use super::ratio;
use crate::bench::Options;
use crate::corpus::{Build, Level, Program, Target};
use crate::report::{self, Table, change};

pub fn run(options: &Options) -> Result<()> {
    let (product, passes) = (options.size.product()?, options.size.passes.as_str());
    let title = format!("Each source file at -Oz, linked alone, after {passes}");
    let mut table = Table::new(title, ["Target", "Files", "Smaller", "Larger", "Sum", "Most bytes gained"]);
    for &target in options.targets(&Target::FITTED) {
        let builds = options.builds(target, Level::Oz)?;
        let mut files = Vec::new();
        for build in builds.iter().filter(|it| matches!(it.program, Program::Lua | Program::Zstd | Program::Leveldb)) {
            files.extend(build.bitcode_files()?.into_iter().map(|file| (build, file)));
        }
        let measure = |build: &Build, file: &Path| {
            let name = file.file_stem().unwrap_or_default().display().to_string();
            let size = |passes| Compiled::of(&product, build, file, passes)?.loaded_bytes_as_a_part();
            anyhow::Ok((
                options.size.baseline(build, &format!("file-{name}"), || size(NO_PASSES))?,
                size(passes)?,
                name,
            ))
        };
        let bar = report::progress(format!("Files on {target}"), files.len());
        let sizes = files.par_iter().map(|(build, file)| measure(build, file)).inspect(move |_| bar.inc(1));
        let sizes = sizes.collect::<Result<Vec<(u64, u64, String)>>>()?;
        let grown = sizes.iter().filter(|(before, after, _)| after > before);
        let worst = grown.clone().map(|(before, after, name)| (after - before, name)).max();
        table.row([
            target.to_string(),
            sizes.len().to_string(),
            sizes.iter().filter(|(before, after, _)| after < before).count().to_string(),
            grown.count().to_string(),
            change(ratio(sizes.iter().map(|it| it.1).sum(), sizes.iter().map(|it| it.0).sum())),
            worst.map(|(bytes, name)| format!("{bytes} ({name})")).unwrap_or_default(),
        ]);
    }
    table.print();
    Ok(())
}
