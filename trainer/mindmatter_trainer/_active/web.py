"""The labelling page's server."""

import ipaddress
import socket
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from pydantic import StringConstraints, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from mindmatter._errors import InputError, describe

from .._data.definitions import Strict
from .session import Session

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": "index.html",
    "/label.js": "label.js",
    "/aside.js": "aside.js",
    "/api.js": "api.js",
    "/label.css": "label.css",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}
_MAX_BODY = 4096


class _Message(Strict):
    annotator: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    project: str | None = None
    settling: bool = False
    ask: int = -1
    word: str | None = None
    search: str = ""
    label: str | None = None


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message}}, status)


def _from_this_page(request: Request, host: str) -> bool:
    """Another site can neither send JSON here without asking first, nor point a name of its own at us."""
    name = request.url.hostname or ""
    known = name in ("localhost", host)
    with suppress(ValueError):
        known = known or bool(ipaddress.ip_address(name))
    origin = f"http://{request.headers.get('host')}"
    is_json = request.headers.get("content-type", "").split(";")[0] == "application/json"
    return known and is_json and request.headers.get("origin", origin) == origin


def page_app(session: Session, host: str) -> Starlette:
    actions: dict[str, Callable[[_Message], object]] = {
        "state": lambda message: None,
        "answer": lambda message: session.answer(
            message.annotator, message.settling, message.ask, message.word, message.label
        ),
        "undo": lambda message: session.undo(message.annotator),
        "finish": lambda message: session.finish(),
        "cancel": lambda message: session.jobs.cancel(),
    }
    views: dict[str, Callable[[_Message], object]] = {
        "curve": lambda message: session.curve.describe(),
        "history": lambda message: session.history(message.annotator, message.search),
    }

    def act(name: str, message: _Message, from_a_tab: bool) -> Any:
        must_name_project = from_a_tab and name != "state"
        if message.project != session.id and (message.project or must_name_project):
            raise InputError("Another project is now at this address, so nothing was saved. Reload the page.")
        if name in views:
            return views[name](message)
        actions[name](message)
        return session.state(message.annotator, message.settling)

    async def api(request: Request) -> Response:
        if not _from_this_page(request, host):
            return _refusal(403, "Only the labelling page itself may send this.")
        if int(request.headers.get("content-length", _MAX_BODY + 1)) > _MAX_BODY:
            return _refusal(413, "The request is too large.")
        try:
            message = _Message.model_validate_json(await request.body())
            name = request.url.path.removeprefix("/api/")
            return JSONResponse(await run_in_threadpool(act, name, message, "origin" in request.headers))
        except ValidationError as error:
            return _refusal(400, describe(error.errors()))
        except InputError as error:
            return _refusal(409, str(error))
        except sqlite3.Error as error:
            return _refusal(507, f"That was not saved: {error}. Is the disk full? Earlier answers are safe.")

    def file(request: Request) -> Response:
        return FileResponse(_PAGE / _FILES[request.url.path], headers=_HEADERS)

    routes = [Route(f"/api/{name}", api, methods=["POST"]) for name in [*actions, *views]]
    return Starlette(routes=routes + [Route(path, file) for path in _FILES])


def serve_page(session: Session, host: str, port: int, on_ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C."""
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(page_app(session, host), log_level="error"))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    on_ready(f"http://{host}:{listener.getsockname()[1]}/")
    with suppress(KeyboardInterrupt):
        session.jobs.work(thread.is_alive, when_idle=lambda: session.loop.learner.prepare(1))
    server.should_exit = True
    thread.join(5)
