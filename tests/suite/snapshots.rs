//! Every file in `rules/` passes its own tests, and has the snapshot that `houserules test` keeps.

use std::path::Path;

use crate::support::{root, run};

#[test]
fn every_rule_file_passes_its_tests_and_matches_its_snapshot() {
    let output = run("test rules --json");
    let report: serde_json::Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    let files = report["files"].as_array().unwrap();
    for file in files {
        let (path, tests) = (&file["path"], file["tests"].as_array().unwrap());
        assert!(file["error"].is_null(), "{path}: {}", file["error"].as_str().unwrap());
        assert!(!tests.is_empty(), "{path} has no test");
        for test in tests {
            assert_eq!(test["passed"], true, "{path}: {}", test["failure"].as_str().unwrap());
        }
        let (snapshot, text) = (&file["snapshot"], file["snapshot"]["text"].as_str().unwrap());
        assert_ne!(snapshot["status"], "faulty", "{path}: {text}");
        let stored = Path::new(snapshot["path"].as_str().unwrap());
        assert!(stored.starts_with("snapshots/rules"), "{stored:?}");
        insta::with_settings!({
            snapshot_path => root().join(stored.parent().unwrap()),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(stored.file_stem().unwrap().to_str().unwrap(), text);
        });
    }
    let kept = ["snapshots/rules", "snapshots/rules/variants"].map(|folder| root().join(folder));
    let kept = kept.iter().flat_map(|folder| folder.read_dir().unwrap());
    let kept =
        kept.filter(|entry| entry.as_ref().unwrap().path().extension() == Some("snap".as_ref()));
    assert_eq!(kept.count(), files.len(), "a snapshot has lost its rule file");
}

#[test]
#[ignore = "slow"]
fn snapshots_are_the_same_on_the_interpreter_and_on_three_threads() {
    // Between them, these have chance, hidden things, chains of choices and `ensure`.
    let games =
        ["chess", "english-draughts", "hearts", "jumex-train", "liars-dice", "mexican-train"];
    let files = games.map(|game| format!("rules/{game}.rules")).join(" ");
    let report = run(&format!("test {files} --json --backend interpreter --threads 3")).json();
    for file in report["files"].as_array().unwrap() {
        assert_eq!(file["snapshot"]["status"], "unchanged", "{}", file["path"]);
    }
}
