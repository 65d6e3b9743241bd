"""The demo's folder, in which it replaces only files that it wrote itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from gate.atomic import atomic_write
from gate.demo.generator import examples
from gate.errors import InputError
from gate.model.digest import digest_bytes
from gate.starters import STARTER_TYPES, starter_policy

LABELLED_PER_TYPE = 450
NEW_PER_TYPE = 200


class DemoFolder:
    def __init__(self, path: Path) -> None:
        # Its files become arguments, where a leading "-" or "~" would mean something else.
        self.path = path.absolute() if str(path).startswith(("-", "~")) else path
        self.policy = self.path / "policy.toml"
        self.extractions = self.path / "extractions.jsonl"
        self.labels = self.path / "labels.jsonl"
        self.new_extractions = self.path / "new-extractions.jsonl"
        self.new_labels = self.path / "new-labels.jsonl"
        self.calibration = self.path / "calibration.json"
        self.decisions = self.path / "decisions.jsonl"
        self.database = self.path / "demo.db"
        self._manifest = self.path / ".gate-demo.json"
        self._files = [
            *(self.policy, self.extractions, self.labels, self.new_extractions, self.new_labels),
            *(self.calibration, self.decisions),
        ]

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Clear away an earlier run, and note afterwards what this one wrote."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder for the demo: `gate demo DIR`.")
        self._refuse_other_files()
        journals = [self.path / f"{self.database.name}-{suffix}" for suffix in ("wal", "shm")]
        for file in (*self._files, self.database, *journals):
            file.unlink(missing_ok=True)
        # No digest means "the demo's, whatever it holds": so a run that is killed can be run again.
        self._write_manifest(dict.fromkeys(file.name for file in (*self._files, self.database)))
        try:
            yield
        finally:
            digests = {file.name: digest_bytes(file.read_bytes()) for file in self._files if file.is_file()}
            self._write_manifest({**digests, self.database.name: None})

    def write_inputs(self) -> None:
        with atomic_write(self.policy) as file:
            file.write(starter_policy(STARTER_TYPES).encode())
        for seed, count, extractions, labels in (
            (0, LABELLED_PER_TYPE, self.extractions, self.labels),
            (1, NEW_PER_TYPE, self.new_extractions, self.new_labels),
        ):
            made = [example for name in STARTER_TYPES for example in examples(name, count, seed=seed)]
            _write_lines(extractions, (example.extraction for example in made))
            _write_lines(labels, (example.label for example in made))

    def _refuse_other_files(self) -> None:
        ours = self._read_manifest()
        for file in (*self._files, self.database):
            if not (file.exists() or file.is_symlink()):
                continue
            if file.name not in ours or file.is_symlink() or not file.is_file():
                fault = "was not written by the demo"
            elif ours[file.name] not in (None, digest_bytes(file.read_bytes())):
                fault = "has changed since the demo wrote it"
            else:
                continue
            raise InputError(
                f"{file} {fault}, so it stays. Move it, or name another folder: `gate demo DIR`."
            )

    def _read_manifest(self) -> dict[str, str | None]:
        try:
            return dict(orjson.loads(self._manifest.read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            return {}

    def _write_manifest(self, digests: dict[str, str | None]) -> None:
        _write_lines(self._manifest, [digests])


def _write_lines(path: Path, records: Iterable[object]) -> None:
    with atomic_write(path) as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
