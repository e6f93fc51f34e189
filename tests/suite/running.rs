//! What goes wrong while rules run gives one error, whichever back end meets it.

use crate::support::{BACKENDS, Folder, assert_contains};

const BULK: &str = "simulate --seat random --games 1";

#[track_caller]
fn assert_fault(rules: &str, commands: &[&str], status: i32, message: &str) {
    let folder = Folder::with(&[("game.rules", &format!("game Made\nplayers solo\n{rules}\n"))]);
    for command in commands {
        let [native, plain] = BACKENDS.map(|backend| {
            folder.run(&format!("{command} game.rules --backend {backend}")).fails(status)
        });
        assert_contains(&plain, message);
        assert_eq!(native, plain, "{command}");
    }
}

#[test]
fn arithmetic_and_keys_are_checked() {
    for (effect, message) in [
        ("n = 1 div n", "divides by zero"),
        ("n = 1 mod n", "divides by zero"),
        ("n -= 1", "would become -1"),
        ("held[n + 95] = 1; held[n + 101] = 1", "this is 101"),
        ("n = worth[n]", "this is 0"),
    ] {
        let rules = format!(
            "var n: 0..9\nvar held[1..100]: int\nparam worth[k: 1..100] = k * k mod 7\n\
             phase play {{ move go {{ {effect}; end }} }}"
        );
        assert_fault(&rules, &["moves --after go", "count", BULK], 2, message);
    }
}

#[test]
fn a_loop_without_end_is_stopped() {
    let rules = "var n: 0..9\nphase play { move go { while n == 0 {}; end } }";
    assert_fault(rules, &[BULK], 3, "limit of 1000000 automatic steps");
}

#[test]
fn too_many_moves_are_refused_even_where_only_one_is_picked() {
    let limit = "more than 65536 legal moves";
    assert_fault("phase play { move go(a in 1..20, b in 1..4000) { end } }", &[BULK], 3, limit);
    let chain = "phase play { move go { continue more } }\n\
        phase more { move on(a in 1..4000) { continue more } }";
    assert_fault(chain, &["moves"], 3, limit);
}

#[test]
fn the_positions_kept_of_one_game_have_a_limit() {
    let rules = "var held[1..4000]: set<1..64>\n\
        phase play { move go { while true { roll die in 1..2; held[die] += die } } }";
    assert_fault(rules, &["moves --after go"], 3, "past the limit of 33554432 words");
}

#[test]
fn rules_too_deep_for_native_code_are_interpreted() {
    // Each definition doubles the additions, to 12,800 of them one after another.
    let twice = |i| format!("def d{i}(x: int) = d{0}(d{0}(x))\n", i - 1);
    let rules = format!(
        "game Deep\nplayers solo\nvar n: 0..9 = 1\ndef d0(x: int) = (x{}) mod 1000\n{}\
         phase play {{\nmove yes if d7(0) == 800 {{ end }}\nmove no if d7(0) == 0 {{ n = 2 }}\n}}",
        " + n".repeat(100),
        (1..=7).map(twice).collect::<String>()
    );
    assert_eq!(Folder::with(&[("game.rules", &rules)]).run("moves game.rules").ok(), "yes\n");
}

#[test]
fn a_text_that_fits_two_moves_is_not_taken_for_one_of_them() {
    let rules = "phase play { move go { continue side; end } }\n\
        phase side {\nmove left(k in 1..2)\nmove right(k in 2..3)\n}";
    assert_fault(rules, &["moves --after 'go(2)'"], 2, "`go(2)` could mean either of two");
}
