//! Reads a file line by line into nested blocks, and finds its footing again after a mistake.

use super::tree::{self, Node, Rule, Stuck};
use super::{mistake, text};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::{FileId, Span};

/// The file's declarations, and its errors.
pub fn read(file: FileId, text: &str) -> (Vec<Node>, Vec<Diagnostic>) {
    let mut reader = Reader { file, text, at: 0, depth: 0, errors: Vec::new() };
    let lines = reader.lines(Rule::declaration, None);
    (lines, reader.errors)
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    depth: usize,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Reads up to the `}` that closes the `{` at `open`, or else to the end of the file.
    fn lines(&mut self, rule: Rule, open: Option<usize>) -> Vec<Node> {
        let mut lines = Vec::new();
        loop {
            self.at = text::skip(self.text, self.at, &['\n', ';']);
            if self.at == self.text.len() || self.errors.len() >= 50 {
                if let Some(open) = open {
                    let span = Span::new(self.file, open..open + 1);
                    self.errors.push(Diagnostic::error("this `{` is never closed").at(span));
                }
                return lines;
            }
            if open.is_some() && self.text[self.at..].starts_with('}') {
                self.at += 1;
                return lines;
            }
            lines.extend(self.line(rule));
        }
    }

    fn line(&mut self, rule: Rule) -> Option<Node> {
        let start = self.at;
        let mut line = match tree::matching(rule, self.text, start..self.text.len()) {
            Ok(line) => line,
            Err(stuck) => return self.recover(rule, &stuck),
        };
        self.at = line.end;
        self.fill(&mut line);
        if let Some(chain) = line.children.last_mut().filter(|last| last.rule == Rule::if_block) {
            self.else_blocks(chain);
            line.end = chain.end;
        }
        Some(line)
    }

    /// Reads the lines of the block that `node` ends with, if it does.
    fn fill(&mut self, node: &mut Node) {
        let rule = match node.rule {
            Rule::block => Rule::statement,
            Rule::phase_block => Rule::phase_line,
            Rule::test_block => Rule::test_line,
            _ => {
                if let Some(last) = node.children.last_mut() {
                    self.fill(last);
                    node.end = last.end;
                }
                return;
            }
        };
        if self.depth == limits::NESTING {
            self.errors.push(mistake::too_deep(Span::new(self.file, node.range())));
            self.at = self.text.len();
            return;
        }
        self.depth += 1;
        node.children = self.lines(rule, Some(node.start));
        node.end = self.at;
        self.depth -= 1;
    }

    fn else_blocks(&mut self, chain: &mut Node) {
        while chain.last().rule == Rule::block || chain.last().has(Rule::IF) {
            let rest = text::skip(self.text, self.at, &['\n'])..self.text.len();
            if tree::matching(Rule::ELSE, self.text, rest.clone()).is_err() {
                return;
            }
            self.at = rest.start;
            let Some(part) = self.line(Rule::else_block) else { return };
            chain.end = part.end;
            chain.children.push(part);
        }
    }

    fn recover(&mut self, rule: Rule, stuck: &Stuck) -> Option<Node> {
        let start = self.at;
        self.errors.push(mistake::explain(self.file, self.text, start, rule, stuck));
        let indentation = text::indentation(self.text, start);
        loop {
            self.at = text::skip(self.text, text::line_end(self.text, self.at), &['\n']);
            let closes = self.text[self.at..].starts_with('}');
            if self.at == self.text.len()
                || text::indentation(self.text, self.at) + usize::from(closes) <= indentation
            {
                break;
            }
        }
        let broken = tree::matching(Rule::broken, self.text, start..self.at).ok();
        broken.filter(|_| rule == Rule::declaration)
    }
}
