#!/usr/bin/env python3
"""A judge for Jumex-train that shares no code with the engine.

    benches/jumex_judge.py --games 4000 -- houserules jumex --sims 2000

It starts the command once a game, plays the other seats at random, and prints the mean score with
its 95% interval. On an illegal reply, a crash or a time-out it shows the game's lines and exits 1.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

Tile = tuple[int, int]
Placement = tuple[int, Tile]


class Fault(Exception):
    """The bot broke the protocol or the rules."""


@dataclass
class Match:
    players: int
    highest: int
    hand: int
    seed: str
    seconds: float
    command: list[str]


class Table:
    def __init__(self, match: Match, rng: random.Random) -> None:
        top = match.highest
        self.pile = [(a, b) for a in range(top) for b in range(a, top + 1)]
        rng.shuffle(self.pile)
        self.hands = [[self.pile.pop() for _ in range(match.hand)] for _ in range(match.players)]
        self.needs = [top] * (match.players + 1)
        self.open = {match.players}
        self.double: int | None = None

    def placements(self, seat: int) -> list[Placement]:
        tracks = sorted(self.open | {seat}) if self.double is None else [self.double]
        return [(t, tile) for t in tracks for tile in self.hands[seat] if self.needs[t] in tile]

    def place(self, seat: int, track: int, tile: Tile) -> None:
        self.hands[seat].remove(tile)
        self.needs[track] = sum(tile) - self.needs[track]
        self.double = track if tile[0] == tile[1] else None
        if track == seat:
            self.open.discard(seat)

    def draw(self, seat: int) -> Tile | None:
        self.open.add(seat)
        if not self.pile:
            return None
        self.hands[seat].append(self.pile.pop())
        return self.hands[seat][-1]

    def score(self) -> float:
        sums = [sum(map(sum, hand)) for hand in self.hands]
        beaten = sum(other < sums[0] for other in sums) / len(sums)
        return 100 * (1 - math.pow(math.log(1000 * beaten + 1) / math.log(1001), 0.8))


class Bot:
    def __init__(self, match: Match) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(match.command, stdin=pipe, stdout=pipe, text=True)
        self.timer = threading.Timer(match.seconds, self.process.kill)
        self.timer.start()
        self.transcript: list[str] = []
        self.unsent = ""

    def send(self, *numbers: int) -> None:
        line = " ".join(map(str, numbers))
        self.transcript.append(f"< {line}")
        self.unsent += line + "\n"

    def flush(self) -> None:
        print(self.unsent, end="", file=self.process.stdin, flush=True)
        self.unsent = ""

    def read(self) -> list[str]:
        self.flush()
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise Fault("the bot ended or ran out of time")
        self.transcript.append(f"> {line.rstrip()}")
        return line.split()

    def stop(self) -> None:
        self.timer.cancel()
        self.process.kill()
        self.process.wait()


def number_and_tile(words: list[str]) -> Placement:
    try:
        number, x, y = map(int, words)
    except ValueError:
        raise Fault(f"expected three numbers, got {' '.join(words)!r}") from None
    return number, (min(x, y), max(x, y))


def bot_turn(table: Table, bot: Bot, rng: random.Random) -> bool:
    legal, hand = table.placements(0), table.hands[0]
    bot.send(len(legal))
    for track, tile in legal:
        bot.send(track, *tile)
    bot.send(len(hand))
    for tile in hand:
        bot.send(*tile)
    if not legal:
        if drawn := table.draw(0):
            bot.send(*drawn)
        if bot.read() != ["-1"]:
            raise Fault("expected -1, as no tile can be placed")
        return False
    placement = number_and_tile(bot.read())
    if placement not in legal:
        raise Fault("that placement is not legal")
    table.place(0, *placement)
    words = bot.read()
    if words[:1] == ["SWAP"]:
        seat, given = number_and_tile(words[1:])
        if not 0 < seat < len(table.hands) or given not in hand:
            raise Fault("that swap is not legal")
        other = table.hands[seat]
        at = rng.randrange(len(other))
        hand[hand.index(given)], other[at] = other[at], given
    elif words != ["NO-SWAP"]:
        raise Fault("expected SWAP or NO-SWAP")
    return True


def random_turn(table: Table, seat: int, bot: Bot, rng: random.Random) -> bool:
    legal = table.placements(seat)
    if legal:
        track, tile = rng.choice(legal)
        table.place(seat, track, tile)
        bot.send(track, *tile)
    else:
        table.draw(seat)
        bot.send(-1)
    return bool(legal)


def play(match: Match, game: int) -> float:
    rng = random.Random(f"{match.seed}/{game}")
    table, bot = Table(match, rng), Bot(match)
    try:
        bot.send(match.players, match.highest, match.hand)
        placed = True
        while placed and all(table.hands):
            placed = bot_turn(table, bot, rng)
            for seat in range(1, match.players):
                if all(table.hands):
                    placed |= random_turn(table, seat, bot, rng)
        bot.send(-2)
        bot.flush()
        if bot.process.wait() != 0:
            raise Fault(f"the bot exited with status {bot.process.returncode}")
    except (Fault, BrokenPipeError) as fault:
        raise Fault("\n".join([*bot.transcript, f"game {game}: {fault}"])) from None
    finally:
        bot.stop()
    return table.score()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--highest", type=int, default=9)
    parser.add_argument("--hand", type=int, default=6)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--jobs", type=int, default=1, help="games at a time")
    parser.add_argument("--seconds", type=float, default=300, help="the limit for one game")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    if args.players * args.hand >= (args.highest + 1) * (args.highest + 2) // 2:
        parser.error("the set has too few tiles for that deal")
    if args.games < 1:
        parser.error("play at least one game")
    match = Match(args.players, args.highest, args.hand, args.seed, args.seconds, args.command)
    with ThreadPoolExecutor(args.jobs) as pool:
        try:
            scores = list(pool.map(lambda game: play(match, game), range(args.games)))
        except (Fault, OSError) as fault:
            pool.shutdown(cancel_futures=True)
            sys.exit(str(fault))
    result = {
        "games": len(scores),
        "score": round(statistics.fmean(scores), 2),
        "ci95": round(1.96 * statistics.pstdev(scores) / math.sqrt(len(scores)), 2),
        "first": round(scores.count(100) / len(scores), 4),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
