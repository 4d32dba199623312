use anyhow::{Result, bail};

use super::Options;

pub fn run(_options: &Options) -> Result<()> {
    bail!("fuzz share is not written yet")
}
