//! Rules that are too large are refused, under a cap on memory and on processor time.
#![cfg(unix)]

use std::process::Command;

use crate::support::*;

const START: &str = "game Large\nplayers solo\nvar n: 0..9\n";

/// Runs a command on `game.rules` with 1 GiB of address space and 60 s of processor time.
fn capped(folder: &Folder, verb: &str) -> Output {
    let mut shell = Command::new("sh");
    let script = format!("ulimit -v 1048576; ulimit -t 60; exec \"$0\" {verb} game.rules");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_houserules")]).current_dir(folder.path());
    finish(shell, b"")
}

fn game(declarations: &str, lines: &str) -> Folder {
    Folder::with(&[("game.rules", &format!("{START}{declarations}\nphase play {{\n{lines}\n}}\n"))])
}

#[track_caller]
fn assert_refused(declarations: &str, lines: &str, message: &str) {
    let error = capped(&game(declarations, lines), "moves").fails(3);
    assert_contains(&error, message);
    assert_eq!(error.matches("error: ").count(), 1, "{error}");
}

/// One line for each `i` from 1 to `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|i| line(i) + "\n").collect()
}

#[test]
fn types_boards_and_positions_have_limits() {
    let stop = "move stop { end }";
    assert_refused("board grid(65, 64)", stop, "4160 cells, past the limit of 4096");
    assert_refused("board hexagon(4000000000000000000)", stop, "past the limit of 4096");
    assert_refused("var seen: set<0..4096>", stop, "from 0 to 4096, past the limit of 4096");
    assert_refused(
        "pieces Die(a in 1..4000, b in 1..4000)",
        stop,
        "more pieces than the limit of 4096",
    );
    assert_refused("var queue: list<1..2> up to 99999999999", stop, "past the limit of 4096");
    assert_refused(
        "var grid[1..4000, 1..4000]: int",
        stop,
        "8000001 words, past the limit of 4096",
    );
    assert_refused("", "move go(s in subsets(1..13))", "13 values, past the limit of 12");
    assert_refused(
        "",
        "move go(a in 1..4000, b in 1..4000, c in 1..4000)",
        "36 bits, past the limit of 32",
    );
    let crowd =
        Folder::with(&[("game.rules", "game Crowd\nplayers 1..65\nphase play { move stop }")]);
    assert_contains(&capped(&crowd, "moves").fails(3), "65 players, past the limit of 64");
}

#[test]
fn tables_have_a_limit() {
    let limit = "past the limit of 4194304";
    assert_refused("board grid(64, 64)", "move go(c in board) if between(c, a1) == {}", limit);
    assert_refused("param cube[1..999, 1..999, 1..999] = 0", "move stop", limit);
    assert_refused(
        &lines(200, |i| format!("def d{i} = n in {{x in {i}..4000: x > n}}")),
        "move stop",
        limit,
    );
}

#[test]
fn loops_that_would_run_for_ever_are_refused() {
    let folds = "sum(a in 1..4000, b in 1..4000, c in 1..4000: a + b + c";
    assert_refused(
        "",
        &format!("move go if {folds} + n) > 0"),
        "steps in one position, past the limit of 1e10",
    );
    assert_refused(
        "",
        "move go { for a in 1..4000, b in 1..4000, c in 1..4000 { n = 1 } }",
        "limit of 1e10",
    );
    assert_refused(
        "",
        "move go(a in 1..4000, b in 1..4000) if any(c in 1..4000: a + b == c)",
        "limit of 1e10",
    );
    assert_refused(&format!("param total = {folds}) mod 7"), "move stop", "past the limit of 2e8");
    let binders = lines(17, |i| format!("x{i} in 1..1,"));
    assert_refused(
        "",
        &format!("move go if any({} y in 1..1: true)", binders),
        "18 sets at once, past the limit of 16",
    );
}

