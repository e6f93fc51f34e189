//! `play`, with the typing piped in.

use crate::support::{Folder, assert_contains, run_with_input};

/// The transcript, with errors after it. Lines to type are separated by ` / `.
fn play(options: &str, typed: &str) -> String {
    let output = run_with_input(&format!("play {options}"), typed.replace(" / ", "\n")).exits(0);
    output.stdout + &output.stderr
}

fn assert_snapshot(name: &str, transcript: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots/play", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn boards_and_hands_are_drawn_as_the_player_sees_them() {
    for (name, options, typed) in [
        ("skittles", "skittles", "1 / 5"),
        ("hex", "hex -p size=4", "b2"),
        ("triangle", "peg-triangle", "1"),
        ("connect-four", "connect-four -p width=5 -p height=4", "3 / 3"),
        ("chess", "chess", "e4"),
        ("mexican-train", "mexican-train -p seats=2 -p highest=6", "1 / values"),
        ("kuhn-poker", "kuhn-poker", "bet / call"),
    ] {
        assert_snapshot(name, &play(&format!("{options} --seat human"), typed));
    }
}

#[test]
fn short_forms_lead_to_the_move_that_was_meant() {
    for (options, typed, played) in [
        ("skittles", "6", "first: take(6)"),
        ("skittles", "#3", "first: take(10)"),
        ("skittles", "TAKE 6", "first: take(6)"),
        ("tic-tac-toe", "2", "cross: mark(b1)"),
        ("pig", "th", "first: throw"),
        ("chess", "e2e4 / g8-f6 / b1 c3 / d6", "black: go(d7, d6)"),
    ] {
        assert_contains(&play(&format!("{options} --seat human"), typed), played);
    }
}

#[test]
fn an_unclear_or_illegal_move_plays_nothing() {
    let unclear = play("chess --seat human", "f3 / e2e5 / history");
    for part in ["Which one?", "go(g1, f3)", "`go(e2, e5)`", "Nobody has moved yet."] {
        assert_contains(&unclear, part);
    }
    // There is a third move in the list, but in Skittles a number is a skittle.
    let hidden = play("skittles --seat human", "1 / 3");
    assert_contains(&hidden, "in_sight");
    assert!(!hidden.contains("second: take"));
}

#[test]
fn a_game_is_played_to_its_result_and_can_be_taken_back() {
    let transcript = play("tic-tac-toe --seat human", "a1 / a2 / b1 / b2 / c1 / undo / c3 / c2");
    assert_contains(&transcript, "The game is over: cross wins.\nPayoffs: cross 1, nought -1");
    assert_contains(&transcript, "The game is over: nought wins.");
}

#[test]
fn undo_takes_back_the_bots_answer_too() {
    let transcript =
        play("tic-tac-toe --seat human --seat mcts:sims=20", "b2 / undo / history / undo");
    assert_contains(&transcript, "nought: mark(");
    assert_contains(&transcript, "Nobody has moved yet.");
    assert_contains(&transcript, "There is no move to take back.");
}

#[test]
fn hint_finds_a_win_in_one() {
    let transcript = play("tic-tac-toe --seat human", "a1 / a2 / b1 / b2 / hint");
    assert_contains(&transcript, "The bot would play mark(c1).");
}

#[test]
fn bots_alone_play_to_the_end() {
    assert_contains(&play("kuhn-poker --seat random", ""), "The game is over");
}

#[test]
fn nothing_on_the_screen_depends_on_another_players_hand() {
    let folder = Folder::with(&[(
        "peek.rules",
        "game Peek extends \"kuhn-poker\"\nshow \"{p} holds {hand[p]}\" for p in Player\n\
         show \"{count(deck)} left\" if deck is some\nshow \"beaten\" if first(hand[second]) == Card(king)\n",
    )]);
    let facing = |card: &str| {
        let line = format!("play peek --after 'deal(queen) deal({card})'");
        let output = folder.run_with_input(&line, "values\nhistory\nboard\ncall\nwhy fold\n");
        output.stdout + &output.stderr
    };
    assert_eq!(facing("king"), facing("jack"));
    assert_contains(&facing("king"), "first holds queen\n  1 left");
}

#[test]
fn a_revealed_value_is_named_in_full() {
    let rules = "game Sum\nplayers only\nvar a: 1..3 hidden\nvar b: 2..3 hidden\n\
                 phase play {\n    move peek { reveal a + b to mover }\n}\n";
    let transcript = Folder::with(&[("sum.rules", rules)]).run_with_input("play sum", "peek").ok();
    assert_contains(&transcript, "revealed: a + b is 3");
}

#[test]
fn two_people_are_each_shown_only_their_own_hand() {
    let transcript = play("kuhn-poker --seat human --after 'deal(queen) deal(king)'", "bet");
    let turns: Vec<&str> = transcript.split("The keyboard passes to ").collect();
    assert!(!turns[0].contains("queen") && !turns[0].contains("king"));
    assert!(turns[1].contains("queen") && !turns[1].contains("king"));
    assert!(turns[2].contains("king") && !turns[2].contains("queen"));
}

#[test]
fn a_saved_game_resumes_where_it_stopped() {
    let folder = Folder::with(&[("old games/.keep", "")]);
    folder.run("new mine --from jumex-train").ok();
    let start = "play mine.rules -p seats=2 -p highest=4 -p hand_size=3 --seed 7 --seat human --seat random";
    let first = folder.run_with_input(start, "1\n1\nsave old games/one.game\nhistory\nvalues").ok();
    let record = folder.read("old games/one.game");
    assert!(
        record.starts_with("houserules record 1\ngame ../mine.rules\nparam seats=2\n"),
        "{record}"
    );
    let second =
        folder.run_with_input("play --resume 'old games/one.game'", "save\nhistory\nvalues").ok();
    assert_eq!(first.split_once("> history").unwrap().1, second.split_once("> history").unwrap().1);
    assert_eq!(folder.read("old games/one.game"), record);
}

#[test]
fn save_spares_other_files_and_other_games() {
    let folder = Folder::with(&[("notes.txt", "mine"), ("pig.game", "houserules record 1\n")]);
    let output = folder.run_with_input("play pig", "save notes.txt\nsave\n").exits(0);
    assert_contains(&output.stderr, "not a game record");
    assert_contains(&output.stdout, "--resume pig-2.game");
    assert_eq!(
        [folder.read("notes.txt"), folder.read("pig.game")],
        ["mine", "houserules record 1\n"]
    );
}

#[test]
fn a_bad_record_is_refused_with_its_line() {
    for (record, cause) in [
        ("take(1)", "is not a game record"),
        ("houserules record 2\n", "has format 2"),
        ("houserules record 1\ngame skittles\nsede 4\nmoves\n", "did you mean `seed`?"),
        ("houserules record 1\ngame skittles\n", "no `moves` line"),
        ("houserules record 1\ngame skittles\nmoves\ntake(1)\ntake(3)\n", "a.game:5:1"),
    ] {
        assert_contains(
            &Folder::with(&[("a.game", record)]).run("play --resume a.game").fails(2),
            cause,
        );
    }
}

#[test]
fn a_board_without_display_lines_gets_glyphs_and_a_key() {
    let folder = Folder::new();
    folder.run("new plain").ok();
    folder.write("plain.rules", folder.read("plain.rules").replace("\nshow ", "\n// show "));
    assert_snapshot(
        "no-display-lines",
        &folder.run_with_input("play plain -p size=3 --seat human", "a1\nc3").ok(),
    );
}
