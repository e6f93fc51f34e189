//! `report`: its figures, its three formats, sweeps and shards.

use serde_json::{Value, json};

use crate::support::{Folder, assert_contains, run};

/// The first player always has three moves and the second two, and then the first wins.
const FIXED: &str = r#"// <script>alert("x")</script> & more
game Fixed
use "winner"
param choices = 3
players first, second
phase opening {
    move pick(n in 1..choices) { next closing }
    move never if false
}
phase closing {
    move answer(n in 1..2) { win(first) }
}
"#;

fn fixed(arguments: &str) -> String {
    let folder = Folder::with(&[("fixed.rules", FIXED)]);
    folder.run(&format!("report fixed.rules --games 50 {arguments}")).ok()
}

fn first_case(arguments: &str) -> Value {
    run(&format!("report {arguments} --json")).json()["cases"][0].take()
}

fn holds(interval: &Value, value: f64) -> bool {
    (interval[0].as_f64().unwrap()..=interval[1].as_f64().unwrap()).contains(&value)
}

#[test]
fn a_game_with_one_course_has_exact_figures() {
    let report: Value = serde_json::from_str(&fixed("--skill none --json")).unwrap();
    let case = &report["cases"][0];
    assert_eq!(case["players"][0]["alone"], 1.0);
    assert_eq!(case["players"][1]["payoff"], -1.0);
    assert_eq!(case["ties"], 0.0);
    assert_eq!(case["mean_choices"], 2.5);
    assert_eq!(case["lengths"], json!([{ "moves": 2, "games": 50 }]));
    assert_eq!(case["by_move"][1], json!({ "move": 2, "games": 50, "mean_choices": 2.0 }));
    let rule = json!({ "phase": "closing", "move": "answer", "per_game": 1.0, "in_games": 1.0 });
    assert!(case["rules"].as_array().unwrap().contains(&rule));
}

#[test]
fn intervals_hold_the_known_odds_of_tic_tac_toe() {
    let case = first_case("tic-tac-toe --games 2000 --skill none");
    assert!(holds(&case["players"][0]["alone_interval"], 737.0 / 1260.0));
    assert!(holds(&case["ties_interval"], 8.0 / 63.0));
}

#[test]
fn skill_matters_in_tic_tac_toe_and_not_where_nothing_can_be_changed() {
    let case = first_case("tic-tac-toe --games 1 --skill 64 --skill-games 30");
    assert!(case["skill"][0]["payoff_interval"][0].as_f64().unwrap() > 0.0);
    let report: Value = serde_json::from_str(&fixed("--skill 2,4 --json")).unwrap();
    let second = &report["cases"][0]["skill"][1];
    assert_eq!([&second["sims"], &second["against"]], [4, 2]);
    assert_eq!([&second["alone"], &second["even_alone"]], [0.5, 0.5]);
}

#[test]
fn a_sweep_has_a_case_for_each_value() {
    let csv = fixed("--sweep choices=2..4 --skill none --csv");
    let choices: Vec<&str> = csv.lines().filter(|row| row.contains("Fixed,mean_choices")).collect();
    let expected = [(2, "2.0"), (3, "2.5"), (4, "3.0")]
        .map(|(case, mean)| format!("{case},game,Fixed,mean_choices,{mean},,"));
    assert_eq!(choices, expected);
    assert_contains(&fixed("--sweep choices=2,9 --skill 2"), "<summary>choices = 9</summary>");
}

#[test]
fn the_page_loads_nothing_and_keeps_text_as_text() {
    let page = fixed("--skill 2");
    assert_contains(&page, "&lt;script&gt;alert(&quot;x&quot;)&lt;/script&gt; &amp; more");
    assert_contains(&page, "Never played: never.");
    for absent in ["<script", "src=", "href=", "url(", "@import", "NaN", "inf"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn one_game_of_one_player_still_makes_a_page() {
    let page = run("report lock-pattern --games 1 --skill 2 --skill-games 1").ok();
    assert!(page.contains("Mean payoff") && !page.contains("NaN") && !page.contains("outright"));
}

#[test]
fn merged_shards_are_exactly_a_single_run_in_every_format() {
    let folder = Folder::new();
    let report = "report pig --sweep goal=8,12 --games 100 --skill 4 --skill-games 4 --seed 3";
    for k in 1..=3 {
        folder.run(&format!("{report} --shard {k}/3 --threads 1 -o {k}.json")).ok();
    }
    for ending in ["html", "json", "csv"] {
        folder.run(&format!("{report} --threads 2 -o whole.{ending}")).ok();
        folder.run(&format!("merge 3.json 1.json 2.json -o merged.{ending}")).ok();
        assert_eq!(
            folder.read(&format!("merged.{ending}")),
            folder.read(&format!("whole.{ending}"))
        );
    }
    assert!(folder.read("whole.csv").starts_with("case,section"));
    assert_contains(&folder.run("merge 1.json 2.json").fails(2), "3/3 is missing");
    folder.run(&format!("{} --shard 3/3 -o 3.json", report.replace("8,12", "8,13"))).ok();
    assert_contains(&folder.run("merge 1.json 2.json 3.json").fails(2), "parameters");
}

#[test]
fn a_bad_request_is_refused_and_leaves_the_old_report() {
    let folder = Folder::with(&[("old.html", "old")]);
    for (arguments, cause) in [
        ("--sweep hand_size=6,60", "hand_size=60"),
        ("--sweep hand_sise=4..5", "hand_size"),
        ("--sweep hand_size=4..5 -p hand_size=3", "both"),
        ("--sweep hand_size=8..4", "4..8"),
        ("--skill 100,10", "rising"),
        ("--seat human", "human"),
    ] {
        let refusal = folder.run(&format!("report jumex-train {arguments} -o old.html")).fails(2);
        assert_contains(&refusal, cause);
    }
    assert_eq!(folder.read("old.html"), "old");
}
