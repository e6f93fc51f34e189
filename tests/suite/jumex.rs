//! `jumex`, fed the judge's lines.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Output, assert_contains, command, root, run_with_input};

/// Two seats and one tile each. We pass and draw, and the other player goes out.
const SHORT_GAME: &str = "2 3 1\n0\n1\n0 1\n2 0\n2 3 1\n-2\n";

fn jumex(input: impl AsRef<[u8]>) -> Output {
    run_with_input("jumex --sims 50", input)
}

#[track_caller]
fn assert_clean(output: Output, replies: &str) {
    assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, replies, ""));
}

#[test]
fn going_out_is_followed_by_a_line_that_swaps_nothing() {
    let replies = jumex("2 3 1\n2\n0 3 1\n2 1 3\n1\n3 1\n-2\n");
    assert!(replies.stdout.ends_with(" 1 3\nNO-SWAP\n") && replies.stderr.is_empty());
}

#[test]
fn the_judges_lines_may_be_saved_in_any_common_way() {
    let texts = [
        SHORT_GAME.to_owned(),
        SHORT_GAME.trim_end().to_owned(),
        format!("\u{feff}{}", SHORT_GAME.replace('\n', "\r\n")),
        SHORT_GAME.replace('\n', "\r"),
        SHORT_GAME.replace('\n', " \n\n\t"),
        SHORT_GAME.replace(' ', "\u{a0}").replace('-', "−"),
        SHORT_GAME.replace(' ', ", "),
        SHORT_GAME.replace(' ', ";"),
    ];
    for text in &texts {
        assert_clean(jumex(text), "-1\n");
    }
    for text in [&texts[0], &texts[2]] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_clean(jumex(text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()), "-1\n");
        }
    }
}

#[test]
fn each_reply_comes_before_the_next_line_is_sent() {
    let mut command = command(root(), "jumex --sims 50");
    let mut bot = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = bot.stdin.take().unwrap();
    let mut replies = BufReader::new(bot.stdout.take().unwrap()).lines();
    input.write_all(b"3 4 3\r\n2\r\n0 1 4\r\n3 1 4\r\n3\r\n3 3\r\n1 4\r\n2 2\r").unwrap();
    assert!(replies.next().unwrap().unwrap().ends_with(" 1 4"));
    assert_contains(&replies.next().unwrap().unwrap(), "SWAP");
    input.write_all(b"\n-2\r\n").unwrap();
    assert!(bot.wait().unwrap().success());
}

#[test]
fn no_tile_is_expected_once_the_pile_is_empty() {
    // We draw the last tile, so only the other player's move follows our second pass.
    let turns = "0\n2\n0 0\n0 1\n1 1\n1 2 0\n0\n3\n0 0\n0 1\n1 1\n2 2 1\n";
    assert_clean(jumex(format!("2 2 2\n{turns}-2\n")), "-1\n-1\n");
}

#[test]
fn where_the_judge_differs_it_warns_and_plays_a_listed_move() {
    let fewer = jumex("2 3 1\n1\n2 1 3\n1\n1 3\n-2\n").exits(0);
    assert_eq!(fewer.stdout, "2 1 3\nNO-SWAP\n");
    assert_contains(&fewer.stderr, "line 5 from the judge ends a turn whose legal moves differ");
    let other = jumex("2 3 1\n1\n1 0 1\n1\n0 1\n-1\n1\n0 2 2\n1\n2 2\n-2\n").exits(0);
    assert_eq!(other.stdout, "1 0 1\nNO-SWAP\n0 2 2\nNO-SWAP\n");
    assert_contains(&other.stderr, "going on with the first move that it lists");
}

#[test]
fn where_the_judges_ending_differs_it_warns() {
    assert_contains(&jumex("2 3 1\n0\n1\n0 1\n0 2\n-2\n").exits(0).stderr, "by the rules goes on");
    let longer = jumex(SHORT_GAME.replace("-2", "1\n2 0 1\n2\n0 1\n0 2\n-2")).exits(0);
    assert_eq!(longer.stdout, "-1\n2 0 1\nNO-SWAP\n");
    assert_contains(&longer.stderr, "gives us a turn that the rules do not");
}

#[test]
fn broken_input_is_refused_with_its_cause_and_line() {
    let cases: [(&[u8], &str); 10] = [
        (b"", "the judge sent nothing"),
        (b"2 3 1\n0\n1\n", "cut off after line 3"),
        (b"Game one\n2 3 1\n", "line 1 from the judge has `Game` for a whole number"),
        (b"2 3\n", "line 1 from the judge is `2 3`, but should be the table"),
        (b"4 3 6\n", "too few tiles"),
        (b"2 3 1\n-5\n", "line 2 from the judge is `-5`"),
        (b"2 3 1\n1\n7 1 3\n", "line 3 from the judge names track 7"),
        (b"2 3 1\n0\n1\n0 4\n", "line 4 from the judge has the tile `0 4`"),
        (b"2 3 2\n0\n2\n0 1\n1 0\n", "line 5 from the judge repeats the tile `0 1`"),
        (b"2 3 1\n\xa00\n", "line 2 from the judge has the byte 0xA0, so its encoding is not"),
    ];
    for (input, cause) in cases {
        assert_contains(&jumex(input).fails(2), cause);
    }
    let endless = vec![b' '; (1 << 20) + 1];
    assert_contains(
        &jumex(&endless).fails(3),
        "line 1 from the judge goes past the limit of 1048576",
    );
}

#[test]
#[ignore = "slow"]
fn tables_of_every_size_run_clean_under_the_judge() {
    for table in [[2, 3, 4], [3, 4, 3], [4, 9, 6], [8, 9, 6], [10, 18, 12], [16, 18, 6]] {
        let mut judge = Command::new("python3");
        judge.arg(root().join("benches/jumex_judge.py")).args(["--games", "5"]);
        for (flag, number) in ["--players", "--highest", "--hand"].into_iter().zip(table) {
            judge.args([flag, &number.to_string()]);
        }
        judge.args(["--", env!("CARGO_BIN_EXE_houserules"), "jumex", "--sims", "50"]);
        let output = crate::support::finish(judge, b"").exits(0);
        assert_eq!(output.stderr, "", "{table:?}");
    }
}
