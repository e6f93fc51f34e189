"""Spreads `houserules report` over a Dask cluster, and merges the shards.

    python spread_report.py -o hands.html -- jumex-train --sweep hand_size=4..8

Every worker needs `houserules` on its PATH. The rule files below the current folder are sent along.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client


def play_shard(shard: str, report: list[str], rules: dict[Path, bytes]) -> bytes:
    with TemporaryDirectory() as folder:
        for name, text in rules.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text)
        command = ["houserules", "report", *report, "--shard", shard, "--threads", "1"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.decode())
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scheduler", help="its address; by default, two local workers")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("report", nargs="+", help="arguments for `houserules report`")
    args = parser.parse_args()

    rules = {path: path.read_bytes() for path in Path().rglob("*.rules")}
    shards = [f"{k}/{args.shards}" for k in range(1, args.shards + 1)]
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    options = {"address": args.scheduler} if args.scheduler else local
    with Client(**options) as client, TemporaryDirectory() as folder:  # type: ignore[no-untyped-call]
        parts = client.map(play_shard, shards, report=args.report, rules=rules)
        files = [Path(folder, f"{index}.json") for index in range(len(parts))]
        for file, part in zip(files, parts, strict=True):
            file.write_bytes(part.result())
        subprocess.run(["houserules", "merge", *files, "-o", args.output], check=True)


if __name__ == "__main__":
    main()