#[test]
fn nesting_through_definitions_has_a_limit() {
    let limit = "limit of 500 levels";
    let chain =
        |count| format!("def d0 = n\n{}", lines(count, |i| format!("def d{i} = d{} + 1", i - 1)));
    assert_refused(&chain(20_000), "move go if d20000 > 0", limit);
    assert_refused(
        &format!("param p5001 = 1\n{}", lines(5000, |i| format!("param p{i} = p{}", i + 1))),
        "move stop",
        limit,
    );
    let actions = format!(
        "action a0 {{ end }}\n{}",
        lines(5000, |i| format!("action a{i} {{ if n < 9 {{ a{} }} }}", i - 1))
    );
    assert_refused(&actions, "move go { a5000 }", limit);
}

#[test]
fn the_deepest_rules_allowed_run_everywhere() {
    let sums = format!("def d0 = n\n{}", lines(245, |i| format!("def d{i} = d{} + n", i - 1)));
    let actions = format!(
        "action a0 {{ n += 1 }}\n{}",
        lines(240, |i| format!("action a{i} {{ if n < 9 {{ a{} }} }}", i - 1))
    );
    let folder = game(&(sums + &actions), "end when n == 2\nmove go if d245 >= 0 { a240 }");
    for backend in BACKENDS {
        for verb in ["count", "solve", "simulate --games 2 --seat mcts:sims=2 --threads 2"] {
            folder.run(&format!("{verb} game.rules --backend {backend}")).ok();
        }
    }
    folder.run("check game.rules").ok();
    folder.run("diff game.rules game.rules").ok();
}

#[test]
#[ignore = "slow"]
fn definitions_that_double_at_each_level_are_refused() {
    let limit = "limit of 1048576 parts";
    let doubling = |first: &str, line: fn(usize, usize) -> String| {
        format!("{first}\n{}", lines(60, |i| line(i, i - 1)))
    };
    assert_refused(
        &doubling("def d0 = n", |i, j| format!("def d{i} = d{j} + d{j}")),
        "move go if d60 > 0",
        limit,
    );
    assert_refused(
        &doubling("action a0 { n = 1 }", |i, j| format!("action a{i} {{ a{j}; a{j} }}")),
        "move go { a60 }",
        limit,
    );
    let shared = doubling("phase p0(x) { move go if x > 0 }", |i, j| {
        format!("phase p{i}(x) {{ moves of p{j}(x + x) }}")
    });
    assert_refused(&format!("setup {{ next play }}\n{shared}"), "moves of p60(n)", limit);
    let asked = doubling("phase p0 { move go }", |i, j| {
        format!("phase p{i} {{ move go {{ ask solo p{j}; ask solo p{j} }} }}")
    });
    assert_refused(
        &format!("setup {{ next play }}\n{asked}"),
        "moves of p60",
        "limit of 65536 edges",
    );
}

#[test]
fn a_chain_of_variants_has_a_limit() {
    let folder =
        Folder::with(&[("v0.rules", &format!("{START}phase play {{ move stop {{ end }} }}"))]);
    for i in 1..=32 {
        folder.write(&format!("v{i}.rules"), format!("game Variant extends \"v{}\"", i - 1));
    }
    folder.write("game.rules", "game Variant extends \"v30\"");
    capped(&folder, "moves").ok();
    folder.write("game.rules", "game Variant extends \"v32\"");
    assert_contains(
        &capped(&folder, "moves").fails(3),
        "file 33 in a chain of `extends` and `use`, past the limit of 32",
    );
}

#[test]
fn the_manual_states_every_limit() {
    let manual = std::fs::read_to_string(root().join("docs/limits.md")).unwrap();
    let stated = manual
        .lines()
        .filter(|line| line.starts_with("| ") && line.contains(|c: char| c.is_ascii_digit()));
    let source = include_str!("../../src/limits.rs");
    let values: Vec<&str> = source
        .lines()
        .filter_map(|line| line.strip_prefix("pub const ")?.split("= ").nth(1))
        .collect();
    let stated: String = stated.collect::<String>().replace(',', "");
    for value in values {
        let value = value.trim_end_matches(';').replace('_', "");
        let number = value
            .strip_prefix("1 << ")
            .map_or(value.clone(), |bits| (1_u64 << bits.parse::<u32>().unwrap()).to_string());
        assert_contains(&stated, &format!("| {number} "));
    }
}
