"""Writes what the user saves."""

import os
import secrets
from collections.abc import Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """An existing file is either replaced whole or left untouched."""
    write_together({Path(path): content})


def write_together(contents: Mapping[Path, str | bytes], private: Container[Path | None] = ()) -> None:
    """Replaces all of the files or none. Text is saved as UTF-8. An OSError names the file at fault.

    Those that are `private` can be read by the user alone, from their first byte on.
    """
    encoded = {path: each.encode() if isinstance(each, str) else each for path, each in contents.items()}
    # Such as /dev/stdout, which must not be replaced.
    streams = [path for path in encoded if path.exists() and not path.is_file()]
    with ExitStack() as tidy:
        drafts = {path: _spare_name(path, tidy) for path in encoded if path not in streams}
        for path, draft in drafts.items():
            opener = partial(os.open, mode=0o600 if path in private else 0o666)
            with _blaming(path), open(draft, "xb", opener=opener) as file:
                if path.exists() and path not in private:
                    draft.chmod(path.stat().st_mode)
                file.write(encoded[path])
                file.flush()
                os.fsync(file.fileno())
        for path in streams:
            with _blaming(path), suppress(BrokenPipeError):  # its reader has seen enough
                path.write_bytes(encoded[path])
        with ExitStack() as undo:
            for path, draft in drafts.items():
                with _blaming(path):
                    target = path.resolve()
                    if path != next(reversed(drafts)):  # nothing can fail after the last
                        _prepare_undoing(target, undo, tidy)
                    draft.replace(target)
            undo.pop_all()


def _spare_name(path: Path, tidy: ExitStack) -> Path:
    spare = path.resolve().with_name(f".{secrets.token_hex(8)}.part")
    tidy.callback(spare.unlink, missing_ok=True)
    return spare


def _prepare_undoing(target: Path, undo: ExitStack, tidy: ExitStack) -> None:
    if target.exists():
        undo.callback(target.replace(_spare_name(target, tidy)).replace, target)
    else:
        undo.callback(target.unlink, missing_ok=True)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
