//! Says, in the author's words, why a line did not parse.

use super::tree::{Rule, Stuck};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::{FileId, Span};

pub fn explain(file: FileId, text: &str, _start: usize, _rule: Rule, stuck: &Stuck) -> Diagnostic {
    let span = Span::new(file, stuck.at..text.ceil_char_boundary(stuck.at + 1));
    if stuck.expected.contains(&Rule::shallow) {
        return too_deep(span);
    }
    Diagnostic::error("this was not expected here").at(span)
}

pub fn too_deep(span: Span) -> Diagnostic {
    let limit = limits::NESTING;
    Diagnostic::limit(format!("this is nested {} deep; the limit is {limit}", limit + 1))
        .at(span)
        .help("give inner parts names with `def` or `action`")
}
