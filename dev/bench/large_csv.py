"""Times a GROUP BY on a 100 MB CSV file, twice, and checks the sums, the peak memory and that it is loaded once.

Usage: python3 dev/bench/large_csv.py target/release/guildhall
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

MB = 1_000_000
QUERY = "SELECT region, sum(amount) FROM sales GROUP BY region"


def write_sales(path: Path) -> Counter[str]:
    """Returns the cents of each region."""
    dice, cents, size, row = random.Random(7), Counter[str](), 0, 0
    with path.open("w") as file:
        file.write("id,day,region,customer,quantity,amount\n")
        while size < 100 * MB:
            row += 1
            day = f"2024-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
            region, amount = f"Region {dice.randrange(20)}", dice.randrange(500_000)
            who = f"Customer {dice.randrange(100_000)}"
            size += file.write(
                f"{row},{day},{region},{who},{dice.randint(1, 50)},{amount / 100:.2f}\n"
            )
            cents[region] += amount
    print(f"{size / MB:.0f} MB, {row} rows")
    return cents


def measure(
    label: str, binary: Path, folder: Path, cents: Counter[str]
) -> list[tuple[Path, int]]:
    command = [str(binary), "tools", "call", "sql_query", json.dumps({"sql": QUERY})]
    start = time.monotonic()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        lines = process.stdout.read().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds, busy = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(
        f"{label}: {seconds:.1f} s, {busy:.1f} s of CPU, {peak / MB:.0f} MB of memory at the peak"
    )
    assert status == 0, "the query failed"
    rows = (line.strip("| ").split(" | ") for line in lines[2:])
    assert {region: Decimal(total) * 100 for region, total in rows} == cents, (
        "the sums are wrong"
    )
    assert peak < 200 * MB, "it took too much memory"
    return [
        (table, table.stat().st_mtime_ns)
        for table in folder.glob("data/tables/*.sqlite")
    ]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        binary, folder = Path(sys.argv[1]).resolve(), Path(name)
        (folder / "guildhall.toml").write_text('data_dir = "data"\n')
        (folder / "data").mkdir()
        cents = write_sales(folder / "sales.csv")
        first, second = (
            measure(label, binary, folder, cents)
            for label in ("First query", "Second query")
        )
        assert len(first) == 1 and first == second, "it was loaded again"
        print(f"Loaded once, into {first[0][0].stat().st_size / MB:.0f} MB on disk")


main()
