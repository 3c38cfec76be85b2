//! The `autorig` command.

/// A bind is short enough for page faults to matter, and this allocator causes far fewer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this many KiB goes back to the system at once. Only a very large mesh has such blocks, and its
/// later ones seldom fit the holes.
const RETURNED_AT_ONCE: std::ffi::c_long = 6 << 10;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, RETURNED_AT_ONCE);
    autorig::run_command_line(std::env::args_os()).into()
}
