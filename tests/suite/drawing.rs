//! `graph`: the rules and the states of a game, in each format.

use crate::support::{Folder, assert_contains, run};

#[test]
fn every_format_has_the_authors_words() {
    for format in ["dot", "mermaid", "svg"] {
        let drawing = run(&format!("graph skittles --format {format}")).ok();
        for words in ["opening", "take(s in red)", "in_sight(s)", "standing == {}"] {
            assert_contains(&drawing, words);
        }
    }
}

#[test]
#[ignore = "slow"]
fn every_built_in_game_can_be_laid_out() {
    for game in run("games --json").json()["games"].as_array().unwrap() {
        if game["kind"] != "library" {
            let picture = run(&format!("graph {} --format svg", game["name"])).ok();
            assert!(picture.ends_with("</svg>\n") && !picture.contains("NaN"), "{game}");
        }
    }
}

#[test]
fn the_files_name_chooses_the_format() {
    let folder = Folder::new();
    for (name, opening) in [("a.svg", "<svg"), ("a.mmd", "flowchart"), ("a.dot", "digraph")] {
        folder.run(&format!("graph pig -o {name}")).ok();
        assert!(folder.read(name).starts_with(opening));
    }
    assert_contains(&folder.run("graph pig -o a.png").fails(2), "`.png`");
}

#[test]
fn the_states_drawn_are_the_positions_counted() {
    let game = "tic-tac-toe -p width=3 -p height=2 -p line=2";
    let drawn = run(&format!("graph {game} --states --json")).json();
    let counted = run(&format!("count {game} --positions")).answer();
    assert_eq!(drawn["nodes"].as_array().unwrap().len().to_string(), counted);
    let shallow = run("graph tic-tac-toe --states --depth 2 --json").json();
    assert_eq!(shallow["nodes"].as_array().unwrap().len(), 1 + 9 + 72);
}

#[test]
fn a_game_too_large_to_draw_is_refused_with_advice() {
    assert_contains(&run("graph hearts --states").fails(3), "`--depth`");
    assert_contains(
        &run("graph tic-tac-toe --states --depth 3 --format svg").fails(3),
        "--format dot",
    );
}

#[test]
fn an_authors_text_stays_text() {
    let rules = "game Marked\nplayers only\nvar n: 0..3\nphase play {\n    end when n > 1\n    \
                 move go if n < 2 and {n} & {0, 1} is some { n += 1 }\n}\n";
    let folder = Folder::with(&[("marked.rules", rules)]);
    let drawn = |format| folder.run(&format!("graph marked --format {format}")).ok();
    for (format, less, and) in
        [("svg", "n &lt; 2", "&amp;"), ("mermaid", "n #60; 2", "#38;"), ("dot", "n < 2", "&amp;")]
    {
        assert_contains(&drawn(format), less);
        assert_contains(&drawn(format), and);
    }
}
