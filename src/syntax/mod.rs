//! Text to syntax tree. This layer knows nothing of names, types or other files.

pub mod ast;
