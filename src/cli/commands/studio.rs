//! `autorig studio`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::exit::ExitCode;
use crate::cli::output::{BOLD, GREEN};
use crate::cli::studio::server::Server;
use crate::cli::studio::session::Session;
use crate::cli::{browser, output};

#[derive(Args)]
pub struct Arguments {
    /// A glTF, VRM, FBX, OBJ, STL or PLY file to start with; settings that were saved beside it open too
    file: Option<PathBuf>,
    /// The port to listen on, at 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Also read FILE's side files from below this folder; by default they must be below its own
    #[arg(long, value_name = "DIR", requires = "file")]
    allow_root: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let server = Server::listen(arguments.port.unwrap_or(0))?;
    let mut session = Session::new(server.progress());
    if let Some(file) = &arguments.file {
        session.open(file, arguments.allow_root.as_deref())?;
    }
    output::result(&format!("{GREEN}The studio{GREEN:#} is at {BOLD}{}{BOLD:#}\n", server.address()))?;
    output::message("Ctrl+C ends it. Save or download your work first.\n");
    if !arguments.no_open {
        browser::open_address(&server.ticket());
    }
    server.serve(session);
    Ok(ExitCode::Success)
}
