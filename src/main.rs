//! The `houserules` command.

use std::process::ExitCode;
use std::thread;

/// Compiling and searching recurse, and some hosts give the main thread only one megabyte.
const STACK_BYTES: usize = 128 << 20;

fn main() -> ExitCode {
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(houserules::command_line) {
        Ok(work) => work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        // Under a tight cap on memory, the stack that we have still serves ordinary rules.
        Err(_) => houserules::command_line(),
    }
}
