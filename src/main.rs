//! The `houserules` command.

fn main() -> std::process::ExitCode {
    houserules::command_line()
}
