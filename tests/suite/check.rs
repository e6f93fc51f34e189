//! What `check` finds by exploring a game.

use serde_json::Value;

use crate::support::{Folder, assert_contains, run};

fn folder(rules: &str) -> Folder {
    Folder::with(&[("my game.rules", &format!("game Mine\nplayers one, two\n{rules}"))])
}

fn report(folder: &Folder, status: i32) -> Value {
    // The interpreter is given a twentieth of the work for the same effort.
    let effort = if cfg!(feature = "native") { 0.05 } else { 1.0 };
    serde_json::from_str(
        &folder
            .run(&format!("check 'my game.rules' --effort {effort} --json"))
            .exits(status)
            .stdout,
    )
    .unwrap()
}

fn replay(folder: &Folder, command: &Value) -> crate::support::Output {
    folder.run(command.as_str().unwrap().strip_prefix("houserules ").unwrap())
}

/// The one fault in these rules has this message, a game of this length, and a command that shows it.
#[track_caller]
fn assert_fault(rules: &str, message: &str, steps: usize) {
    let folder = folder(rules);
    let errors = &report(&folder, 2)["errors"];
    assert_eq!(errors.as_array().unwrap().len(), 1, "{errors:#}");
    assert_contains(errors[0]["message"].as_str().unwrap(), message);
    assert_eq!(errors[0]["games"][0].as_array().unwrap().len(), steps, "{errors:#}");
    assert_contains(&replay(&folder, &errors[0]["replay"][0]).stderr, message);
}

#[test]
fn a_stuck_position_comes_with_the_shortest_game() {
    let rules =
        "var n: 0..9\nphase play {\n end when n >= 7\n move add(k in 1..2) if n != 5 { n += k }\n}";
    assert_fault(rules, "stuck", 3);
}

#[test]
fn a_value_out_of_range_comes_with_the_shortest_game() {
    let rules = "var n: 0..7\nphase play {\n end when n == 7\n move add(k in 1..3) { n += k }\n}";
    assert_fault(rules, "outside its range 0..7", 3);
}

#[test]
fn an_endless_automatic_loop_is_found() {
    let rules = "var on: bool\nphase play {\n move stop { end }\n move spin { on = true\n next round }\n}\n\
                 phase round {\n do { if on { next round }\n end }\n}";
    assert_fault(rules, "without end", 1);
}

#[test]
fn a_fault_in_the_payoffs_is_found() {
    let rules =
        "var n: 0..2\nphase play {\n move pick(k in 0..2) { n = k\n end }\n}\npayoff(p) = 1 / n";
    assert_fault(rules, "divides by zero", 1);
}

#[test]
fn a_fault_too_deep_to_reach_breadth_first_is_cut_down_to_a_short_game() {
    let rules = "var n: 0..11\nvar noise: set<1..60>\nphase play {\n move idle(k in 1..60) { noise += k }\n \
                 move climb { n += 1 }\n}";
    assert_fault(rules, "outside its range", 12);
}

#[test]
fn two_moves_that_are_written_alike_are_a_fault() {
    let rules = "phase play {\n move go(k in 1..2) { end }\n moves of more\n}\nphase more {\n move go(k in 2..3) { end }\n}";
    let error = folder(rules).run("check 'my game.rules'").fails(2);
    assert_contains(&error, "go");
}

const CARDS: &str = "pieces Card(n in 1..20)\nzone deck: Card hidden = rest\nzone hand[p: Player]: Card seen by p\n\
                     setup { for p in Player { deal 3 from deck to hand[p] } }\n";

#[test]
fn a_move_that_depends_on_the_unseen_comes_with_two_games_that_look_alike() {
    let folder = folder(&format!(
        "{CARDS}phase play {{\n move wait {{ end }}\n move call if Card(7) in hand[opponent] {{ end }}\n}}"
    ));
    let error = &report(&folder, 2)["errors"][0];
    assert_contains(error["message"].as_str().unwrap(), "player `one` cannot see");
    let moves = [0, 1].map(|game| replay(&folder, &error["replay"][game]).ok());
    assert_eq!(moves, ["wait\ncall\n", "wait\n"]);
}

#[test]
fn a_hidden_value_that_the_mover_can_work_out_is_no_fault() {
    let rules = format!(
        "{CARDS}phase play {{\n move show {{ reveal hand[one]\n next answer }}\n}}\n\
         phase answer {{\n move wait if deck is some {{ end }}\n move call if Card(7) in hand[one] {{ end }}\n}}"
    );
    assert_eq!(report(&folder(&rules), 0)["errors"], serde_json::json!([]));
}

#[test]
fn what_never_comes_into_play_gets_a_warning() {
    let rules = "var n: 0..3\ndef spare = 4\nphase play {\n end when n == 3\n move add { n += 1\n if n == 0 { next bonus }\n \
                 if n == 1 { next tidy } }\n move jump if n * n == 2 { end }\n}\nphase bonus {\n do { end }\n}\n\
                 phase tidy {\n do { next play }\n}\nphase attic {\n move wait\n}";
    let output = folder(rules).run("check 'my game.rules'").exits(0);
    for warning in
        ["`def spare`", "phase `bonus` is never reached", "`attic`", "move `jump` is never legal"]
    {
        assert_contains(&output.stderr, warning);
    }
    assert_contains(&output.stdout, "with 4 warnings");
}

#[test]
fn a_small_game_is_explored_whole() {
    assert_eq!(run("check tic-tac-toe").answer(), "ok: no faults in all 5478 positions");
}
