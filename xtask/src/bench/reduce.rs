use anyhow::{Result, bail};

use super::Options;

pub fn run(_options: &Options) -> Result<()> {
    bail!("bench reduce is not written yet")
}
