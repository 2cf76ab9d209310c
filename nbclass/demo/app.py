"""The server. It keeps no state: each request carries all that its answer depends on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from bncore.jit import Kernel, put_off_compiling
from nbclass import storage

from . import language, message, networks, words

T = TypeVar("T")

PAGE = Path(__file__).parent / "page"

# Bytes. Mail services stop at about 25 MB of attachments, which base64 makes a third larger.
LARGEST_MESSAGE = 40 << 20
LARGEST_TEXT = 256 << 10
LARGEST_QUERY = 16 << 10

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create(location: str | None = None) -> Starlette:
    """The page, on the built-in models, or with the user's in place of the one that it is like."""
    names = {"words": "spam", "chars": "language"}
    if location:
        names[storage.load(location).knowledge.scheme.features] = location
    classifier, identifier = storage.load(names["words"]), storage.load(names["chars"])
    if len(classifier.labels) < 2 or not identifier.labels:
        raise ValueError(f"{location} has too few labels to compare: teach it some more first.")
    judge = partial(message.answer, classifier)
    about = {
        "classifier": Path(names["words"]).name,
        "identifier": Path(names["chars"]).name,
        "filtersSpam": message.filters_spam(classifier),
        "words": words.openers(classifier),
    }
    return Starlette(
        routes=[
            Route("/api/about", lambda _: JSONResponse(about)),
            _post("message", message.read, judge, LARGEST_MESSAGE),
            _post("mail", partial(message.read, is_mail=True), judge, LARGEST_MESSAGE),
            _post("language", bytes.decode, partial(language.answer, identifier), LARGEST_TEXT),
            _post("words", _evidence, partial(words.answer, classifier), LARGEST_QUERY),
            *(
                _post(f"networks/{name}", _evidence, partial(networks.answer, net), LARGEST_QUERY)
                for name, net in networks.NETWORKS.items()
            ),
            Mount("/", StaticFiles(directory=PAGE, html=True)),
        ],
        middleware=[
            # Another site can point a name of its own at this machine, but cannot hide that name.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_same_origin),
        ],
        exception_handlers={ClientDisconnect: lambda *_: Response(status_code=400)},
    )


def _post(name: str, read: Callable[[bytes], T], answer: Callable[[T], Any], largest: int) -> Route:
    async def endpoint(request: Request) -> Response:
        body = await request.body()
        # Keystrokes are quick to interpret, and must not add up to a pause for compiling.
        put_off_compiling(Kernel.steps_taken)
        try:
            found = await run_in_threadpool(lambda: answer(read(body)))
        except ValueError as error:
            return PlainTextResponse(str(error), 400)
        return Response(orjson.dumps(found), media_type="application/json")

    return Route(f"/api/{name}", endpoint, methods=["POST"], max_body_size=largest)


def _evidence(body: bytes) -> dict[str, str | None]:
    """Names and their states. They come as pairs, since JavaScript reorders keys like "100"."""
    pairs = orjson.loads(body)
    if not (isinstance(pairs, list) and all(map(_is_pair, pairs))):
        raise ValueError("The evidence must be a list of [name, state] pairs.")
    return dict(pairs)


def _is_pair(value: object) -> bool:
    match value:
        case [str(), str() | None]:
            return True
    return False


async def _same_origin(request: Request, proceed: RequestResponseEndpoint) -> Response:
    ours = f"http://{request.headers['host']}"
    if request.headers.get("origin", ours) != ours:
        return PlainTextResponse("Only the demo's own page may ask.", 403)
    response = await proceed(request)
    response.headers.update(HEADERS)
    return response
