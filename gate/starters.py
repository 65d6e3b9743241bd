"""The commented starter policies."""

from collections.abc import Iterable
from pathlib import Path

from gate.errors import InputError
from gate.values.record import suggestion

STARTER_TYPES = ("invoice", "receipt", "contract")


def starter_policy(types: Iterable[str]) -> str:
    """The text of one policy with each of these document types."""
    first, *others = (_text(name) for name in dict.fromkeys(types))
    if not others:
        return first
    # The starters differ above their first table only in name.
    before, _, named = first.partition('\nname = "')
    heading = before + '\nname = "documents"' + named.partition('"')[2]
    return heading + "".join(text[text.index("\n[types.") :] for text in others)


def _text(name: str) -> str:
    if name not in STARTER_TYPES:
        raise InputError(f"There is no starter policy for '{name}'. {suggestion(name, STARTER_TYPES)}")
    package = Path(__file__).parent
    # A wheel carries them inside the package; a checkout has them beside it.
    folder = package / "policies" if (package / "policies").is_dir() else package.parent / "policies"
    return (folder / f"{name}.toml").read_text(encoding="utf-8")
