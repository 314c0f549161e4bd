"""A folder in which commands run, with a link to each data file."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

CPU_SECONDS = 120
# The release, which has no prml-compare, printed every table whole.
SHOW_ALL = 'prml-show() { command prml-show --all "$@"; }; '


class Result(NamedTuple):
    command: str
    status: int
    output: str
    errors: str = ""


def text(content: bytes) -> str:
    return content.decode("latin-1")


class Folder:
    def __init__(self, path: Path, data: Path) -> None:
        self.path = path
        path.mkdir()
        for file in data.iterdir():
            (path / file.name).symlink_to(file)

    def written(self) -> list[Path]:
        entries = os.scandir(self.path)
        return sorted(Path(entry.path) for entry in entries if entry.is_file(follow_symlinks=False))

    def reset(self, files: dict[str, str]) -> None:
        for file in self.written():
            file.unlink()
        for name, content in files.items():
            self.write(name, content)

    def write(self, name: str, content: str) -> None:
        (self.path / name).write_bytes(content.encode("latin-1"))

    def run(self, programs: Path, command: str, shell_options: str) -> Result:
        environment = {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "HOME": str(self.path.parent),
            "LC_ALL": "C",
        }
        start = SHOW_ALL if (programs / "prml-compare").exists() else ""
        arguments = ["bash", *shell_options.split(), "-c", f"ulimit -t {CPU_SECONDS}; {start}{command}"]
        done = subprocess.run(
            arguments, cwd=self.path, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        return Result(command, done.returncode, text(done.stdout), text(done.stderr))
