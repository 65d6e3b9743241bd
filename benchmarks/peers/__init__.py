"""Other projects, run in an environment of their own so that none becomes a dependency."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_PYTHON = _HERE.parents[1] / ".venv-peers" / "bin" / "python"


def ask_peer(script: str, request: Any) -> Any:
    """Run one of this folder's scripts, with JSON in and out."""
    if not _PYTHON.exists():
        sys.exit("The peers are not installed. Run `make .venv-peers/installed` first.")
    command = [_PYTHON, _HERE / f"{script}.py"]
    return json.loads(
        subprocess.run(command, input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=True).stdout
    )
