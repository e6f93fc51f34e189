#!/usr/bin/env python3
"""How the time and memory of compiling grow with the size of a rule file.

Usage: python3 benches/compile_time.py [BINARY]

Each game is chess several times over, with every variable, definition, action and phase copied
under a new name. The figures are for the whole process of `moves`, at its best of several runs.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPIED = r"(?:private )?(?:param|var|def|action|phase) (\w+)"
RUNS = 5
BACKENDS = ("interpreter", "native")


def chess_times(copies: int) -> str:
    """Chess, then copies of it that a move leads into, so that all of it is in play."""
    text = re.sub(r"//.*", "", (ROOT / "rules/chess.rules").read_text().split("\ntest ")[0])
    declarations = re.split(r"\n(?=[a-z])", text)
    found = [(match[1], part) for part in declarations if (match := re.match(COPIED, part))]
    names = "|".join(name for name, _ in found)
    original = "\n".join(part for _, part in found)
    for copy in range(1, copies):
        text += "\n" + re.sub(rf"(?<!\.)\b({names})\b", rf"\1_{copy}", original)
        text += f"\nextend phase play {{ move enter_{copy} {{ next play_{copy} }} }}\n"
    return text


def measure(binary: str, game: Path, backend: str) -> tuple[float, float]:
    """Milliseconds of processor time and megabytes of memory, for one run."""
    command = [binary, "moves", str(game), "--backend", backend]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{game.name} did not compile")
    return 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "target/release/houserules")
    print("| times chess | kB | interpreter | native |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 3, 10):
            game = Path(folder) / f"chess-{copies}.rules"
            size = game.write_text(chess_times(copies))
            best = (
                min(measure(binary, game, backend) for _ in range(RUNS)) for backend in BACKENDS
            )
            cells = " | ".join(f"{time:.0f} ms, {memory:.0f} MB" for time, memory in best)
            print(f"| {copies} | {size / 1000:.0f} | {cells} |")


if __name__ == "__main__":
    main()
