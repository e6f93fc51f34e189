//! Plugs in a player of one's own, and measures it against a random one.

use houserules::{Decision, Error, Player, Rules, Seat, Simulation};

/// Plays Pig by holding once the turn is worth twenty points.
struct HoldAtTwenty;

impl Player for HoldAtTwenty {
    fn choose(&mut self, decision: &Decision) -> usize {
        let at_stake =
            decision.view().value("at_stake").and_then(|text| text.parse().ok()).unwrap_or(0);
        let wanted = if at_stake >= 20 { "hold" } else { "throw" };
        decision.moves().position(|text| text == wanted).unwrap_or(0)
    }
}

fn main() -> Result<(), Error> {
    let game = Rules::new("pig").compile()?;
    let seats = [Seat::own("hold at twenty", |_seed| HoldAtTwenty), Seat::random()];
    let tally = game.start()?.simulate(&Simulation::new(100).seats(seats).rotate())?;
    let wins = tally.entrants()[0].first;
    println!("It wins {:.0}% to {:.0}% of its games.", 100.0 * wins.low, 100.0 * wins.high);
    assert!(wins.low > 0.5);
    Ok(())
}
