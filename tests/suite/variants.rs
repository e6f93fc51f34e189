//! How variants find their bases and combine.

use crate::support::*;

const BASE: &str = "game Base
param most = 6
players solo
var total: int
private def secret = 1
def allowed(n) = n >= secret
def gain(n) = n
action bank(n) { total += gain(n) }
setup { total = 100 }
phase play {
    move pick(n in 1..most) if allowed(n) { bank(n); end }
}
payoff(p) = total
";

/// A folder with the base game and these variants of it.
fn variants(list: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("base.rules", BASE)]);
    for (name, text) in list {
        folder.write(&format!("{name}.rules"), format!("game Variant extends \"base\"\n{text}\n"));
    }
    folder
}

/// The legal moves, and the best payoff.
fn outcome(folder: &Folder, game: &str) -> (String, String) {
    let moves = folder.run(&format!("moves {game}")).ok().trim().replace('\n', " ");
    let best = &folder.run(&format!("solve {game} --json")).json()["players"][0]["payoff"];
    (moves, best.as_f64().unwrap().to_string())
}

#[track_caller]
fn assert_both_orders(a: &str, b: &str, moves: &str, best: &str) {
    let folder = variants(&[("a", a), ("b", b)]);
    folder.write("both.rules", "game Both extends \"b\", \"a\"");
    for game in ["base --with a --with b", "b --with a", "both"] {
        assert_eq!(outcome(&folder, game), (moves.into(), best.into()), "{game}");
    }
}

#[test]
fn overrides_that_use_super_chain() {
    let (odd, low) =
        ("override def allowed(n) = super and odd(n)", "override def allowed(k) = k < 5 and super");
    assert_both_orders(odd, low, "pick(1) pick(3)", "103");
}

#[test]
fn a_replacement_goes_beneath_what_another_variant_built_on_super() {
    let (double, flat) =
        ("override def gain(n) = 2 * super", "override def gain(n) = 7\noverride param most = 1");
    assert_both_orders(double, flat, "pick(1)", "114");
}

#[test]
fn different_parts_of_one_move_combine() {
    let condition = "extend phase play { override move pick(n in 1..most) if n == 2 }";
    let body = "extend phase play { override move pick(k in super - 6) { total += k * 10; super(k + 1) } }";
    assert_both_orders(condition, body, "pick(2)", "123");
}

#[test]
fn an_extension_applies_to_a_phase_that_another_variant_replaced() {
    let replaced = "override phase play { move fold if false { end } }";
    let extended = "extend phase play { otherwise move pass { end } }";
    assert_both_orders(replaced, extended, "pass", "100");
}

#[test]
fn private_names_do_not_collide() {
    let own = "private def secret = 5\noverride def allowed(n) = super and n > secret";
    assert_both_orders(own, "def secret = 30\nsetup { total += secret }", "pick(6)", "136");
}

#[test]
fn a_file_that_extends_both_sides_of_a_clash_can_settle_it() {
    let folder = variants(&[("a", "override param most = 1"), ("b", "override param most = 2")]);
    assert_contains(&folder.run("moves a --with b").fails(2), "two variants replace `param most`");
    folder.write("both.rules", "game Both extends \"a\", \"b\"\noverride param most = 3");
    assert_eq!(folder.run("count both").answer(), "3");
}

#[test]
fn a_variant_can_remove_a_move_a_setup_and_the_payoff() {
    let lines = "extend phase play { remove move pick; move rest { end } }\nremove setup";
    let folder = variants(&[("bare", lines), ("free", "remove payoff\noverride param most = 1")]);
    assert_eq!(outcome(&folder, "bare"), ("rest".into(), "0".into()));
    assert_eq!(outcome(&folder, "free"), ("pick(1)".into(), "0".into()));
}

#[test]
fn a_base_is_found_in_the_folder_above() {
    let folder = variants(&[("variants/short", "override param most = 2")]);
    assert_eq!(folder.run("count variants/short.rules").answer(), "2");
    assert_eq!(folder.run("count base.rules --with short").answer(), "2");
}

#[test]
fn a_built_in_variant_goes_on_top_of_an_edited_copy_of_its_base() {
    let original = std::fs::read_to_string(root().join("rules/skittles.rules")).unwrap();
    let edited = original.replace("{1, 6, 10, 11, 13, 14, 16}", "{2, 3}");
    let mine = "game Mine extends \"skittles-in-lines\"";
    let folder = Folder::with(&[("skittles.rules", &edited), ("mine.rules", mine)]);
    for game in ["skittles.rules --with skittles-in-lines", "mine.rules"] {
        assert_eq!(folder.run(&format!("moves {game}")).ok(), "take(2)\ntake(3)\n", "{game}");
    }
}

#[test]
fn a_file_may_extend_the_built_in_game_of_its_own_name() {
    let folder = Folder::with(&[(
        "skittles.rules",
        "game Mine extends \"skittles\"\noverride param red = {4, 5}",
    )]);
    assert_eq!(folder.run("moves skittles.rules").ok(), "take(4)\ntake(5)\n");
}

#[test]
fn a_variant_of_another_game_is_refused() {
    assert_contains(
        &run("moves pig --with skittles-in-lines").fails(2),
        "is not a variant of `pig`",
    );
}

#[test]
fn a_rule_file_can_name_only_rule_files() {
    let folder = Folder::with(&[
        ("notes.txt", "confidential"),
        ("game.rules", "game Nosy extends \"notes.txt\""),
    ]);
    let error = folder.run("moves game.rules").fails(2);
    assert!(error.contains("notes.txt.rules") && !error.contains("confidential"), "{error}");
}
