#!/usr/bin/env python3
"""The bot against OpenSpiel's C++ MCTS, on one thread each. It needs Linux and `open_spiel`.

    cargo build --release --example bot-server
    benches/openspiel_match.py match --games 200 --ms 10
    benches/openspiel_match.py speed

`match` gives both the same CPU time a move, alternates colours, and checks OpenSpiel's legal moves
against ours at every turn. `speed` times 10,000 simulations from the start.
"""

import argparse
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyspiel  # type: ignore[import-not-found, unused-ignore]

SERVER = Path(__file__).parent.parent / "target/release/examples/bot-server"


def upside_down(cell: str) -> str:
    """OpenSpiel's first player starts at the top of the board, and ours at the bottom."""
    return f"{cell[0]}{9 - int(cell[1])}"


# For each of our games: OpenSpiel's name for it, and our text for one of its moves.
GAMES: dict[str, tuple[str, Callable[[str], str]]] = {
    "connect-four": ("connect_four", lambda text: f"drop({int(text[1:]) + 1})"),
    "breakthrough": (
        "breakthrough",
        lambda text: f"advance({upside_down(text[:2])}, {upside_down(text[2:4])})",
    ),
    "reversi": ("othello", lambda text: text if text == "pass" else f"place({text})"),
}


class Ours:
    def __init__(self, server: Path, game: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([server, game], stdin=pipe, stdout=pipe, text=True)
        self.ask("new")

    def ask(self, line: str) -> str:
        print(line, file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline() if self.process.stdout else ""
        if not answer:
            sys.exit(f"the server stopped at `{line}`")
        return answer.strip()

    def cpu_seconds(self) -> float:
        # This is how Linux numbers another process's CPU clock (clock_getcpuclockid).
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def think(self, simulations: int, seed: int) -> tuple[str, float]:
        before = self.cpu_seconds()
        move = self.ask(f"hint sims={simulations} {seed}")
        return move, self.cpu_seconds() - before


def theirs(state: Any, simulations: int, seed: int) -> tuple[int, float]:
    """OpenSpiel's bot as its own example sets it: c = 2, one rollout a leaf, and the solver on."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(state.get_game(), evaluator, 2.0, simulations, 1000, True, seed, False)
    before = time.process_time()
    action: int = bot.step(state)
    return action, time.process_time() - before


@dataclass
class Clock:
    """Turns CPU time into simulations, at the pace of the last move. Wall time would count load."""

    allowed: float
    simulations: int
    spent: float = 0.0
    moves: int = 0

    def charge(self, seconds: float) -> None:
        self.spent += seconds
        self.moves += 1
        # A search that ends in a proof says nothing of the pace, so growth is capped.
        pace = min(1.5, self.allowed / max(seconds, 1e-9))
        self.simulations = min(10**8, max(2, round(self.simulations * pace)))


def start_seconds(ours: Ours, game: Any, simulations: int, runs: int) -> tuple[float, float]:
    """Our median time and theirs for a search from the start."""
    ours.ask("new")
    times = [
        (ours.think(simulations, seed)[1], theirs(game.new_initial_state(), simulations, seed)[1])
        for seed in range(runs)
    ]
    return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)


def play(ours: Ours, name: str, game: Any, number: int, clocks: list[Clock]) -> float:
    """Our score, from 0 to 1."""
    state, seat = game.new_initial_state(), number % 2
    ours.ask("new")
    while True:
        actions = {GAMES[name][1](state.action_to_string(a)): a for a in state.legal_actions()}
        listed = set(ours.ask("moves").split(";")) - {""}
        if listed != set(actions):
            sys.exit(f"the legal moves differ by {listed ^ set(actions)} in\n{state}")
        if state.is_terminal():
            return float(state.returns()[seat] + 1) / 2
        seed, is_ours = 1000 * number + state.move_number(), state.current_player() == seat
        clock = clocks[0 if is_ours else 1]
        if len(actions) == 1:
            [move] = actions
        elif is_ours:
            move, seconds = ours.think(clock.simulations, seed)
            clock.charge(seconds)
        else:
            action, seconds = theirs(state, clock.simulations, seed)
            move = GAMES[name][1](state.action_to_string(action))
            clock.charge(seconds)
        state.apply_action(actions[move])
        ours.ask(f"play {move}")


def match(ours: Ours, name: str, game: Any, games: int, allowed: float) -> str:
    openings = [round(1000 * allowed / seconds) for seconds in start_seconds(ours, game, 1000, 3)]
    clocks = [Clock(allowed, 0), Clock(allowed, 0)]
    scores = []
    for number in range(games):
        for clock, simulations in zip(clocks, openings, strict=True):
            clock.simulations = max(2, simulations)
        scores.append(play(ours, name, game, number, clocks))
    low, high = wilson(statistics.fmean(scores), games)
    record = "-".join(str(scores.count(score)) for score in (1, 0.5, 0))
    our_ms, their_ms = (1000 * clock.spent / clock.moves for clock in clocks)
    return (
        f"{statistics.fmean(scores):.1%} ({low:.1%} to {high:.1%}), won-drawn-lost {record}, "
        f"CPU a move {our_ms:.1f} ms against {their_ms:.1f} ms"
    )


def wilson(share: float, games: int) -> tuple[float, float]:
    """The 95% interval. Draws only narrow the true one."""
    pull = 1.96**2 / games
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("mode", choices=["match", "speed"])
    parser.add_argument("--only", choices=list(GAMES))
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--ms", type=float, default=10, help="CPU time a move")
    parser.add_argument("--server", type=Path, default=SERVER)
    args = parser.parse_args()
    for name in [args.only] if args.only else GAMES:
        ours, game = Ours(args.server.resolve(), name), pyspiel.load_game(GAMES[name][0])
        if args.mode == "match":
            result = match(ours, name, game, args.games, args.ms / 1000)
        else:
            us, them = start_seconds(ours, game, 10_000, 5)
            result = (
                f"{1000 * us:.1f} ms against {1000 * them:.0f} ms, {them / us:.1f} times as fast"
            )
        print(f"{name}: {result}", flush=True)
        ours.process.communicate()


if __name__ == "__main__":
    main()
