"""Prints to the terminal. A stream that is closed or full never costs a result."""

import os
import sys
from typing import TextIO


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def say(line: str) -> None:
    """To standard output."""
    write(sys.stdout, printable(line) + "\n")


def complain(line: str) -> None:
    """To standard error."""
    write(sys.stderr, printable(line) + "\n")


def write(stream: TextIO, text: str) -> None:
    try:
        print(text, end="", file=stream, flush=True)
    except OSError:
        # Python flushes once more as it ends, and would then change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
