use anyhow::{Result, bail};

use super::Options;

pub fn run(_options: &Options) -> Result<()> {
    bail!("fuzz reduce is not written yet")
}
