//! The flash that the firmware takes, and whether it still runs.

use anyhow::{Context, Result, ensure};
use itertools::{Itertools, izip};
use tempfile::NamedTempFile;

use super::{EVERY_REWRITE, ratio};
use crate::bench::Options;
use crate::cache;
use crate::corpus::firmware::{self, Firmware, Toolchain};
use crate::image::Image;
use crate::report::{Table, change, count};

/// The toolchains that can load the plugin.
const HOSTS: [Toolchain; 3] = [Toolchain::Lld, Toolchain::GnuLd, Toolchain::Lto];
const PEER: Toolchain = Toolchain::Gcc;

/// What came of one image.
struct Trial {
    /// `None` if it did not link.
    flash_bytes: Option<u64>,
    /// From the linker, or else from the driver.
    failure: Option<anyhow::Error>,
}

impl Trial {
    fn verdict(&self) -> &'static str {
        match (&self.failure, self.flash_bytes) {
            (None, _) => "passed",
            (Some(_), Some(_)) => "FAILED",
            (Some(_), None) => "DID NOT LINK",
        }
    }

    fn working_flash_bytes(self) -> Result<u64> {
        self.failure.map_or_else(|| self.flash_bytes.context("there is no image"), Err)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let (product, firmware) = (options.size.product()?, Firmware::new()?);
    let baseline = |name, toolchains| -> Result<Vec<u64>> {
        options.size.kept(&format!("firmware/{name}"), firmware.recipe()?, || {
            trials(&firmware, name, toolchains, &[], &[])?.into_iter().map(Trial::working_flash_bytes).collect()
        })
    };
    let with_plugin = |name, options| {
        trials(&firmware, name, &HOSTS, &product.flags("clang", options)?, &product.flags("lto", options)?)
    };
    let (plain, peer) = (baseline("plain", &HOSTS)?, baseline("peer", &[PEER])?);
    let whittled = with_plugin("whittled", &options.size.plugin_options)?;
    // The cost model turns down most rewrites, and with them those that are likeliest to break the image.
    let every_rewrite = with_plugin("no-cost", EVERY_REWRITE)?;

    let header = ["Build", "Flash bytes", "With the plugin", "Change", "Driver", "Driver with no-cost"];
    let mut table = Table::new("Firmware for a Cortex-M3 at -Oz", header);
    for (toolchain, before, whittled, every_rewrite) in izip!(HOSTS, plain, &whittled, &every_rewrite) {
        let sizes = whittled.flash_bytes.map(|after| [count(after), change(ratio(after, before))]);
        let [after, change] = sizes.unwrap_or_default();
        table.row([
            &toolchain.to_string(),
            &count(before),
            &after,
            &change,
            whittled.verdict(),
            every_rewrite.verdict(),
        ]);
    }
    table.row([&PEER.to_string(), &count(peer[0]), "", "", "passed", ""]);
    table.print();

    let failures = whittled.iter().chain(&every_rewrite).filter_map(|trial| trial.failure.as_ref());
    let failures = failures.map(|error| format!("{error:#}")).join("\n");
    ensure!(failures.is_empty(), "the firmware failed with the plugin\n{failures}");
    Ok(())
}

/// Builds and runs an image with each toolchain. The images stay in the cache, in the folder `name`, for a debugger.
fn trials(
    firmware: &Firmware,
    name: &str,
    toolchains: &[Toolchain],
    compile_flags: &[String],
    lto_flags: &[String],
) -> Result<Vec<Trial>> {
    let dir = cache::dir().join("firmware").join(name);
    fs_err::create_dir_all(&dir)?;
    let mut trials = Vec::new();
    // File by file, only the linker differs, so one set of objects serves.
    for group in toolchains.chunk_by(|a, b| !a.is_lto() && !b.is_lto()) {
        let objects = firmware.objects(group[0], compile_flags)?;
        for &toolchain in group {
            // Another run may share the cache, so the image takes its name only once it has been measured.
            let draft = NamedTempFile::new_in(&dir)?;
            let link_flags = if toolchain.is_lto() { lto_flags } else { &[] };
            let image = dir.join(format!("{toolchain:?}.elf").to_lowercase());
            let (flash_bytes, outcome) = match firmware.link(toolchain, &objects, link_flags, draft.path()) {
                Ok(()) => {
                    let measured = (Some(Image::read(draft.path())?.loaded_bytes()), firmware::run(draft.path()));
                    draft.persist(&image)?;
                    measured
                }
                Err(error) => (None, Err(error)),
            };
            trials.push(Trial { flash_bytes, failure: outcome.with_context(|| image.display().to_string()).err() });
        }
    }
    Ok(trials)
}
