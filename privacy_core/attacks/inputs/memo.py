"""Remembers work that several attacks share."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

_Value = TypeVar("_Value")
_Work = TypeVar("_Work", bound=Callable[..., Any])


class Memo:
    """Remembers work for as long as its owner lives."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self._bulky: dict[Hashable, Any] = {}
        self._asked: set[Hashable] = set()

    def once(self, key: Hashable, work: Callable[[], _Value], *, bulky: bool = False) -> _Value:
        """What is `bulky` is as large as a table, and may have to be done again."""
        done = self._bulky if bulky else self._done
        if bulky:
            self._asked.add(key)
        if key not in done:
            done[key] = work()
        return done[key]

    def forget(self, key: Hashable) -> None:
        """Frees something bulky that nothing will ask for again."""
        _free(self._bulky.pop(key, None))

    @contextmanager
    def last_use(self) -> Iterator[None]:
        """Afterwards frees whatever bulky was asked for inside."""
        self._asked.clear()
        yield
        for key in self._asked:
            self.forget(key)

    def drop_bulky(self) -> None:
        for key in list(self._bulky):
            self.forget(key)

    def clear(self) -> None:
        self.drop_bulky()
        while self._done:
            _free(self._done.popitem()[1])


def remembered(*, bulky: bool = False) -> Callable[[_Work], _Work]:
    """Keeps a function's results in the `memo` of its first argument, by its other arguments."""

    def decorate(work: _Work) -> _Work:
        @wraps(work)
        def once(owner: Any, *others: Hashable, **named: Hashable) -> Any:
            key = work, *others, *named.values()
            return owner.memo.once(key, lambda: work(owner, *others, **named), bulky=bulky)

        return cast(_Work, once)

    return decorate


def _free(value: object) -> None:
    """What is remembered points back to its owner, so it would otherwise wait for the collector."""
    if inner := getattr(value, "memo", None):
        inner.clear()
