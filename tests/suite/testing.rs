//! The `test` command: test blocks, snapshots, `--update` and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{Folder, assert_contains, command, finish, run};
use crate::transcript::follow;

const NIM: &str = "game Nim
param size = 5
players one, two
private type Amount = 1..2
var left: 0..size = size
private var last: Player?
private def fits(n) = n <= left
private phase taking {
    end when left == 0
    move take(n in Amount) if fits(n) {
        left -= n
        last = mover
    }
}
payoff(p) = if p == last then 1 else -1
";
const SNAPSHOT: &str = "snapshots/nim.snap";

fn accepted() -> Folder {
    let folder = Folder::with(&[("nim.rules", NIM)]);
    assert_contains(&folder.run("test --update").ok(), "snapshot written");
    folder
}

#[test]
fn the_walk_through_runs_as_printed() {
    assert!(follow("docs/testing.md") >= 7);
}

#[test]
fn each_kind_of_expectation_can_pass_and_can_fail() {
    let over = "after take(2) take(2) take(1)\n";
    for (start, passes, fails, message) in [
        (
            "",
            "expect moves take(2) take(1)",
            "expect moves take(1)",
            "than the test lists: take(2)",
        ),
        (
            "param size = 1\n",
            "expect legal take(1)",
            "expect legal take(2)",
            "`fits` does not hold",
        ),
        (
            "given { left = 1 }\n",
            "expect illegal take(2)",
            "expect illegal take(1)",
            "`take(1)` is legal",
        ),
        (
            "given { left = 1 }\n",
            "expect illegal take(2) by fits",
            "expect illegal take(3) by fits",
            "not the reason",
        ),
        ("", "expect illegal take(3)", "expect illegal tkae(1)", "did you mean `take`?"),
        ("after take(2)\n", "expect left == 3", "expect left + 1 == 3", "left + 1 = 4"),
        ("", "expect one sees left", "expect one does not see left", "player `one` sees `left`"),
        ("", "expect count 8", "expect count 9", "the count is 8"),
        ("", "expect count 4 at depth 2", "expect count 4 at depth 1", "the count is 2"),
        ("", &format!("{over}expect over"), "expect over", "the game is not over"),
        (over, "expect payoff 1, -1", "expect payoff -1, 1", "the payoffs are 1, -1"),
        ("", over, &format!("{over}after take(1)"), "the game is over"),
    ] {
        let text = format!(
            "{NIM}test \"good\" {{\n{start}{passes}\n}}\ntest \"bad\" {{\n{start}{fails}\n}}\n"
        );
        let output = Folder::with(&[("nim.rules", &text)]).run("test --only ''").exits(1).stdout;
        assert_contains(&output, "1 test passed, 1 failed");
        assert_contains(&output, "test \"bad\"");
        assert_contains(&output, message);
    }
}

#[test]
fn a_player_sees_what_was_revealed_to_them_until_it_changes_or_someone_moves() {
    let rules = r#"game Peek
players one, two, three
var coin[Player]: 0..3 hidden
var queue: list<1..3> up to 3 hidden
var flag: bool hidden
phase play {
    move tell { reveal coin[one] to two }
    move tell_all {
        queue += 2
        reveal queue
        reveal flag
    }
    move fib {
        reveal coin
        coin[one] += 1
    }
    move stop { end }
}
test "to one player" {
    expect two does not see coin[one]
    after tell
    expect two sees coin[one]
    expect two does not see coin[three]
    expect three does not see coin[one]
    after tell_all
    expect two does not see coin[one]
    expect three sees queue
    expect three sees flag
    after tell
    expect three does not see queue
}
test "changed since" {
    after fib
    expect three does not see coin[one]
    expect three sees coin[two]
}
"#;
    let report = Folder::with(&[("peek.rules", rules)]).run("test --only ''").ok();
    assert_contains(&report, "2 tests passed");
}

#[test]
fn rules_that_nest_almost_to_the_limit_can_be_tested() {
    let chain: String =
        (1..160).map(|n| format!("def d{n} = sum(x in 1..1: d{} + x)\n", n - 1)).collect();
    let rules = format!(
        "game Deep\nplayers one\nvar n: 0..3\ndef d0 = n\n{chain}\
         phase play {{\nmove go {{ end }}\nmove stay if d159 < 0\n}}\n\
         test \"deep\" {{\nexpect illegal stay\nexpect d159 == 159\n}}\n"
    );
    let report = Folder::with(&[("deep.rules", &rules)]).run("test --only deep").ok();
    assert_contains(&report, "1 test passed");
}

#[test]
fn only_update_writes_a_snapshot() {
    let folder = Folder::with(&[("nim.rules", NIM)]);
    assert_contains(&folder.run("test").ok(), "no snapshot yet");
    assert!(!folder.path().join("snapshots").exists());
    folder.run("test --update").ok();
    let stored = folder.read(SNAPSHOT);
    folder.write("nim.rules", NIM.replace("n <= left", "n <= left and (n == 1 or left > 2)"));
    assert_contains(&folder.run("test").exits(1).stdout, "snapshot changed");
    assert_eq!(folder.read(SNAPSHOT), stored);
    folder.run("test nim.rules --update").ok();
    assert_ne!(folder.read(SNAPSHOT), stored);
    assert_contains(&folder.run("test").ok(), "snapshot unchanged");
}

