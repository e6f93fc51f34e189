//! The shipped games reproduce numbers that were worked out without houserules.
//!
//! `docs/games.md` gives the source of each.

use crate::support::{BACKENDS, Folder, run, run_with_input};

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R";
const ROOK_ENDING: &str = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8";

#[track_caller]
fn assert_count(arguments: &str, expected: u128) {
    assert_eq!(run(&format!("count {arguments}")).answer(), expected.to_string(), "{arguments}");
}

/// `counts` are for `first_depth` and the depths after it.
#[track_caller]
fn assert_depths(arguments: &str, first_depth: u32, counts: &[u128]) {
    for (depth, &count) in (first_depth..).zip(counts) {
        assert_count(&format!("{arguments} --depth {depth}"), count);
    }
}

/// Counts from a position given as the first field of Forsyth–Edwards notation.
#[track_caller]
fn assert_chess_depths(placement: &str, first_depth: u32, counts: &[u128]) {
    let square = |letter: char| match letter.to_digit(10) {
        Some(gap) => ". ".repeat(gap as usize),
        None if letter == '/' => "\n".to_owned(),
        None => format!("{letter} "),
    };
    let rows: String = placement.chars().map(square).collect();
    let variant = format!(
        "game Position extends \"chess\"\noverride param position = picture {{\n{rows}\n}}\n"
    );
    let folder = Folder::new();
    let file = folder.write("position.rules", variant);
    assert_depths(&format!("'{}'", file.display()), first_depth, counts);
}

#[test]
fn skittles_answers_the_contest_sample_on_both_back_ends() {
    let sample = "3\n1 6 10 11 13 14 16\n2 6 8 13 15 16\n3 5 6 9 12\n";
    for backend in BACKENDS {
        let line = format!("count rules/skittles.rules --each red --backend {backend}");
        assert_eq!(run_with_input(&line, sample).answer(), "1198080 7291154 42833724");
    }
}

#[test]
fn skittles_counts_match_on_other_boards() {
    assert_count("skittles -p width=3 -p height=3 -p red=1,5", 6352);
    assert_count("skittles -p width=5 -p height=3 -p red=1,8,15", 279_977_356);
}

#[test]
fn skittles_counts_match_with_two_reds() {
    assert_count("skittles -p red=6,11", 24_994_280_592);
}

#[test]
fn jumex_train_counts_match() {
    assert_count("jumex-train -p seats=2 -p highest=2 -p hand_size=2", 1048);
    assert_count("jumex-train -p seats=3 -p highest=3 -p hand_size=1", 27804);
}

#[test]
#[ignore = "slow"]
fn jumex_train_counts_match_with_longer_games() {
    assert_count("jumex-train -p seats=2 -p highest=3 -p hand_size=2", 6_670_767);
}

/// The sample shows neither the other hands nor the others' draws: these are ones that fit it.
#[test]
fn the_jumex_train_sample_is_a_legal_game() {
    let stretches: [(&str, &[&str]); 4] = [
        (
            "deal(3-3, 1-4, 2-2) deal(2-4, 1-2, 0-1) deal(3-4, 0-2, 1-1)",
            &["place(0, 1-4)", "place(side, 1-4)"],
        ),
        (
            "place(0, 1-4) swap(1, 3-3) hand_back(1-2) place(1, 2-4) place(side, 3-4)",
            &["place(0, 1-2)"],
        ),
        ("place(0, 1-2) keep place(side, 3-3) pass deal(0-4)", &["pass"]),
        ("pass deal(0-0) pass deal(2-3) pass deal(1-3)", &[]),
    ];
    let mut played = String::new();
    for (steps, legal) in stretches {
        played = format!("{played} {steps}");
        let table = "-p seats=3 -p highest=4 -p hand_size=3";
        let listed = run(&format!("moves jumex-train {table} --after '{played}' --json")).json();
        assert_eq!(listed["moves"], serde_json::json!(legal), "{played}");
    }
}

