"""Asks a real model five questions about a small spreadsheet, and counts the right answers.

Usage: python3 dev/bench/questions.py GUILDHALL CONFIG

`demo/run --serve` prints a CONFIG for the local model. Fit no prompt to these questions.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHEET = """\
item,supplier,in_stock,minimum,unit_price
Kettle,Norden,34,20,27.50
Toaster,Vega,8,15,41.00
Blender,Norden,57,25,63.25
Grinder,Sato,12,30,18.75
Scales,Vega,96,40,12.50
Whisk,Sato,143,50,4.00
"""
ITEMS = {line.split(",")[0] for line in SHEET.splitlines()[1:]}
MAX_SECONDS = 600


@dataclass(frozen=True)
class Question:
    goal: str
    numbers: set[float]
    items: set[str] | None = None

    def is_answered_by(self, text: str) -> bool:
        """Whether the text has each number and, if items are asked for, just those."""
        written = re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))
        named = {item for item in ITEMS if item.lower() in text.lower()}
        return self.numbers <= set(map(float, written)) and self.items in (None, named)


QUESTIONS = [
    Question("How many units are in stock in all, by stock.csv?", {350}),
    Question("Which item is the dearest, and what does it cost?", {63.25}, {"Blender"}),
    Question("How many units from Vega do we have in stock?", {104}),
    Question(
        "Which items in stock.csv are below their minimum, and by how many units?",
        {7, 18},
        {"Toaster", "Grinder"},
    ),
    Question("What is our whole stock worth at its unit prices?", {6865.25}),
]


def ask(binary: Path, config: Path, goal: str) -> tuple[str, list[str]]:
    """Returns the deliverable, which is empty if none came, and its flagged figures."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder, "workspace")
        workspace.mkdir()
        (workspace / "stock.csv").write_text(SHEET)
        options = [f"--config={config}", f"--workspace={workspace}", "--data-dir=data"]
        try:
            run = subprocess.run(
                [str(binary), *options, "--json", "run", goal],
                cwd=folder,
                stdout=subprocess.PIPE,
                timeout=MAX_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return "", []
    task = json.loads(run.stdout) if run.returncode == 0 else {}
    return task.get("output") or "", task.get("unverified") or []


def main(binary: Path, config: Path) -> None:
    right = 0
    for question in QUESTIONS:
        start = time.monotonic()
        answer, flagged = ask(binary, config, question.goal)
        is_right = question.is_answered_by(answer)
        right += is_right
        verdict = "right" if is_right else "wrong"
        seconds = time.monotonic() - start
        print(f"## {question.goal}\n{answer}")
        print(f"[{verdict}, {seconds:.0f} s, flagged: {flagged}]\n", flush=True)
    print(f"{right} of {len(QUESTIONS)} right")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
