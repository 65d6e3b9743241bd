from dataclasses import dataclass

import pytest

from gate.cli.app import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def gate(capsys, tmp_path, monkeypatch):
    """Run the `gate` command in an empty folder: `gate("explain", "inv-1").out`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GATE_DB", raising=False)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return Outcome(stop.value.code or 0, printed.out, printed.err)

    return run
