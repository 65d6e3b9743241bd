import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.store.servers import url as url


@pytest.fixture
def launch(tmp_path):
    """Start a program in a process group of its own, with its output in `log`. None outlives the test."""
    started = []

    def start(command, settings=(), **options):
        with (tmp_path / "log").open("ab") as log:
            environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | dict(settings)
            options = {"stdout": log, "stderr": log, "cwd": tmp_path, "env": environment} | options
            started.append(subprocess.Popen(list(map(str, command)), start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
