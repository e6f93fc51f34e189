#!/usr/bin/env python3
"""Times `count` and `solve` on large questions, checks their answers, and prints peak memory.

Run `cargo build --release` first. With no names, every benchmark but `scored` runs.
"""

import argparse
import itertools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SKITTLES_5 = "count skittles -p width=5 -p height=5 -p red="
FOUR_BY_SIX = "connect-four -p width=6 -p height=4"
LARGE = [
    (SKITTLES_5 + "1,7,13,19,25", "415733778062942472"),
    (SKITTLES_5 + "1,13 --memory 6G", "601570772958569537152"),
    ("count peg-solitaire --positions --memory 4G", "187636299"),
    ("count peg-solitaire --positions --up-to-symmetry --memory 4G", "23475688"),
    ("count peg-solitaire --memory 4G", "577116156815309849672"),
    ("count peg-solitaire --where solved --memory 4G", "40861647040079968"),
    (f"count {FOUR_BY_SIX} --positions", "94910577"),
    (f"solve {FOUR_BY_SIX}", "-1"),
]


@dataclass
class Run:
    output: str
    notes: str
    seconds: float
    processor_seconds: float
    mebibytes: float

    def answer(self) -> str:
        return self.output.partition("\n")[0]

    def expanded(self) -> int:
        return int(self.notes.partition("positions expanded: ")[2].split()[0])


def measure(command: list[str], source: Path = Path(os.devnull)) -> Run:
    with (
        source.open() as given,
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as notes,
    ):
        started = time.perf_counter()
        child = subprocess.Popen(command, stdin=given, stdout=output, stderr=notes)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        notes.seek(0)
        if child.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{notes.read()}")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        processor = usage.ru_utime + usage.ru_stime
        return Run(output.read(), notes.read(), seconds, processor, peak)


def houserules(binary: str, line: str, threads: int) -> Run:
    return measure([binary, *shlex.split(line), "--stats", f"--threads={threads}"])


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, not {wanted}")


def each(options: argparse.Namespace) -> None:
    """All Skittles setups, whole process on one thread, against the single-game baseline."""
    setups = [
        " ".join(map(str, reds))
        for size in range(2, 8)
        for reds in itertools.combinations(range(1, 17), size)
    ]
    with tempfile.TemporaryDirectory() as folder:
        source, baseline = Path(folder, "setups"), str(Path(folder, "skittles"))
        source.write_text("\n".join([str(len(setups)), *setups, ""]))
        code = ROOT / "benches/baselines/skittles.rs"
        flags = ["--edition=2024", "-O", "-Ctarget-cpu=native"]
        subprocess.run(["rustc", *flags, code, "-o", baseline], check=True)
        ours = [options.binary, "count", "skittles", "--each=red", "--threads=1"]
        pairs = [(measure([baseline], source), measure(ours, source)) for _ in range(21)]
    expect("the counts", pairs[0][1].output, pairs[0][0].output)
    expect("their sum", sum(map(int, pairs[0][1].output.split())), 4597836113920)
    medians = []
    for name, runs in zip(["baseline", "houserules"], zip(*pairs)):
        wall = statistics.median(run.seconds for run in runs)
        processor = statistics.median(run.processor_seconds for run in runs)
        medians.append((wall, processor))
        print(
            f"{name}: {1000 * wall:.1f} ms, {1000 * processor:.1f} ms of processor, "
            f"{runs[0].mebibytes:.0f} MiB"
        )
    wall, processor = (own / base for base, own in zip(*medians))
    print(f"ratio: {wall:.2f}, and {processor:.2f} in processor time")


def large(options: argparse.Namespace) -> None:
    """The largest known answers, on one thread."""
    for line, answer in LARGE:
        run = houserules(options.binary, line, 1)
        expect(line, run.answer(), answer)
        print(
            f"{line}: {run.expanded():,} expanded, {run.seconds:.1f} s, "
            f"{run.processor_seconds:.1f} s of processor, {run.mebibytes:.0f} MiB"
        )


def threads(options: argparse.Namespace) -> None:
    """Two threads against one. It needs two idle cores."""
    for line, answer in [LARGE[0], LARGE[4]]:
        one, two = (houserules(options.binary, line, count) for count in (1, 2))
        expect(line, (one.answer(), two.answer()), (answer, answer))
        ratio = one.seconds / two.seconds
        print(f"{line}: {one.seconds:.2f} s, {two.seconds:.2f} s, ratio {ratio:.2f}")


def scale(options: argparse.Namespace) -> None:
    """The cost of a position as one count grows about tenfold, and tenfold again."""
    for depth in (9, 11, 13):
        line = f"count connect-four --positions --depth {depth}"
        run = houserules(options.binary, line, 1)
        cost = 1e9 * run.processor_seconds / run.expanded()
        print(f"{line}: {run.expanded():,} expanded, {cost:.0f} ns each, {run.mebibytes:.0f} MiB")


def scored(options: argparse.Namespace) -> None:
    """Solves 7x6 Connect Four positions: lines of columns, then a score for the mover."""
    for path in options.positions:
        runs = []
        for columns, score in map(str.split, path.read_text().splitlines()):
            moves = " ".join(f"drop({column})" for column in columns)
            line = f"solve connect-four --json --after '{moves}'"
            runs.append(houserules(options.binary, line, 1))
            payoff = json.loads(runs[-1].output)["players"][len(columns) % 2]["payoff"]
            expect(columns, payoff, (int(score) > 0) - (int(score) < 0))
        expanded = statistics.mean(run.expanded() for run in runs)
        processor = statistics.mean(run.processor_seconds for run in runs)
        print(
            f"{path.name}: all {len(runs)} right, {expanded:,.0f} expanded and "
            f"{1000 * processor:.0f} ms of processor on average, "
            f"at most {max(run.mebibytes for run in runs):.0f} MiB"
        )


def main() -> None:
    benchmarks: list[Callable[[argparse.Namespace], None]]
    benchmarks = [each, large, threads, scale, scored]
    names = [benchmark.__name__ for benchmark in benchmarks]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--binary", default=str(ROOT / "target/release/houserules"))
    parser.add_argument(
        "--positions", nargs="+", type=Path, default=[], help="the files for `scored`"
    )
    options = parser.parse_args()
    for name in options.names or names:
        if name not in names:
            parser.error(f"no benchmark is called {name}")
        benchmarks[names.index(name)](options)


if __name__ == "__main__":
    main()
