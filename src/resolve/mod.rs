//! From a game's name to its declarations, with every `extends`, `use` and override applied.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::Sources;
use crate::syntax::ast;

/// Where rule files that are not built in come from.
pub trait Files {
    /// The text of a file, or `None` if there is no such file.
    fn read(&self, path: &Path) -> Result<Option<String>, Diagnostic>;
}

/// Offers no files, so only built-in ones are found.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> Result<Option<String>, Diagnostic> {
        Ok(None)
    }
}

/// A game's declarations, gathered from all its files.
#[derive(Clone, Debug)]
pub struct Rules {
    pub name: String,
    pub description: String,
    /// The main file is the first.
    pub sources: Arc<Sources>,
    /// The tests of the main file.
    pub tests: Vec<ast::Test>,
}

/// Reads `game`, a path or a built-in's name, and stacks the variants in `with` on it.
pub fn load(_files: &dyn Files, _game: &str, _with: &[String]) -> Result<Rules> {
    Err(Diagnostic::error("rule files cannot be read yet").into())
}

/// Reads a game from its text. It may extend or use built-in files.
pub fn load_text(_name: &str, _text: &str) -> Result<Rules> {
    Err(Diagnostic::error("rule files cannot be read yet").into())
}
