//! `play`.

use super::Status;
use crate::diagnostic::{Diagnostic, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    Err(Diagnostic::error("`play` is not written yet").into())
}
