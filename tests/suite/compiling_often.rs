//! Compiling again and again, as `lsp` and `--watch` do, must not grow memory.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, fs};

use houserules::Rules;

/// The resident memory of a process, in kibibytes.
fn resident(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Runs `compile` a thousand times after a warm-up. Leaking one kibibyte each time would fail.
pub fn assert_no_growth(process: u32, mut compile: impl FnMut(u32)) {
    (0..100).for_each(&mut compile);
    let before = resident(process);
    (100..1100).for_each(&mut compile);
    let after = resident(process);
    println!("{before} KiB before, {after} KiB after");
    assert!(after < before + 1000, "{before} KiB grew to {after} KiB");
}

#[test]
#[ignore = "slow"]
fn a_thousand_compilations_do_not_grow_memory() {
    // Other tests share this process and its memory, so the work is done in a fresh one.
    const ALONE: &str = "HOUSERULES_TEST_ALONE";
    if env::var_os(ALONE).is_none() {
        let name = "compiling_often::a_thousand_compilations_do_not_grow_memory";
        let mut again = Command::new(env::current_exe().unwrap());
        let done = again
            .args(["--ignored", "--exact", "--nocapture", name])
            .env(ALONE, "1")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&done.stdout) + String::from_utf8_lossy(&done.stderr);
        println!("{said}");
        assert!(done.status.success() && said.contains("KiB after"), "{said}");
        return;
    }
    assert_no_growth(std::process::id(), |round| {
        // Each text differs, so that a cache keyed by it would show too.
        let text =
            format!("game G{round} extends \"connect-four\"\nvar spare{round}: 0..{round}\n");
        let game = Rules::from_text("edited", text).compile().unwrap();
        let mut position = game.start().unwrap();
        position.play("drop(4) drop(4)").unwrap();
        assert_eq!(position.moves().unwrap().len(), 7);
    });
}
