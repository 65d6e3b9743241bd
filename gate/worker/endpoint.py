"""Serve /metrics and /health."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orjson
from prometheus_client import CONTENT_TYPE_LATEST

from gate.errors import InputError
from gate.service.events import event
from gate.service.metrics import metrics_text
from gate.store.database import Store
from gate.store.errors import StoreError
from gate.store.ledger import marks


@contextmanager
def serving(
    store: Store, host: str, port: int, is_stuck: Callable[[], bool] = lambda: False
) -> Iterator[int]:
    """Answer in the background, and yield the port. `is_stuck` says that the caller cannot write."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(HTTPStatus.OK, CONTENT_TYPE_LATEST, metrics_text(store))
            elif path == "/health":
                healthy = not is_stuck() and _answers(store)
                body = orjson.dumps({"status": "ok" if healthy else "store unavailable"})
                self._answer(
                    HTTPStatus.OK if healthy else HTTPStatus.SERVICE_UNAVAILABLE, "application/json", body
                )
            else:
                self._answer(HTTPStatus.NOT_FOUND, "text/plain", b"Try /metrics or /health.\n")

        def log_message(self, *_: object, **__: object) -> None:
            """The log holds JSON events only."""

        def _answer(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise InputError(
            f"Metrics cannot be served on {host}:{port}: {error.strerror}. Choose another."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        event("serving_metrics", host=host, port=server.server_port)
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _answers(store: Store) -> bool:
    try:
        with store.read() as connection:
            marks(connection)
    except StoreError:
        return False
    return True
