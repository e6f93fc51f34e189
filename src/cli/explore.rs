//! What `check` and `diff` share: how hard to look, and how to say where they looked.

use serde_json::{Value, json};

use super::options::ChangeOptions;
use super::output::shell_word;
use crate::workbench::Extent;
use crate::workbench::words::plural;

#[derive(clap::Args, Clone, Copy, Debug)]
#[command(about = None, long_about = None)]
pub struct EffortOption {
    /// Look at this many times as many positions and games as usual
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = parse_effort)]
    pub effort: f64,
}

fn parse_effort(text: &str) -> Result<f64, String> {
    let factor = text.trim().parse().ok().filter(|factor| (0.001..=1000.0).contains(factor));
    factor.ok_or_else(|| "write a number from 0.001 to 1000".to_owned())
}

/// The options that make these changes, with `prefix` before each long name.
pub fn change_words(changes: &ChangeOptions, prefix: &str) -> Vec<String> {
    let with = changes.with.iter().map(|name| format!("--{prefix}with {}", shell_word(name)));
    let flag = if prefix.is_empty() { "-p".to_owned() } else { format!("--{prefix}param") };
    let parameter = |(name, value): &(String, String)| {
        format!("{flag} {}", shell_word(&format!("{name}={value}")))
    };
    with.chain(changes.parameters.iter().map(parameter)).collect()
}

/// A game and its changes, as they are typed.
pub fn game_words(game: &str, changes: &ChangeOptions) -> String {
    [vec![shell_word(game)], change_words(changes, "")].concat().join(" ")
}

/// A command line that runs `command` on `games` after `steps`.
pub fn replay(command: &str, games: &str, steps: &[String]) -> String {
    let after = if steps.is_empty() {
        String::new()
    } else {
        format!(" --after {}", shell_word(&steps.join(" ")))
    };
    format!("houserules {command} {games}{after}")
}

/// Where a search looked, to follow "in".
pub fn extent_text(extent: Extent) -> String {
    let positions = plural(extent.positions, "position");
    match extent.clear_below.saturating_sub(1) {
        _ if extent.complete => format!("all {positions}"),
        0 => format!("{positions} near the start and {}", plural(extent.games, "random game")),
        steps => format!(
            "{positions}, which take in every game of up to {}, and {}",
            plural(steps, "step"),
            plural(extent.games, "random game")
        ),
    }
}

pub fn extent_json(extent: Extent) -> Value {
    json!({
        "complete": extent.complete,
        "positions": extent.positions,
        "random_games": extent.games,
        "all_games_up_to": extent.clear_below.saturating_sub(1),
    })
}
