#!/usr/bin/env python3
"""Random playouts a second: rule files against single-game baselines and against OpenSpiel.

    pip install open_spiel==2.0.2
    cargo build --release && python3 benches/playouts.py

Ours is the whole `simulate` process, compiling included. The rivals take turns for several
rounds, and each keeps its best, so that a busy moment hurts no one side.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Game:
    arguments: str
    playouts: int
    has_baseline: bool = False
    open_spiel: str | None = None


GAMES = [
    Game("connect-four", 8_000_000, True, "connect_four"),
    Game("breakthrough", 2_000_000, True, "breakthrough"),
    Game("reversi", 600_000, True, "othello"),
    Game("jumex-train", 1_500_000, True),
    Game("tic-tac-toe", 20_000_000, open_spiel="tic_tac_toe"),
    Game("hex", 500_000, open_spiel="hex"),
    Game("english-draughts", 400_000, open_spiel="checkers"),
    Game("chess", 30_000, open_spiel="chess"),
    Game(
        "connect-four -p width=9 -p height=7",
        4_000_000,
        open_spiel="connect_four(rows=7,columns=9)",
    ),
    Game(
        "breakthrough -p width=10 -p height=10",
        500_000,
        open_spiel="breakthrough(rows=10,columns=10)",
    ),
    Game("hex -p size=7", 2_000_000, open_spiel="hex(board_size=7)"),
]

# Playouts a second, and the mean number of moves in one.
Speed = tuple[float, float]


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def ours(binary: str, game: Game, playouts: int, threads: int) -> Speed:
    options = f"--seat random --games {playouts} --threads {threads} --json"
    seconds, output = timed([binary, "simulate", *game.arguments.split(), *options.split()])
    return playouts / seconds, json.loads(output)["mean_moves"]


def baseline(binary: Path, game: Game, playouts: int) -> Speed:
    words = timed([str(binary), game.arguments, str(playouts)])[1].split()
    return float(words[0]), float(words[-1])


def open_spiel(pyspiel: ModuleType, name: str) -> Speed:
    """One simulation of its MCTS runs any number of rollouts without leaving C++."""
    game = pyspiel.load_game(name)
    rollouts, seconds = 25, 0.0
    while seconds < 0.4:
        rollouts *= 2
        evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 1)
        bot = pyspiel.MCTSBot(game, evaluator, 1.0, 1, 100, False, 1, False)
        start = time.perf_counter()
        bot.mcts_search(game.new_initial_state())
        seconds = time.perf_counter() - start
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    states = [game.new_initial_state() for _ in range(300)]
    for state in states:
        pyspiel.evaluate_bots(state, bots, 1)
    return rollouts / seconds, sum(state.move_number() for state in states) / len(states)


def row(binary: str, game: Game, rivals: dict[str, Callable[[], Speed]], rounds: int) -> str:
    runs = [{name: run() for name, run in rivals.items()} for _ in range(rounds)]
    best = {name: max(run[name] for run in runs) for name in rivals}
    rate, moves = best["ours"]
    first_answer = min(
        timed([binary, "simulate", *game.arguments.split(), "--seat", "random", "--games", "1"])[0]
        for _ in range(5)
    )
    cells = [
        game.arguments,
        f"{rate:,.0f}",
        f"{moves:.1f}",
        f"{rate / best['baseline'][0]:.2f}" if "baseline" in best else "",
        f"{rate * moves / (best['spiel'][0] * best['spiel'][1]):.0f}" if "spiel" in best else "",
        f"{best['two'][0] / rate:.2f}",
        f"{1000 * first_answer:.0f} ms",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("games", nargs="*", help="only the rows that start with these")
    parser.add_argument("--binary", default=str(ROOT / "target/release/houserules"))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    try:
        pyspiel: ModuleType | None = importlib.import_module("pyspiel")
    except ImportError:
        pyspiel = None
        print("OpenSpiel is not installed, so its column is empty", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "playouts"
        source = ROOT / "benches/baselines/playouts.rs"
        subprocess.run(
            ["rustc", "--edition=2024", "-O", "-Ctarget-cpu=native", source, "-o", built],
            check=True,
        )
        print("| game | playouts/s | moves | × baseline | × OpenSpiel | 2 threads | first answer |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for game in GAMES:
            if args.games and not game.arguments.startswith(tuple(args.games)):
                continue
            rivals: dict[str, Callable[[], Speed]] = {
                "ours": partial(ours, args.binary, game, game.playouts, 1),
                "two": partial(ours, args.binary, game, 2 * game.playouts, 2),
            }
            if game.has_baseline:
                rivals["baseline"] = partial(baseline, built, game, game.playouts)
            if pyspiel and game.open_spiel:
                rivals["spiel"] = partial(open_spiel, pyspiel, game.open_spiel)
            print(row(args.binary, game, rivals, args.rounds), flush=True)


if __name__ == "__main__":
    main()
