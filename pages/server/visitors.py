"""Finds each visitor's workspace by their cookie, keeps their tabs informed, and forgets them."""

import asyncio
import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st
from starlette.websockets import WebSocket, WebSocketDisconnect

from pages.server.gate import COOKIE, is_key
from pages.server.streamlit_internals import close_tab, current_tab, is_connected
from pages.server.workspace import Workspace

IDLE_MINUTES = float(os.environ.get("COHORT_AUDIT_IDLE_MINUTES", "60"))
# Streamlit gives up on a disconnected tab after two minutes, and then neither frees it nor lets it be closed.
_RECONNECT_SECONDS = 60
_NEWS_SECONDS = 0.25

# The share of some work that is done and what it is doing, or None once it has ended.
Status = Callable[[], tuple[float, str] | None]


@dataclass
class _Visit:
    space: Workspace = field(default_factory=Workspace)
    token: str = field(default_factory=secrets.token_hex)  # by which its tabs ask for news
    last_seen: float = 0.0
    tabs: dict[str, float] = field(default_factory=dict)  # when each was last connected
    watched: dict[str, Status] = field(default_factory=dict)


_lock = threading.Lock()
_visits: dict[str, _Visit] = {}
_forgotten_tabs: list[list[str]] = []  # of each visitor forgotten since the last sweep


def _key() -> str:
    cookie = st.context.cookies.get(COOKIE)
    if is_key(cookie):
        return str(cookie)
    # A browser that refuses cookies keeps its workspace until the page is refreshed.
    return st.session_state.setdefault("workspace_key", secrets.token_urlsafe())


def _visit() -> _Visit:
    key, tab = _key(), current_tab()
    with _lock:
        if key not in _visits:
            _visits[key] = _Visit()
        visit = _visits[key]
        visit.last_seen = visit.tabs[tab] = time.monotonic()
        return visit


def workspace() -> Workspace:
    """This visitor's workspace. Asking for it counts as activity."""
    return _visit().space


def workspace_of(cookie: str) -> Workspace | None:
    """For a request outside any page. It makes no workspace and does not count as activity."""
    visit = _visits.get(cookie)
    return visit.space if visit else None


def publish(name: str, status: Status) -> str:
    """Lets this visitor's tabs follow `status` through `send_news`. Returns the token that they must show."""
    visit = _visit()
    visit.watched[name] = status
    # A tab keeps its first token, so that it learns of being forgotten even if it has been drawn since.
    return st.session_state.setdefault("token", visit.token)


async def send_news(socket: WebSocket) -> None:
    """Sends each change of one published status, or "forgotten". It does not count as activity."""
    # As a subprotocol, the token stays out of addresses and so out of a proxy's log.
    token, name = socket.headers.get("sec-websocket-protocol"), socket.query_params.get("name", "")
    await socket.accept(token)
    closed = asyncio.ensure_future(socket.receive())
    sent: object = ()
    with suppress(WebSocketDisconnect):
        while not closed.done():
            if (news := _news(token, name)) != sent:
                await socket.send_json(sent := news)
            await asyncio.wait([closed], timeout=_NEWS_SECONDS)


def _news(token: str | None, name: str) -> object:
    with _lock:
        visit = next((each for each in _visits.values() if each.token == token), None)
    if visit is None:
        return "forgotten"
    return visit.watched[name]() if name in visit.watched else None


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
        visit.space.clear()
        _forgotten_tabs.append(list(visit.tabs))


def close_left_tabs() -> bool:
    """Closes tabs that are long disconnected or whose visitor is forgotten. Returns whether anyone was."""
    now = time.monotonic()
    with _lock:
        left, anyone = [tab for tabs in _forgotten_tabs for tab in tabs], bool(_forgotten_tabs)
        _forgotten_tabs.clear()
        for visit in _visits.values():
            visit.tabs = {tab: now if is_connected(tab) else seen for tab, seen in visit.tabs.items()}
            for tab in [tab for tab, seen in visit.tabs.items() if now - seen > _RECONNECT_SECONDS]:
                del visit.tabs[tab]
                left.append(tab)
    for tab in left:
        close_tab(tab)
    return anyone
