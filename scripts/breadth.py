"""The breadth suite of `scripts/bench`: short rows for every family of built-ins and host calls, beside Node.

The rows are in `tests/breadth`. Each runs in a process of its own, once at its usual size and once at ten times that,
and times itself, so start-up does not count but warming up does. Its result and its output must be Node's. Growth
is the time at ten times the size over the usual time; where that is steep, it is taken from the next tenfold step.
"""

import json
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parent.parent
HARNESS = ROOT / "tests/breadth/harness.js"
FACTORS = (1, 10)
# Ten times the data may take this many times as long: caches and sorting explain that much, a square does not.
STEEP = 30

# Milliseconds, and a hash of the result and the output.
Sample = tuple[float, str]


@dataclass(frozen=True)
class Row:
    family: Path
    name: str

    def __str__(self) -> str:
        return f"{self.family.stem}: {self.name}"

    def sample(self, executable: str, factor: int, timeout: float) -> Sample:
        with tempfile.NamedTemporaryFile("w", suffix=".cjs") as program, tempfile.TemporaryFile() as output:
            program.write(f"{HARNESS.read_text()}{self.family.read_text()}measure({json.dumps(self.name)}, {factor});")
            program.flush()
            command = [executable, program.name]
            done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, timeout=timeout, check=True)
            output.seek(0)
            time, digest = done.stderr.split()[-2:]
            return float(time), f"{int(digest)} {zlib.crc32(output.read())}"


def rows(only: re.Pattern[str]) -> Iterator[Row]:
    for family in sorted(set(HARNESS.parent.glob("*.js")) - {HARNESS}):
        names = re.findall(r'^(?:each|job|whole)\(\s*"(.*?)"', family.read_text(), re.MULTILINE)
        yield from (row for name in names if only.search(str(row := Row(family, name))))


@dataclass
class Breadth:
    grivet: str
    node: str
    runs: int
    timeout: float
    # Node's figures, by row and size.
    known: dict[str, Sample]

    def measure(self, row: Row, factor: int) -> tuple[float, float]:
        """Grivet's time and Node's."""
        key, ours, theirs = f"{row} x{factor}", [], []
        for _ in range(self.runs):
            ours.append(row.sample(self.grivet, factor, self.timeout))
            theirs.append(self.known.get(key) or row.sample(self.node, factor, self.timeout))
        if len({digest for _, digest in ours + theirs}) > 1:
            raise ValueError("the result is not Node's")
        self.known[key] = (median(time for time, _ in theirs), theirs[0][1])
        return median(time for time, _ in ours), self.known[key][0]

    def growth(self, row: Row, usual: float, tenfold: float) -> float:
        """A step up from the usual size may just have left the caches, so a steep one has to be repeated."""
        if tenfold <= STEEP * usual:
            return tenfold / usual
        return row.sample(self.grivet, 100, self.timeout)[0] / tenfold

    def report(self, chosen: list[Row]) -> bool:
        """Prints the table, and tells whether every row ran."""
        print(f"## Breadth\n\nMilliseconds, median of {self.runs}.\n")
        print("| Row | grivet | node | Speed | Tenfold: grivet | node | Speed | Growth |\n| ---" + " | ---:" * 7 + " |")
        speeds, steep = [], []
        for row in chosen:
            try:
                usual, tenfold = (self.measure(row, factor) for factor in FACTORS)
                growth = self.growth(row, usual[0], tenfold[0])
            except (subprocess.SubprocessError, ValueError) as error:
                print(f"{row}: {error} {(getattr(error, 'stderr', None) or b'').decode()[:300]}", file=sys.stderr)
                continue
            cells = [f"{ours:.2f} | {theirs:.2f} | {theirs / ours:.2f}x" for ours, theirs in (usual, tenfold)]
            print(f"| {row} | {' | '.join(cells)} | {growth:.0f} |", flush=True)
            speeds.append((str(row), usual[1] / usual[0], tenfold[1] / tenfold[0]))
            steep += [str(row)] * (growth > STEEP)
        print()
        for size, column in (("At the usual size", 1), ("At ten times that", 2)) if speeds else ():
            ranked = sorted((float(speed[column]), str(speed[0])) for speed in speeds)
            mean, slow = geometric_mean(speed for speed, _ in ranked), sum(speed < 1 / 3 for speed, _ in ranked)
            print(
                f"- {size}: **{mean:.2f}x** Node over {len(ranked)} rows, {slow} of them below a third; "
                f"worst, {ranked[0][1]}: {ranked[0][0]:.2f}x."
            )
        print(f"- Rows that grow more than {STEEP} times: {'; '.join(steep) or 'none'}.\n")
        return len(speeds) == len(chosen)


def run(grivet: str, node: str, only: re.Pattern[str], runs: int, timeout: float, cache: Path | None) -> bool:
    """Runs the rows that match, and tells whether all went well. `cache` keeps Node's figures between runs."""
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    chosen = list(rows(only))
    is_complete = not chosen or Breadth(grivet, node, runs, timeout, known).report(chosen)
    if cache:
        cache.write_text(json.dumps(known))
    if only.search("library"):
        sys.stdout.flush()
        is_complete &= subprocess.call(["cargo", "run", "-q", "--release", "--example", "library-costs"], cwd=ROOT) == 0
    return is_complete
