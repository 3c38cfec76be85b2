//! `autorig completions` and `autorig man`.

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::exit::ExitCode;
use crate::cli::output;

#[derive(Args)]
pub struct CompletionArguments {
    /// The shell to complete for
    shell: Shell,
}

pub fn completions(arguments: &CompletionArguments, mut command: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "autorig", &mut script);
    output::result(&String::from_utf8(script)?)?;
    Ok(ExitCode::Success)
}

/// One page, with a section for each subcommand.
pub fn man(mut command: Command) -> Result<ExitCode> {
    command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let top = Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    let mut text = String::from_utf8(page)?;
    let leaves = command
        .get_subcommands()
        .flat_map(|outer| if outer.has_subcommands() { outer.get_subcommands().collect() } else { vec![outer] });
    for subcommand in leaves {
        let (man, mut section) = (Man::new(subcommand.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let name = subcommand.get_bin_name().unwrap_or(subcommand.get_name()).to_uppercase();
        text += &format!(".SH \"{name}\"\n{}", String::from_utf8(section)?.replace(".SH ", ".SS "));
    }
    output::result(
        &(text + ".SH \"EXIT STATUS\"\n0 on success, 1 when a check finds something, 2 on bad input or usage.\n"),
    )?;
    Ok(ExitCode::Success)
}
