//! What an author is told about rules that parse but make no sense.

use std::fs;

use crate::language::files_in;
use crate::support::*;

#[test]
fn each_broken_file_gets_its_messages() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots/errors/rules"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for path in files_in("tests/broken/rules", ".rules") {
        let (name, source) =
            (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let verb = if source.contains("\ntest ") { "test --only ' '" } else { "moves" };
        let output = finish(command(path.parent().unwrap(), &format!("{verb} {name}.rules")), b"");
        assert!(output.status > 0, "{name} is not refused");
        let shown = format!("{source}\n-----\n\n{}{}", output.stdout, output.stderr);
        settings.bind(|| insta::assert_snapshot!(name, shown));
    }
}

#[test]
fn only_what_nothing_uses_is_warned_of() {
    let game = "game Tidy
players solo
param spare = 1
var total: 0..1
def idle(n) = helper + n
def helper = 1
def tested = total == 0
action unneeded { total = 0 }
phase play { move stop { total = 1; end } }
phase lost(n) { move wait }
test \"a start\" { expect tested }
";
    let output = Folder::with(&[("game.rules", game)]).run("check game.rules");
    let text = output.stdout + &output.stderr;
    let warnings: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
    let expected = [
        "nothing leads to the phase `lost`",
        "`param spare` is never used",
        "`def idle` is never used",
        "`action unneeded` is never used",
    ];
    assert_eq!(warnings, expected);
}
