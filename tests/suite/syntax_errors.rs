//! What an author is told about a file that does not parse.

use std::fs;

use crate::support::*;

#[test]
fn each_broken_file_gets_its_messages() {
    let folder = root().join("tests/broken/syntax");
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots/errors/syntax"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for entry in fs::read_dir(&folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let source = fs::read_to_string(folder.join(&file)).unwrap();
        let output = finish(command(&folder, &format!("fmt --check {file}")), b"");
        assert!(matches!(output.status, 2 | 3), "{file} is not refused");
        let shown = format!("{source}\n-----\n\n{}", output.stderr);
        settings.bind(|| insta::assert_snapshot!(file.trim_end_matches(".rules"), shown));
    }
}

fn refusal(text: &str) -> String {
    run_with_input("fmt -", text).fails(3)
}

#[test]
fn nesting_is_allowed_up_to_the_limit_and_no_further() {
    let kinds = [("(", ")"), ("{", "}"), ("f(", ")"), ("x[", "]"), ("if a then ", " else 0")];
    for (open, close) in kinds {
        let nested = |n| format!("def deep = {}1{}", open.repeat(n), close.repeat(n));
        run_with_input("fmt -", nested(64)).ok();
        for depth in [65, 50_000] {
            assert_contains(&refusal(&nested(depth)), "nested 65 deep; the limit is 64");
        }
    }
    let blocks = |n| format!("setup {{ {}{} }}", "if a { ".repeat(n), "} ".repeat(n));
    run_with_input("fmt -", blocks(63)).ok();
    let types = format!("var x: {}Cell", "set<".repeat(50_000));
    for text in [blocks(64), blocks(50_000), types, format!("def x = {}", "if ".repeat(50_000))] {
        assert_contains(&refusal(&text), "the limit is 64");
    }
}

#[test]
fn every_kind_of_chain_is_capped() {
    let chains = [
        ("def x = 1", " + 1", ""),
        ("def x = ", "not ", "a"),
        ("def x = ", "- ", "1"),
        ("def x = a", ".b", ""),
        ("def x = a", "[1]", ""),
        ("def x = ", "if a then 1 else ", "0"),
        ("setup { if a {}", " else if a {}", " }"),
    ];
    for (before, link, after) in chains {
        let chain = |n| format!("{before}{}{after}", link.repeat(n));
        run_with_input("fmt -", chain(256)).ok();
        assert_contains(&refusal(&chain(257)), "257 operators; the limit is 256");
        assert_contains(&refusal(&chain(5000)), "5000 operators; the limit is 256");
    }
}

#[test]
fn a_mistake_deep_inside_brackets_is_found_without_trying_every_reading() {
    for open in ["(", "{", "f(", "{x in ", "any(x in ", "if a then 1 else (", "x["] {
        let text = format!("def deep = {}@", open.repeat(30));
        assert_contains(&run_with_input("fmt -", text).fails(2), "found `@`");
    }
}

#[test]
fn a_text_that_is_no_rule_file_gets_a_bounded_report() {
    let errors = run_with_input("fmt -", "def = 1\n".repeat(10_000)).fails(2);
    assert_eq!(errors.matches("error:").count(), 50);
}
