//! The kinds of player that can be put in a seat.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{Decision, Player};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::game::{Game, Rng};

/// Who plays a seat. It parses from the text that `--seat` takes: `random`, `mcts:sims=2000`.
#[derive(Clone)]
pub struct Seat(Kind);

#[derive(Clone)]
enum Kind {
    Random,
    Own(String, Arc<dyn Fn(u64) -> Box<dyn Player> + Send + Sync>),
}

impl Seat {
    /// Chooses uniformly among the legal moves.
    pub fn random() -> Self {
        Self(Kind::Random)
    }

    /// A player of your own. `make` is called for each game, with a seed for any random choices.
    pub fn own<P: Player + 'static>(
        name: impl Into<String>,
        make: impl Fn(u64) -> P + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Own(name.into(), Arc::new(move |seed| Box::new(make(seed)))))
    }

    pub(crate) fn is_random(&self) -> bool {
        matches!(self.0, Kind::Random)
    }

    /// A player who has seen nothing yet.
    pub(super) fn player<'a>(
        &self,
        _game: &'a Game,
        _seat: usize,
        seed: u64,
    ) -> Box<dyn Player + 'a> {
        match &self.0 {
            Kind::Random => Box::new(Random(Rng::new(seed, 0))),
            Kind::Own(_, make) => make(seed),
        }
    }
}

impl FromStr for Seat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, options) = text.split_once(':').unwrap_or((text, ""));
        match kind.trim() {
            "random" if options.is_empty() => Ok(Self::random()),
            "random" => Err(Diagnostic::error("`random` takes no options").into()),
            "human" => {
                let error = Diagnostic::error("a `human` cannot sit through a simulation");
                Err(error.help("use `houserules play`").into())
            }
            other => Err(Diagnostic::error(format!("no kind of seat is called `{other}`"))
                .help("a seat is `random`, `human` or `mcts`, as in `mcts:sims=2000`")
                .suggest(other, ["random", "human", "mcts"])
                .into()),
        }
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Random => f.write_str("random"),
            Kind::Own(name, _) => f.write_str(name),
        }
    }
}

impl fmt::Debug for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One of `given` for each of the game's seats; a lone one fills them all.
pub fn fill_seats<T: Clone>(game: &Game, given: &[T]) -> Result<Vec<T>> {
    let players = game.players();
    match given {
        [only] => Ok(vec![only.clone(); players]),
        _ if given.len() == players => Ok(given.to_vec()),
        _ => {
            let names: Vec<&str> = (0..players).map(|seat| game.player_name(seat)).collect();
            let (name, count) = (&game.graph().name, given.len());
            let seats = if players == 1 { "seat" } else { "seats" };
            let message = format!("{name} has {players} {seats}, but {count} were given");
            let help = format!("give one for all, or one each in this order: {}", names.join(", "));
            Err(Diagnostic::error(message).help(help).into())
        }
    }
}

struct Random(Rng);

impl Player for Random {
    fn choose(&mut self, decision: &Decision) -> Result<usize> {
        Ok(self.0.below(decision.legal.len()))
    }
}
