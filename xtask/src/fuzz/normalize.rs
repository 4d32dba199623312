use anyhow::{Result, bail};

use super::Options;

pub fn run(_options: &Options) -> Result<()> {
    bail!("fuzz normalize is not written yet")
}
