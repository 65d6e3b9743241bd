import os
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.store.servers import url as url


@pytest.fixture
def launch(tmp_path):
    """Start a program in a process group of its own, with its output in `log`. None outlives the test."""
    started = []

    def start(command, **options):
        with (tmp_path / "log").open("ab") as log:
            options = {"stdout": log, "stderr": log, "cwd": tmp_path} | options
            started.append(subprocess.Popen(list(map(str, command)), start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
