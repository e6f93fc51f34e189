//! Follows a page of the manual as a reader would, in an empty folder.
//!
//! A `rules` block is saved under the last `….rules` name in the text above it, or added to the end
//! of that file if the paragraph just above says "to the end of". In a `console` block, each
//! `$ houserules …` line is run and must print the lines below it, where `…` stands for any lines;
//! with ` > NAME` at its end, its output goes to that file. A `diff` block edits the rule file last
//! named, replacing its `-` lines with its `+` lines.

use std::fs;

use crate::support::{Folder, root};

/// Gives the number of commands run.
pub fn follow(page: &str) -> usize {
    let text = fs::read_to_string(root().join(page)).unwrap();
    let folder = Folder::new();
    let (mut file, mut commands) = ("", 0);
    let parts: Vec<&str> = text.split("```").collect();
    for pair in parts.chunks_exact(2) {
        let (prose, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
        let quoted = prose.split('`').skip(1).step_by(2);
        file = quoted.filter(|name| name.ends_with(".rules")).last().unwrap_or(file);
        let paragraph = prose.trim_end().rsplit("\n\n").next().unwrap().replace('\n', " ");
        match language {
            "rules" if paragraph.contains("to the end of") => {
                folder.write(file, format!("{}\n{block}", folder.read(file)));
            }
            "rules" => drop(folder.write(file, block)),
            "diff" => drop(folder.write(file, edited(&folder.read(file), block))),
            "console" => commands += replay(&folder, block),
            _ => {}
        }
    }
    commands
}

fn edited(text: &str, diff: &str) -> String {
    let side = |sign| {
        diff.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
    };
    let (old, new) = (side('-'), side('+'));
    assert!(!old.is_empty() && text.contains(&old), "`{old}` is not in:\n{text}");
    text.replacen(&old, &new, 1)
}

fn replay(folder: &Folder, block: &str) -> usize {
    let block = format!("\n{block}");
    let commands: Vec<&str> = block.split("\n$ houserules ").skip(1).collect();
    for command in &commands {
        let (line, shown) = command.split_once('\n').unwrap_or((command, ""));
        let redirected = line.rsplit_once(" > ").filter(|(_, name)| !name.contains([' ', '"']));
        let mut output = folder.run(redirected.map_or(line, |(line, _)| line));
        if let Some((_, name)) = redirected {
            folder.write(name, std::mem::take(&mut output.stdout));
        }
        let failure_shown = shown.contains("error") || shown.to_lowercase().contains("fail");
        let printed = format!("{}{}", output.stdout, output.stderr);
        assert!(output.status < 2 || failure_shown, "`{line}` failed:\n{printed}");
        assert!(matches(&lines(shown), &lines(&printed)), "`{line}` printed:\n{printed}");
    }
    commands.len()
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
