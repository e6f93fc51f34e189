//! `fmt` and its promises.

use std::fs;

use crate::support::*;

const UNTIDY: &str = include_str!("../untidy.txt");

fn formatted(text: impl AsRef<[u8]>) -> String {
    run_with_input("fmt -", text).ok()
}

#[test]
fn every_form_has_its_layout() {
    let tidy = formatted(UNTIDY);
    assert_eq!(formatted(&tidy), tidy);
    let snapshots = root().join("snapshots/format");
    insta::with_settings!({ snapshot_path => snapshots, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("untidy", tidy);
    });
}

#[test]
fn line_breaks_and_spaces_leave_no_trace() {
    let tidy = "def near(a, b) = a in step(b, orthogonal) or a == b\nsetup { n += 1 }\n";
    let spread =
        "def near(\n a ,\n b,\n )=\n a in step( b,orthogonal )\n or\n a==b\nsetup\n{\nn+=1;\n}";
    assert_eq!(formatted(spread), tidy);
}

#[test]
fn a_comment_survives_at_the_end_of_any_line_and_between_any_two() {
    let tidy = formatted(UNTIDY);
    let lines = tidy.lines().enumerate();
    let commented: String = lines.map(|(n, line)| format!("{line} // a{n}\n// b{n}\n")).collect();
    let once = formatted(&commented);
    let comments = |text: &str| -> Vec<String> {
        text.lines().filter_map(|line| Some(line.rsplit_once("// ")?.1.to_owned())).collect()
    };
    assert_eq!(comments(&once), comments(&commented));
    assert_eq!(formatted(&once), once);
}

#[test]
fn text_as_people_save_it_reads_like_clean_text() {
    let clean =
        "// Игра 将棋\ngame Café\n\nvar größe: 0..9 = 3\nboard picture {\n    o o\n    o .\n}\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(formatted(utf16), clean);
    let (comment, code) = clean.split_once('\n').unwrap();
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("\n\n{}", clean.trim_end()),
        format!("{comment}\n{}", code.replace(' ', "\t")),
        format!("{comment}\n{}", code.replace(' ', "\u{a0}")),
        format!("{comment}\n{}", code.replace(' ', "\u{3000}")),
    ] {
        assert_eq!(formatted(&saved), clean, "{saved:?}");
    }
}

#[test]
fn check_shows_the_difference_and_writes_nothing() {
    let folder = Folder::with(&[("my games/a.rules", "var n=1\n"), ("b.rules", "var n = 1\n")]);
    let difference = folder.run("fmt --check").exits(1).stdout;
    assert_contains(&difference, "-var n=1\n+var n = 1\n");
    assert!(!difference.contains("b.rules"));
    assert_eq!(folder.read("my games/a.rules"), "var n=1\n");
    folder.run("fmt 'my games'").ok();
    assert_eq!(folder.read("my games/a.rules"), "var n = 1\n");
    folder.run("fmt --check").ok();
}

#[test]
fn a_broken_file_is_left_alone_and_does_not_stop_the_others() {
    let folder = Folder::with(&[("a.rules", "var n=\n"), ("b.rules", "var n=1"), ("c.txt", "n=1")]);
    assert_contains(&folder.run("fmt").fails(2), "a.rules:1:7");
    let texts = ["a.rules", "b.rules", "c.txt"].map(|name| folder.read(name));
    assert_eq!(texts, ["var n=\n", "var n = 1\n", "n=1"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn windows_line_ends_are_kept() {
    let folder = Folder::with(&[("a.rules", "var n=1\r\nvar m=2\r\n")]);
    folder.run("fmt a.rules").ok();
    assert_eq!(folder.read("a.rules"), "var n = 1\r\nvar m = 2\r\n");
    folder.run("fmt --check a.rules").ok();
}

#[test]
fn a_path_with_no_rule_files_is_an_error() {
    assert_contains(&Folder::new().run("fmt").fails(2), "no rule files in `.`");
    assert_contains(&Folder::new().run("fmt lost.rules").fails(2), "no file `lost.rules`");
}
