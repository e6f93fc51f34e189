//! Write a game as a short rule file; count it, solve it, play it, and see what each edit changed.

mod diagnostic;
mod limits;
mod source;
mod style;

mod syntax;

mod graph;

mod builtin;
mod resolve;

mod compile;
mod machine;

mod game;

mod bot;
mod solve;

mod simulate;

mod draw;
mod play;
mod jumex;

mod workbench;
mod report;

mod files;

mod cli;

#[doc(hidden)]
pub use cli::command_line;
pub use diagnostic::{Error, ErrorKind};
