#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, _: clap::Command) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not written yet")
}
