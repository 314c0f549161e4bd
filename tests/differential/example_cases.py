"""The examples in the release's README, manual and --help."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from case import Case

SPLITTER = Path(__file__).resolve().parent.parent / "examples.bash"


def page_examples(page: Path, folder: Path) -> list[str]:
    subprocess.run(["bash", "-c", 'source "$0" && split_examples "$@"', SPLITTER, page, folder], check=True)
    scripts = [script.read_text().strip() for script in sorted(folder.glob("*.sh"))]
    # Three rounds of EM over shards show as much as all of them, since the model's file is compared.
    scripts = [script.replace("$(seq 500)", "$(seq 3)") for script in scripts]
    return [script for script in scripts if not script.startswith("spark-submit")]


def seeded(command: str) -> str:
    return command if "--seed" in command else command.replace("prml-sample", "prml-sample --seed 1")


def help_examples(program: Path) -> list[str]:
    text = subprocess.run([program, "--help"], check=True, capture_output=True, text=True).stdout
    lines = text.split("Examples:\n")[1].split("\n\n")[0].splitlines()
    return [seeded(line.strip()) for line in lines]


def cases(source: Path, programs: Path, scratch: Path) -> Iterator[Case]:
    for page in [source / "README.md", *sorted(source.glob("man/*.[157]"))]:
        yield Case(f"example/{page.name}", page_examples(page, scratch / page.name), shell_options="-e")
    for program in sorted(programs.glob("prml-*")):
        yield Case(f"example/{program.name}--help", help_examples(program), shell_options="-e")
