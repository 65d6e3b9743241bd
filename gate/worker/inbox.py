"""A folder that other programs drop files into."""

import fcntl
import json
import logging
import os
import signal
import stat
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gate.errors import InputError
from gate.formats.records import JSON_SUFFIXES, SUFFIXES
from gate.service.events import event

DONE = "done"
FAILED = "failed"
_END_BYTES = 2**20
_PATIENCE_WITH_A_CUT_FILE = 10
"""A file that stops in mid-record must rest this many times as long as others."""

Signature = tuple[int, int, int]


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns


@dataclass
class Claim:
    """A file that this worker alone is reading. The lock ends with the process, however that ends."""

    path: Path
    size: int
    signature: Signature
    descriptor: int | None
    """None when the file cannot be opened."""

    def is_unchanged(self) -> bool:
        try:
            return _signature(self.path.stat()) == self.signature and not _has_a_writer(self.descriptor)
        except FileNotFoundError:
            return False

    def start(self, size: int) -> bytes:
        return b"" if self.descriptor is None else os.pread(self.descriptor, size, 0)

    def move_to(self, folder: str) -> Path:
        """An earlier file of the same name is never overwritten."""
        home = self.path.parent / folder
        home.mkdir(exist_ok=True)
        target = home / self.path.name
        for number in count(time.time_ns()):
            if not target.exists():
                break
            target = home / f"{self.path.stem[:50]}.{number}{self.path.suffix}"
        return self.path.rename(target)

    def release(self) -> None:
        if self.descriptor is not None:
            # A forked child may share the descriptor, so closing alone would not unlock it.
            fcntl.flock(self.descriptor, fcntl.LOCK_UN)
            os.close(self.descriptor)
            self.descriptor = None


class Inbox:
    def __init__(self, folder: Path, settle_seconds: float) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Create it, and put files of extractions in it.")
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            raise InputError(
                f"{folder} is not writable, so files cannot be moved to {DONE}/. Mend its permissions."
            )
        self.folder = folder
        self.settling = 0
        """Files that the last look passed over, and that should be ready soon."""
        self.being_written: list[str] = []
        self._settle_seconds = settle_seconds
        self._first_seen: dict[Signature, float] = {}
        self._ignored: set[str] = set()

    def claims(self) -> Iterator[Claim]:
        """Claim each file that is ready, oldest first. The caller releases each claim."""
        self.settling, self.being_written = 0, []
        files = sorted(self._files(), key=lambda file: (file[1].st_mtime_ns, file[0]))
        looked_at = time.monotonic()
        signatures = [_signature(status) for _, status in files]
        self._first_seen = {signature: self._first_seen.get(signature, looked_at) for signature in signatures}
        for name, status in files:
            if claim := self._claim(self.folder / name, status):
                yield claim

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        ignored = set()
        with os.scandir(self.folder) as entries:
            for entry in entries:
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                if not stat.S_ISREG(status.st_mode) or entry.name.startswith((".", "~$")):
                    continue
                if entry.name.lower().endswith(SUFFIXES):
                    yield entry.name, status
                else:
                    ignored.add(entry.name)
        for name in ignored - self._ignored:
            event(
                "file_ignored", logging.WARNING, file=name, cause=f"it ends in none of {', '.join(SUFFIXES)}"
            )
        self._ignored = ignored

    def _claim(self, path: Path, status: os.stat_result) -> Claim | None:
        signature = _signature(status)
        # The second measure serves where a file server's clock is ahead of ours.
        rested = max(time.time() - status.st_mtime, time.monotonic() - self._first_seen[signature])
        try:
            descriptor = os.open(path, os.O_RDONLY)
        except FileNotFoundError:
            return None
        except PermissionError:
            self.settling += rested < self._settle_seconds
            return Claim(path, 0, signature, None) if rested >= self._settle_seconds else None
        claim = Claim(path, status.st_size, signature, descriptor)
        patience = _PATIENCE_WITH_A_CUT_FILE if _looks_cut(path, descriptor, status.st_size) else 1
        if _has_a_writer(descriptor):
            self.being_written.append(path.name)
        elif rested < self._settle_seconds * patience:
            self.settling += 1
        elif _lock(descriptor):
            if claim.is_unchanged():
                return claim
            self.settling += 1
        claim.release()
        return None


def _lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        # Some file systems cannot lock. Workers then repeat each other's work, which does no harm.
        return True
    return True


def _has_a_writer(descriptor: int | None) -> bool:
    """Linux refuses a read lease on a file that is open for writing. Elsewhere we cannot tell."""
    if sys.platform != "linux" or descriptor is None:
        return False
    try:
        # A writer that comes during the lease sets off a signal, and the default one would kill us.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _looks_cut(path: Path, descriptor: int, size: int) -> bool:
    suffix = path.suffix.lower()
    if suffix not in JSON_SUFFIXES or not size:
        return not size
    if suffix != ".json" and os.pread(descriptor, 1, size - 1) == b"\n":
        return False
    end = os.pread(descriptor, _END_BYTES, max(0, size - _END_BYTES)).rstrip()
    if size > _END_BYTES and (suffix == ".json" or b"\n" not in end):
        return not end.endswith((b"}", b"]"))
    return not (_is_json(end.rpartition(b"\n")[2]) or _is_json(end))


def _is_json(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict | list)
    except (ValueError, RecursionError):
        return False
