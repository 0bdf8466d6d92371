"""Files between browser and server: uploads that fit in memory, and downloads for their own visitor alone.

Streamlit would keep a download itself and serve it to anyone with its address. So it is given only a random
ticket, the file stays in the visitor's workspace, and the address that Streamlit makes is answered from there.
"""

import secrets
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import quote

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pages.server.gate import COOKIE
from pages.server.streamlit_internals import media_id
from pages.server.visitors import workspace_of
from pages.server.workspace import Download, Workspace
from privacy_core.errors import InputError
from privacy_core.memory import free_bytes, require_memory

_COPIES = 3  # two while it is received, and room to read it
Content = str | bytes | Callable[[], str | bytes]


def largest_upload() -> int:
    """In megabytes, for the browser, which words the refusal of a larger file before sending it."""
    return max(min(st.get_option("server.maxUploadSize"), free_bytes() // _COPIES // 2**20), 1)


class UploadGuard:
    """Middleware that counts the uploads of all visitors that are arriving at once."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._arriving = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "PUT":
            await self._app(scope, receive, send)
            return
        size = int(Headers(scope=scope).get("content-length", st.get_option("server.maxUploadSize") * 2**20))
        self._arriving += size
        try:
            require_memory(self._arriving * _COPIES, "Receiving this file", "Try again later.")
        except InputError as error:
            await PlainTextResponse(str(error), status_code=413)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
        finally:
            self._arriving -= size


def issue_ticket(space: Workspace, content: Content, file_name: str, mime: str) -> bytes:
    """Makes the file, keeps it in place of any earlier one of this name, and returns what Streamlit gets."""
    ticket = secrets.token_bytes()
    made = content() if callable(content) else content
    space.downloads[file_name] = Download(media_id(ticket, mime, file_name), made, mime)
    return ticket


class DownloadServer:
    """Middleware that answers every address under /media/ from the workspace of the request's cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._folder = PurePosixPath("/", st.get_option("server.baseUrlPath"), "media")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = scope["type"] == "http" and PurePosixPath(scope["path"]).is_relative_to(self._folder)
        await (_answer(HTTPConnection(scope)) if ours else self._app)(scope, receive, send)


def _answer(request: HTTPConnection) -> Response:
    space = workspace_of(request.cookies.get(COOKIE, ""))
    for name, download in list(space.downloads.items()) if space else ():
        if download.id == PurePosixPath(request.url.path).stem:
            disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
            return Response(
                download.content, headers={"Content-Disposition": disposition}, media_type=download.mime
            )
    return PlainTextResponse("There is no such download for this browser.", status_code=404)
