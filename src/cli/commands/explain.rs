//! `autorig explain`.

use anyhow::Result;
use clap::Args;

use crate::Rule;
use crate::cli::config::check::{RuleName, RuleParser};
use crate::cli::exit::ExitCode;
use crate::cli::output;
use crate::cli::output::BOLD;

#[derive(Args)]
pub struct Arguments {
    /// The rule [default: list them all]
    #[arg(value_parser = RuleParser, hide_possible_values = true)]
    rule: Option<RuleName>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let severity = |rule: Rule| output::word(&rule.severity());
    let note = |rule: Rule| if rule.is_on_by_default() { "" } else { " It is off by default." };
    output::result(&match arguments.rule {
        Some(RuleName(rule)) => format!(
            "{BOLD}{}{BOLD:#} ({})\n\n{}{}\n\n{}\n\nFix: {}.\n",
            rule.name(),
            severity(rule),
            rule.summary(),
            note(rule),
            rule.explanation(),
            rule.fix()
        ),
        None => Rule::ALL
            .iter()
            .map(|&rule| format!("{:22} {:8} {}{}\n", rule.name(), severity(rule), rule.summary(), note(rule)))
            .collect(),
    })?;
    Ok(ExitCode::Success)
}
