//! Small edits to the shipped rules: `test` and `diff` catch those that change a game's meaning,
//! and pass those that do not.

use std::fs;

use crate::support::{Folder, root};

/// A file below `rules/`, the game that shows the edit, and the text before and after it.
type Edit = (&'static str, &'static str, &'static str, &'static str);

const fn edit(game: &'static str, old: &'static str, new: &'static str) -> Edit {
    (game, game, old, new)
}

const CHANGES: &[Edit] = &[
    edit("skittles", "odd(count(standing))", "even(count(standing))"),
    edit("skittles", " if in_sight(s) {", " {"),
    edit("skittles", "end when standing == {}", "end when count(standing) <= 1"),
    edit("skittles", "merit(p) - merit(other(p))", "merit(other(p)) - merit(p)"),
    edit("tic-tac-toe", "marks[mover], line)", "marks[mover], line - 1)"),
    edit("tic-tac-toe", "win(mover)", "win(opponent)"),
    edit("connect-four", "discs[mover], 4)", "discs[mover], 5)"),
    edit("connect-four", "c in 1..width", "c in 2..width"),
    edit("breakthrough", "(step(from, ahead) & empty)", "(step(from, ahead) - pawns[mover])"),
    edit("breakthrough", "row(height) else row(1)", "row(height) else row(2)"),
    edit("reversi", "count(discs[p]) > count", "count(discs[p]) >= count"),
    edit("reversi", "way in Direction", "way in orthogonal"),
    edit("hex", "edge(size)", "edge(size - 1)"),
    edit("kalah", "held[pit] == 1 and has_seeds(facing(pit))", "held[pit] == 1"),
    edit("kalah", "1 + held[facing(pit)]", "held[facing(pit)]"),
    edit("pig", "die >= goal", "die > goal"),
    edit("pig", " if has_thrown", ""),
    edit("shut-the-box", "roll another in 1..6", "roll another in 1..5"),
    edit("lock-pattern", "count(visited) >= shortest", "count(visited) > shortest"),
    edit("peg-solitaire", "from, orthogonal, 2", "from, Direction, 2"),
    edit("kuhn-poker", "first(hand[first]) > first", "first(hand[first]) < first"),
    edit("kuhn-poker", "Card seen by p", "Card"),
    edit("english-draughts", "otherwise move slide", "move slide"),
    edit("english-draughts", "end when clock == 80", "end when clock == 79"),
    edit("english-draughts", "kings -= between(from, to)", ""),
    edit("chess", "    and king_is_safe\n", ""),
    edit("chess", "piece in knight..queen", "piece in bishop..queen"),
    edit("chess", "(army[opponent] + passed)", "army[opponent]"),
    edit("chess", "clock == 100 and", "clock == 99 and"),
    edit("hearts", "13 * count", "12 * count"),
    edit("hearts", " and waits_for_hearts(card)", ""),
    edit("hearts", "penalty[p] += 26", "penalty[p] += 25"),
    edit("jumex-train", "pips_held(q) < pips_held(p)", "pips_held(q) <= pips_held(p)"),
    edit("jumex-train", "hand[mover] - received", "hand[mover]"),
    edit("jumex-train", "mover == 0 and all_passed", "mover == 1 and all_passed"),
    edit("mexican-train", "owed = first(uncovered)", "owed = last(uncovered)"),
    edit("mexican-train", "leader = after(leader)", "leader = before(leader)"),
    edit("mexican-train", "penalty[p] <= penalty[q]", "penalty[p] >= penalty[q]"),
    ("lib/dominoes", "jumex-train", "if track == mover { open -= mover }", "open -= mover"),
    ("lib/winner", "tic-tac-toe", "is none then 0", "is none then -1"),
];

const HARMLESS: &[Edit] = &[
    edit("skittles", "phase play {", "// The main part.\nphase play { // Take turns."),
    edit("skittles", "between(at, s) & standing == {}", "no(t in between(s, at): t in standing)"),
    edit("skittles", "param width = 4", "\n\n\tparam   width=4"),
    edit("tic-tac-toe", "square", "spot"),
    edit("connect-four", "has_room", "is_open"),
    edit("breakthrough", "pawns[mover] -= from", "pawns[mover] = pawns[mover] - from"),
    edit(
        "reversi",
        "count(discs[p]) > count(discs[other(p)])",
        "count(discs[other(p)]) < count(discs[p])",
    ),
    edit("pig", "at_stake > 0", "not at_stake <= 0"),
    edit("kalah", "def own_store", "def spare = 1\ndef own_store"),
    edit(
        "chess",
        "kind[from] == pawn and to.row in {1, 8}",
        "to.row in {8, 1} and kind[from] == pawn",
    ),
    edit("hearts", "\n", "\r\n"),
    edit("jumex-train", "def usable", "private def usable"),
    ("lib/dominoes", "mexican-train", "tile.low + tile.high", "tile.high + tile.low"),
];

fn read(path: String) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// Whether the snapshot alone, `test` as a whole, and `diff` each notice the edit.
fn noticed(&(file, game, old, new): &Edit) -> [bool; 3] {
    let (folder, text) = (Folder::new(), read(format!("rules/{file}.rules")));
    folder.write(&format!("{game}.rules"), read(format!("rules/{game}.rules")));
    folder.write(&format!("{}.rules", file.trim_start_matches("lib/")), text.replace(old, new));
    folder.write(&format!("snapshots/{game}.snap"), read(format!("snapshots/rules/{game}.snap")));
    let tested = folder.run(&format!("test {game}.rules"));
    let original = root().join(format!("rules/{game}.rules"));
    let compared = folder.run(&format!("diff '{}' {game}.rules --games 0", original.display()));
    assert!(
        tested.status < 2 && compared.status < 2,
        "`{new}` is refused: {tested:?} {compared:?}"
    );
    [!tested.stdout.contains("snapshot unchanged"), tested.status == 1, compared.status == 1]
}

#[test]
fn every_edit_still_applies() {
    for (file, _, old, _) in CHANGES.iter().chain(HARMLESS) {
        assert!(
            read(format!("rules/{file}.rules")).contains(old),
            "`{old}` is no longer in {file}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn snapshots_test_and_diff_each_catch_95_in_100_changes_of_meaning() {
    let results: Vec<[bool; 3]> = CHANGES.iter().map(noticed).collect();
    for (place, tool) in ["the snapshot", "test", "diff"].into_iter().enumerate() {
        let missed = CHANGES.iter().zip(&results).filter(|(_, noticed)| !noticed[place]);
        let missed: Vec<&Edit> = missed.map(|(change, _)| change).collect();
        println!("{tool} missed {} of {}: {missed:?}", missed.len(), CHANGES.len());
        assert!(20 * missed.len() <= CHANGES.len());
    }
}

#[test]
#[ignore = "slow"]
fn neither_test_nor_diff_reports_a_harmless_edit() {
    for harmless in HARMLESS {
        assert_eq!(noticed(harmless), [false; 3], "{harmless:?}");
    }
}
