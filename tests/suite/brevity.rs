//! The shipped rule files are shorter than the same games in Regular Boardgames.

use std::fs;

use crate::support::root;

/// Words, strings and punctuation marks, without the comments and the tests that close the file.
fn tokens(text: &str) -> usize {
    let rules = text.split("\ntest \"").next().unwrap();
    let in_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    let mut letters = rules.chars().peekable();
    let mut tokens = 0;
    while let Some(letter) = letters.next() {
        if letter == '/' && letters.peek() == Some(&'/') {
            letters.find(|&next| next == '\n');
            continue;
        }
        if letter == '"' {
            letters.find(|&next| next == '"');
        } else if in_word(&letter) {
            while letters.next_if(in_word).is_some() {}
        }
        tokens += usize::from(!letter.is_whitespace());
    }
    tokens
}

#[test]
fn each_word_string_and_mark_is_one_token() {
    assert_eq!(tokens("// note\nfar_row += {a1} \"x // y\"\ntest \"t\" { }"), 7);
}

#[test]
fn each_game_takes_fewer_tokens_than_in_regular_boardgames() {
    for (game, limit) in [
        ("tic-tac-toe", 252),
        ("connect-four", 360),
        ("breakthrough", 297),
        ("reversi", 658),
        ("chess", 1479),
    ] {
        let used = tokens(&fs::read_to_string(root().join(format!("rules/{game}.rules"))).unwrap());
        println!("{game}: {used}");
        assert!(used < limit, "{game} takes {used} tokens, against {limit}");
    }
}
