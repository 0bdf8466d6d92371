"""A generator that is a command. It runs in a folder of its own, so it can run on another machine too."""

import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from privacy_core.errors import InputError

_LAST_LINES = 15


class CommandFailed(Exception):
    """Its text ends with what the command printed last."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    scratch: Path | None  # where its files go; None for the machine's temporary folder

    @classmethod
    def parsed(cls, text: str, scratch: Path | None) -> "Command":
        """Split into words, and never passed to a shell. Raises InputError."""
        try:
            words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
        except ValueError as fault:
            raise InputError(f"The generator's command cannot be split into words: {fault}.") from None
        if not all(any(place in word for word in words) for place in ("{train}", "{out}")):
            raise InputError(
                "The generator's command must name {train}, the table to read, and {out}, the release to write, as "
                "in 'python make.py {train} {out}'."
            )
        return cls(tuple(words), scratch)

    def __call__(self, table: bytes) -> bytes:
        with tempfile.TemporaryDirectory(prefix=".trial", dir=self.scratch) as folder:  # private to the user
            train, out = Path(folder, "train.csv").resolve(), Path(folder, "release.csv").resolve()
            train.write_bytes(table)
            words = [word.replace("{train}", str(train)).replace("{out}", str(out)) for word in self.words]
            try:
                ran = subprocess.run(
                    words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
                )
            except OSError as fault:
                raise CommandFailed(f"{words[0]} could not be started: {fault.strerror}.") from None
            if not ran.returncode and out.is_file():
                return out.read_bytes()
        fault_text = f"ended with code {ran.returncode}" if ran.returncode else "wrote no release to {out}"
        printed = ran.stdout.decode(errors="replace").splitlines()[-_LAST_LINES:]
        raise CommandFailed("\n".join([f"the command {fault_text}. Its last lines:", *printed]))
