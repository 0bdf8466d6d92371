"""Finds each visitor's workspace by their cookie, and forgets it on request or when left idle."""

import os
import secrets
import threading
import time
from dataclasses import dataclass, field
from weakref import WeakSet

import streamlit as st

from pages.server.gate import COOKIE, is_key
from pages.server.heap import release_soon
from pages.server.streamlit_internals import Tab, current_tab, reset_tab
from pages.server.workspace import Workspace

IDLE_MINUTES = float(os.environ.get("COHORT_AUDIT_IDLE_MINUTES", "60"))
SWEEP_SECONDS = min(2, IDLE_MINUTES * 6)
FORGOTTEN = "forgotten"  # true in the session state of a tab whose data has just been removed


@dataclass
class _Visit:
    space: Workspace = field(default_factory=Workspace)
    last_seen: float = 0.0
    tabs: WeakSet[Tab] = field(default_factory=WeakSet)


_lock = threading.Lock()
_visits: dict[str, _Visit] = {}


def _key() -> str:
    cookie = st.context.cookies.get(COOKIE)
    if is_key(cookie):
        return str(cookie)
    # A browser that refuses cookies keeps its workspace until the page is refreshed.
    return st.session_state.setdefault("workspace_key", secrets.token_urlsafe())


def _visit(tab: Tab | None = None) -> _Visit:
    key = _key()
    with _lock:
        if key not in _visits:
            _visits[key] = _Visit()
        visit = _visits[key]
        visit.last_seen = time.monotonic()
        if tab:
            visit.tabs.add(tab)
        return visit


def workspace() -> Workspace:
    """This visitor's workspace. Asking for it counts as activity."""
    return _visit().space


def enter_tab() -> Workspace:
    """Like `workspace`, and notes this tab as one to clear when the visitor is forgotten."""
    return _visit(current_tab()).space


def workspace_of(cookie: str) -> Workspace | None:
    """For a request outside any page. It makes no workspace and does not count as activity."""
    visit = _visits.get(cookie)
    return visit.space if visit else None


def forget_visitor() -> None:
    key = _key()
    with _lock:
        _drop(key)


def forget_idle_visitors() -> None:
    """A visitor whose job is still running is not idle."""
    now = time.monotonic()
    with _lock:
        for key, visit in list(_visits.items()):
            if visit.space.is_busy:
                visit.last_seen = now
            elif now - visit.last_seen > IDLE_MINUTES * 60:
                _drop(key)


def _drop(key: str) -> None:
    if visit := _visits.pop(key, None):
        held_data = bool(visit.space.datasets or visit.space.results)
        visit.space.clear()
        for tab in visit.tabs:
            reset_tab(tab, **{FORGOTTEN: held_data})
        release_soon()
