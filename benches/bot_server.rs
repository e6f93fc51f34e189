//! Serves one game to `openspiel_match.py`, which would otherwise pay for a start-up at each move.
//!
//! It answers each line with one: `new`, `play MOVE`, `moves` (joined by `;`), `hint OPTIONS SEED`.

use std::error::Error;

use houserules::Rules;

fn main() -> Result<(), Box<dyn Error>> {
    let game = Rules::new(std::env::args().nth(1).ok_or("name a game")?).compile()?;
    let mut position = game.start()?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let answer = match line.split_once(' ').unwrap_or((&line, "")) {
            ("new", _) => {
                position = game.start()?;
                String::new()
            }
            ("play", step) => position.play(step).map(|()| String::new())?,
            ("moves", _) => position.moves()?.join(";"),
            ("hint", rest) => {
                let (options, seed) = rest.split_once(' ').ok_or("give options and a seed")?;
                position.hint(options, seed.parse()?)?
            }
            _ => return Err(format!("cannot answer `{line}`").into()),
        };
        println!("{answer}");
    }
    Ok(())
}
