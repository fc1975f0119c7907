"""Running `brainbench` as a user does, for benchmarks of whole commands."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import yaml


def run_command(folder: Path, config: dict[str, Any], out: str, jobs: int = 2) -> list[str]:
    """Write `config` into `folder`, and give the command that runs it into `folder / out`."""
    path = folder / f"{out}.yaml"
    path.write_text(yaml.safe_dump(config))
    arguments = ["run", path, "--out", folder / out, "--jobs", jobs]
    return [sys.executable, "-m", "brainbench", *map(str, arguments)]


def wall_seconds(*commands: list[str], **options: Any) -> float:
    """The time until the last of `commands`, started together, has ended."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    for process in [subprocess.Popen(command, **quiet, **options) for command in commands]:
        _, errors = process.communicate()
        if process.returncode:
            raise SystemExit(f"{process.args} failed:\n{errors}")
    return time.perf_counter() - started
