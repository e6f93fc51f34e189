//! Lays out lines and blocks.

use super::{INDENT, Printer};
use crate::syntax::text;
use crate::syntax::tree::{Node, Rule};

impl Printer<'_> {
    pub(super) fn file(&mut self, lines: &[Node]) {
        self.lines(lines, self.text.len());
        if self.at > 0 {
            self.out.new_line();
        }
    }

    /// Writes each line and comment up to `end` on a line of its own.
    fn lines(&mut self, lines: &[Node], end: usize) {
        let stands_apart = |line: &Node| matches!(line.last().rule, Rule::phase | Rule::test);
        let mut first = true;
        for place in 0..=lines.len() {
            let line = lines.get(place);
            let next = line.map_or(end, |line| line.start);
            if self.at > 0 {
                self.trailing_comment(next);
            }
            let apart = place > 0
                && line.is_some_and(|line| stands_apart(line) || stands_apart(&lines[place - 1]));
            let mut owes_blank = apart && !self.blank_line_before(next);
            loop {
                let comment = self.comments.pop_front_if(|comment| comment.start < next);
                if comment.is_none() && line.is_none() {
                    break;
                }
                let start = comment.as_ref().map_or(next, |comment| comment.start);
                if !first && (owes_blank || self.blank_line_before(start)) {
                    self.out.new_line();
                }
                if self.at > 0 {
                    self.out.new_line();
                }
                (first, owes_blank) = (false, false);
                let Some(comment) = comment else { break };
                self.comment("", comment);
            }
            if let Some(line) = line {
                self.line(line);
            }
        }
    }

    fn blank_line_before(&self, next: usize) -> bool {
        let mut between = self.text[self.at.min(next)..next].split('\n');
        between.next();
        between.next_back();
        between.any(|line| line.chars().all(|c| text::is_blank(c) || c == ';'))
    }

    fn line(&mut self, line: &Node) {
        let (node, modifiers) = line.children.split_last().expect("no line is empty");
        self.group(|this| {
            for modifier in modifiers {
                this.token(modifier.range());
                this.out.text(" ");
            }
            this.with_blocks(node);
        });
    }

    /// Writes a line's words, then its block and any `else` blocks, which break together.
    fn with_blocks(&mut self, node: &Node) {
        let Some(place) = node.children.iter().position(Node::is_block) else {
            return self.words(node.rule, &node.children);
        };
        let block = &node.children[place];
        self.group(|this| {
            this.words(node.rule, &node.children[..place]);
            // After a head of several lines, a `{` of its own shows where the body starts.
            this.gap(" ", block.start);
            this.token(block.start..block.start + 1);
        });
        self.block(block);
        for part in &node.children[place + 1..] {
            if self.comments_before(part.start) {
                self.out.new_line();
            } else {
                self.out.text(" ");
            }
            self.with_blocks(part);
        }
    }

    fn block(&mut self, block: &Node) {
        let close = block.end - 1;
        let commented = self.comments.front().is_some_and(|comment| comment.start < close);
        let is_simple = |line: &Node| !line.last().children.iter().any(Node::is_block);
        match &block.children[..] {
            [] if !commented => {}
            [line] if !commented && block.rule == Rule::block && is_simple(line) => {
                self.indented(INDENT, |this| {
                    this.out.may_break(" ");
                    this.line(line);
                });
                self.out.may_break(" ");
            }
            lines => {
                self.indented(INDENT, |this| this.lines(lines, close));
                self.out.new_line();
            }
        }
        self.token(close..block.end);
    }

    /// Writes the parts of a line of the kind `rule`, breaking before its clauses.
    pub(super) fn words(&mut self, rule: Rule, parts: &[Node]) {
        for (place, part) in parts.iter().enumerate() {
            let Some(before) = place.checked_sub(1).map(|before| &parts[before]) else {
                self.value(part);
                continue;
            };
            let is_clause = match part.rule {
                Rule::IF => rule != Rule::else_block,
                Rule::ELSE | Rule::FOR | Rule::wheres => true,
                _ => false,
            };
            if part.rule == Rule::bar {
                self.fill_item(" ", "", parts[place + 1].start, |this| {
                    this.out.text("| ");
                    this.value(&parts[place + 1]);
                });
            } else if before.rule == Rule::bar {
                // Written with its bar.
            } else if is_clause {
                self.indented(INDENT, |this| this.gap(" ", part.start));
                self.indented(INDENT, |this| this.value(part));
            } else if part.rule == Rule::comma {
                if before.rule != Rule::move_text {
                    self.out.text(",");
                }
            } else if part.rule == Rule::move_text
                && parts[..place].iter().rev().take(2).any(|part| part.rule == Rule::move_text)
            {
                self.fill_item(" ", ",", part.start, |this| this.value(part));
            } else if before.rule == Rule::comma {
                self.fill_item(" ", "", part.start, |this| this.value(part));
            } else if before.rule == Rule::equals && part.rule == Rule::expression
                || before.rule == Rule::change
            {
                self.assigned(part);
            } else {
                if is_spaced(before, part) {
                    self.out.text(" ");
                }
                let hangs = part.rule == Rule::expression && !hugs(part);
                self.indented(if hangs { INDENT } else { 0 }, |this| this.value(part));
            }
        }
    }

    /// An item that goes on a new line only if it does not fit on this one.
    pub(super) fn fill_item(
        &mut self,
        flat: &'static str,
        joiner: &'static str,
        start: usize,
        print: impl FnOnce(&mut Self),
    ) {
        self.indented(INDENT, |this| {
            this.group(|this| {
                this.out.if_broken(joiner);
                this.gap(flat, start);
                print(this);
            });
        });
    }

    /// The value after an `=`.
    fn assigned(&mut self, value: &Node) {
        let commented = self.comments.front().is_some_and(|comment| comment.start < value.start);
        if hugs(value) && value.children.len() == 1 && !commented {
            self.out.text(" ");
            self.value(value);
        } else {
            self.fill_item(" ", "", value.start, |this| this.value(value));
        }
    }
}

/// Whether a value is one pair of brackets, which can open at the end of the line before it.
fn hugs(value: &Node) -> bool {
    match &value.children[..] {
        [only] => matches!(only.rule, Rule::set | Rule::picture),
        [_, applied] => applied.rule == Rule::applied,
        _ => false,
    }
}

pub(super) fn is_spaced(before: &Node, behind: &Node) -> bool {
    use Rule::*;
    let tight_after = matches!(before.rule, open_round | open_angle | dots | dot | minus);
    let tight_before = matches!(
        behind.rule,
        colon
            | question
            | dots
            | open_round
            | close_round
            | open_angle
            | close_angle
            | keys
            | parameters
            | binder_list
            | choices
            | arguments
            | applied
            | index
            | field
    );
    !tight_after && !tight_before
}
