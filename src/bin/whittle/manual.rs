//! `whittle manual`: the man page and shell completions, for the installer.

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

/// Write the man page and the shell completions into a folder
#[derive(clap::Args)]
pub struct Arguments {
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, command: clap::Command) -> Result<ExitCode> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("whittle.1"), man_page(&command)?)?;
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        clap_complete::generate_to(shell, &mut command, "whittle", &folder)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each subcommand.
fn man_page(command: &clap::Command) -> Result<String> {
    let mut top = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut top)?;
    man.render_name_section(&mut top)?;
    man.render_synopsis_section(&mut top)?;
    man.render_options_section(&mut top)?;
    let mut page = String::from_utf8(top)?;

    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        let mut section = Vec::new();
        let man = Man::new(subcommand.clone());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page += &format!(".SH WHITTLE {}\n", subcommand.get_name().to_uppercase());
        page += &String::from_utf8(section)?.replace("\n.SH ", "\n.SS ");
    }
    Ok(page)
}