#[test]
fn a_missing_snapshot_fails_under_ci() {
    let folder = Folder::with(&[("nim.rules", NIM)]);
    let under = |ci: &str, line: &str| {
        let mut command = command(folder.path(), line);
        command.env("CI", ci);
        finish(command, b"")
    };
    assert_contains(&under("true", "test").fails(1), "a missing snapshot fails");
    under("1", "test --json").exits(1);
    under("false", "test").ok();
    under("true", "test --update").ok();
    assert_contains(&under("true", "test").ok(), "snapshot unchanged");
}

#[test]
fn a_changed_snapshot_is_shown_in_colour_on_a_terminal() {
    let folder = accepted();
    folder.write("nim.rules", NIM.replace("size = 5", "size = 6"));
    let mut coloured = command(folder.path(), "test");
    coloured.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert_contains(&finish(coloured, b"").exits(1).stdout, "\x1b[32m+  size = 6");
}

#[test]
fn a_snapshot_ignores_comments_layout_private_names_and_the_back_end() {
    let folder = accepted();
    let renamed = [
        ("fits", "ok"),
        ("last", "ace"),
        ("taking", "a"),
        ("Amount", "Few"),
        ("{\n", "{ // so\n\n\t"),
    ];
    folder.write(
        "nim.rules",
        renamed.iter().fold(NIM.to_owned(), |text, (old, new)| text.replace(old, new)),
    );
    assert_contains(
        &folder.run("test --backend interpreter --threads 3").ok(),
        "snapshot unchanged",
    );
}

#[test]
fn a_snapshot_of_another_format_is_refused_and_kept() {
    let folder = accepted();
    let newer = folder.read(SNAPSHOT).replace("format 1", "format 2");
    folder.write(SNAPSHOT, &newer);
    assert_contains(&folder.run("test --update").fails(2), "format 2");
    assert_eq!(folder.read(SNAPSHOT), newer);
}

#[test]
fn rules_that_are_broken_or_go_wrong_in_play_leave_the_snapshot_alone() {
    let folder = accepted();
    let stored = folder.read(SNAPSHOT);
    folder.write("nim.rules", NIM.replace("if fits(n)", ""));
    assert_contains(&folder.run("test --update").exits(1).stdout, "outside its range");
    folder.write("nim.rules", NIM.replace("if fits(n)", "if fitz(n)"));
    assert_contains(&folder.run("test --update").fails(2), "did you mean `fits`?");
    assert_eq!(folder.read(SNAPSHOT), stored);
}

#[test]
fn a_snapshots_counts_are_the_counters() {
    let folder =
        Folder::with(&[("mine.rules", "game Mine extends \"kuhn-poker\""), ("nim.rules", NIM)]);
    folder.run("test --update").ok();
    for name in ["mine", "nim"] {
        let stored = folder.read(&format!("snapshots/{name}.snap"));
        let table = stored.split("games ended\n").nth(1).unwrap().split("\n\n").next().unwrap();
        for row in table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>()) {
            let depth = if row[0] == "all" { String::new() } else { format!("--depth {}", row[0]) };
            assert_eq!(folder.run(&format!("count {name}.rules {depth}")).answer(), row[1]);
        }
    }
}

#[test]
fn folders_are_searched_for_games_and_an_empty_one_is_an_error() {
    let folder = Folder::with(&[("my games/nim.rules", NIM), ("lib/shared.rules", "def two = 2")]);
    assert_contains(&folder.run("test lib").fails(2), "no game here");
    assert_eq!(folder.run("test --update --json").json()["files"].as_array().unwrap().len(), 1);
    assert!(folder.path().join("my games").join(SNAPSHOT).exists());
    assert_contains(&folder.run("test missing.rules").fails(2), "missing.rules");
    assert_contains(&run("test kuhn-poker").ok(), "tests passed");
}

#[test]
fn fmt_and_test_leave_a_marked_folder_alone_unless_it_is_named() {
    let untidy = NIM.replace("size = 5", "size=5");
    let folder = Folder::with(&[
        ("nim.rules", NIM),
        ("vendor/.houserules-skip", ""),
        ("vendor/old/nim.rules", &untidy),
        ("target/CACHEDIR.TAG", ""),
        ("target/broken.rules", "game"),
    ]);
    folder.run("fmt").ok();
    assert_contains(&folder.run("test --update").ok(), "1 snapshot written");
    assert_eq!(folder.read("vendor/old/nim.rules"), untidy);
    assert_contains(&folder.run("fmt --check vendor").exits(1).stdout, "-param size=5");
    assert_contains(&folder.run("test vendor").ok(), "1 snapshot missing");
}

#[test]
fn watch_runs_again_when_a_base_outside_the_folder_is_saved() {
    let folder =
        Folder::with(&[("nim.rules", NIM), ("mine/mine.rules", "game Mine extends \"nim\"")]);
    folder.run("test mine --update").ok();
    let mut watcher = command(folder.path(), "test mine --watch");
    let mut child = watcher.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let sees = |part: &str| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(60)).ok())
            .any(|line| line.contains(part))
    };
    let passed = sees("snapshot unchanged");
    folder.write("nim.rules", NIM.replace("size = 5", "size = 10"));
    let failed = sees("snapshot changed");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(passed && failed);
}
