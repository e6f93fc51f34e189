//! Reads the input of `--each`: a count, which may be left out, and then one value a line.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::files;
use crate::source::{FileId, Sources, Span};

pub struct Input {
    text: String,
}

/// One line of the input.
pub struct Case<'a> {
    /// The value as `-p` takes it, with plain spaces and commas.
    pub value: Cow<'a, str>,
    span: Span,
}

impl Input {
    pub fn read() -> Result<Self> {
        if io::stdin().is_terminal() {
            note!("Type the number of cases, then one value a line, then Ctrl-D.");
        }
        Ok(Self { text: files::read_standard_input()? })
    }

    /// A first line that is one whole number is always the count, so that a miscounted list is
    /// never taken for a list without one.
    pub fn cases(&self) -> Result<Vec<Case<'_>>> {
        let mut cases: Vec<Case> = self.lines().collect();
        let Some(first) = cases.first() else {
            let error = Diagnostic::error("standard input has no cases");
            return Err(error.help("give the number of cases, and then one value a line").into());
        };
        if is_count(&first.value) {
            let (said, found) = (&first.value, cases.len() - 1);
            if said.parse() != Ok(found) {
                let follow = if found == 1 { "line follows" } else { "lines follow" };
                let error = Diagnostic::error(format!("the count is {said}, but {found} {follow}"))
                    .label(first.span, "the number of cases")
                    .help(format!(
                        "mend the count or the list; if this line is a case itself, put {} on a line above it",
                        found + 1
                    ));
                return Err(self.located(error));
            }
            cases.remove(0);
        }
        Ok(cases)
    }

    /// The error for a case whose value could not be read.
    pub fn bad_value(&self, case: &Case, error: Diagnostic) -> Error {
        let mut error = Diagnostic { labels: Vec::new(), ..error }.at(case.span);
        let is_first = self.lines().next().is_some_and(|first| first.span == case.span);
        if is_first && case.value.contains(char::is_alphabetic) {
            error = error.help("if this line is a title or a header, remove it");
        }
        self.located(error)
    }

    /// An error that the rules met under one case, with that case's line added.
    pub fn failed_case(&self, case: &Case, error: Error) -> Error {
        let line = self.text[..case.span.start as usize].matches('\n').count() + 1;
        error.note(format!("the case is `{}`, on line {line} of standard input", case.value))
    }

    fn located(&self, error: Diagnostic) -> Error {
        let mut sources = Sources::default();
        sources.add("standard input", &*self.text);
        Error::new(vec![error], Arc::new(sources))
    }

    fn lines(&self) -> impl Iterator<Item = Case<'_>> {
        let mut next = 0;
        self.text.split('\n').filter_map(move |line| {
            let span = Span::new(FileId(0), next..next + line.len());
            next += line.len() + 1;
            Some(Case { value: tidy(line), span }).filter(|case| !case.value.is_empty())
        })
    }
}

fn is_count(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Drops what spreadsheets add: quotes, and separators for empty cells at either end.
fn tidy(line: &str) -> Cow<'_, str> {
    let is_padding = |letter: char| letter.is_whitespace() || letter == ',';
    if line.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b';' && byte != b'"') {
        return line.trim_matches(is_padding).into();
    }
    let plain = line.chars().filter_map(|letter| match letter {
        '"' | '\u{200b}' => None,
        ';' => Some(','),
        _ if letter.is_whitespace() => Some(' '),
        _ => Some(letter),
    });
    plain.collect::<String>().trim_matches(is_padding).to_owned().into()
}

#[cfg(test)]
mod tests {
    use super::Input;

    fn values(text: &str) -> Result<Vec<String>, String> {
        let input = Input { text: text.to_owned() };
        let cases = input.cases().map_err(|error| error.to_string())?;
        Ok(cases.into_iter().map(|case| case.value.into_owned()).collect())
    }

    #[test]
    fn the_count_may_be_left_out_when_the_first_line_is_no_lone_number() {
        assert_eq!(values("2\n1 6\n2 8\n").unwrap(), ["1 6", "2 8"]);
        assert_eq!(values("1 6\n2 8").unwrap(), ["1 6", "2 8"]);
    }

    #[test]
    fn what_spreadsheets_add_is_dropped() {
        assert_eq!(values("2;;\n;;\n1;6;\n\n\"2\u{a0}8\"\t\n").unwrap(), ["1,6", "2 8"]);
    }

    #[test]
    fn a_count_that_disagrees_is_refused() {
        assert!(
            values("3\n1 6\n2 8\n").unwrap_err().contains("the count is 3, but 2 lines follow")
        );
        assert!(values("\n\n").unwrap_err().contains("no cases"));
    }
}
