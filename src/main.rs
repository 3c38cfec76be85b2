//! The `autorig` command.

mod cli;

/// A bind is short enough for page faults to matter, and this allocator causes far fewer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
