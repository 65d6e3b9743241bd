"""Listen on a port, and run the application."""

import gc
import socket
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from typing import Self

import uvicorn

from gate.errors import InputError
from gate.service.oversight.alerts import logging_alerts
from gate.store.database import Store
from gate.store.tokens import Role, add_token, list_users
from gate.web.app import create_app
from gate.web.guards import host_name
from gate.web.site import LOOPBACK_NAMES, Site


class Listener:
    """Binds at once, so that a port in use is reported before the login link is spent."""

    def __init__(self, address: str, port: int, names: Sequence[str] = ()) -> None:
        hosts = [host_name(name) for name in names]
        if not all(hosts):
            raise InputError("--allow-host takes a bare name, such as review.example.com.")
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            bound = str(socket.getaddrinfo(address, port, family, socket.SOCK_STREAM)[0][4][0])
            self.is_loopback = ip_address(bound).is_loopback
            if not (self.is_loopback or hosts):
                raise InputError(
                    f"--host {address} opens the queue to other machines. Add --allow-host with the name "
                    "that they will reach it by."
                )
            self._socket = socket.create_server((bound, port), family=family)
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"Cannot listen on {address}:{port}: {error}. Try another --port or --host."
            ) from error
        # Headers and body leave separately, and the body must not wait for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        name = bound if self.is_loopback else hosts[0]
        self.hosts = LOOPBACK_NAMES | {name, *hosts}
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{port}"
        self._server: uvicorn.Server | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def serve(self, site: Site) -> None:
        """Return after SIGINT or `stop`."""
        # The dashboard's first visitor should not wait for SciPy to load.
        import_module("calibration.bounds")
        config = uvicorn.Config(
            create_app(site),
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        self._server = uvicorn.Server(config)
        # Otherwise one request now and then waits while the collector walks every loaded module.
        gc.freeze()
        with logging_alerts(site.store), suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        if self._server:
            self._server.should_exit = True


def first_token(store: Store) -> str | None:
    """An admin's token, if the store has no token at all."""
    with store.write() as connection:
        return None if list_users(connection) else add_token(connection, "admin", Role.ADMIN)