#[test]
fn tic_tac_toe_counts_match() {
    assert_count("tic-tac-toe", 255_168);
    assert_count("tic-tac-toe --positions", 5478);
    assert_count("tic-tac-toe --where 'winner == cross'", 131_184);
    assert_count("tic-tac-toe --where 'winner == nought'", 77904);
    assert_count("tic-tac-toe --where 'winner is none'", 46080);
}

#[test]
#[ignore = "slow"]
fn tic_tac_toe_counts_match_on_four_by_four() {
    assert_count("tic-tac-toe -p width=4 -p height=4 -p line=4", 15_038_733_958_272);
}

#[test]
fn connect_four_counts_match() {
    assert_depths("connect-four", 7, &[823_536]);
}

#[test]
#[ignore = "slow"]
fn connect_four_counts_match_deeper() {
    assert_depths("connect-four", 8, &[5_673_234, 39_394_572]);
    for (depth, positions) in [(8, 184_275), (10, 1_662_623), (12, 12_236_101)] {
        assert_count(&format!("connect-four --positions --depth {depth}"), positions);
    }
    assert_count("connect-four -p width=4 -p height=4 --positions", 161_029);
    assert_count("connect-four -p width=5 -p height=4 --positions", 3_945_711);
}

#[test]
fn breakthrough_counts_match() {
    assert_depths("breakthrough", 1, &[22, 484, 11132, 256_036]);
}

#[test]
#[ignore = "slow"]
fn breakthrough_counts_match_deeper() {
    assert_depths("breakthrough", 5, &[6_182_818, 149_264_638]);
}

#[test]
fn reversi_counts_match() {
    assert_depths("reversi", 6, &[8200]);
}

#[test]
#[ignore = "slow"]
fn reversi_counts_match_deeper() {
    assert_depths("reversi", 7, &[55092, 390_216, 3_005_288, 24_571_056]);
}

#[test]
fn hex_counts_match() {
    assert_depths("hex -p size=2", 1, &[4, 12, 24, 12, 0]);
}

#[test]
fn english_draughts_counts_match() {
    assert_depths("english-draughts", 6, &[36768]);
}

#[test]
#[ignore = "slow"]
fn english_draughts_counts_match_deeper() {
    assert_depths("english-draughts", 7, &[179_740, 845_931, 3_963_680, 18_391_564]);
}

#[test]
fn chess_counts_match() {
    assert_depths("chess", 1, &[20, 400, 8902]);
    assert_chess_depths(KIWIPETE, 1, &[48, 2039]);
    assert_chess_depths(ROOK_ENDING, 1, &[14, 191, 2812]);
}

#[test]
#[ignore = "slow"]
fn chess_counts_match_deeper() {
    assert_depths("chess", 4, &[197_281, 4_865_609, 119_060_324]);
    assert_chess_depths(KIWIPETE, 3, &[97862, 4_085_603]);
    assert_chess_depths(ROOK_ENDING, 4, &[43238, 674_624]);
}

#[test]
fn lock_pattern_counts_match() {
    assert_count("lock-pattern", 389_112);
}

#[test]
#[ignore = "slow"]
fn lock_pattern_counts_match_on_four_by_four() {
    assert_count("lock-pattern -p width=4 -p height=4", 4_350_069_823_024);
}

#[test]
fn peg_triangle_counts_match() {
    assert_count("peg-triangle --where solved", 29760);
}

#[test]
fn kuhn_poker_counts_match() {
    assert_count("kuhn-poker", 30);
}

#[test]
fn liars_dice_counts_match() {
    assert_count("liars-dice -p dice=1", 147_420);
}

#[test]
#[ignore = "slow"]
fn nine_mens_morris_counts_match() {
    assert_depths("nine-mens-morris", 4, &[255_024, 5_140_800]);
}

#[test]
#[ignore = "slow"]
fn random_games_last_as_long_as_they_should() {
    for (game, moves, margin) in
        [("tic-tac-toe", 7.63, 0.03), ("connect-four", 21.31, 0.1), ("breakthrough", 64.10, 0.25)]
    {
        let result = run(&format!("simulate {game} --games 100000 --seat random --json")).json();
        let mean = result["mean_moves"].as_f64().unwrap();
        assert!((mean - moves).abs() < margin, "{game}: {mean}");
    }
}
