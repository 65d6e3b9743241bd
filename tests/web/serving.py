"""The real server on a free loopback port, in a thread."""

import threading
from contextlib import ExitStack, contextmanager

import httpx

from gate.store.tokens import Role, add_token
from gate.web.server import Listener


class Served:
    def __init__(self, site, url, stack):
        self.site, self.url, self._stack = site, url, stack
        with site.store.write() as connection:
            self.tokens = {
                name: add_token(connection, name, Role.ADMIN if name == "admin" else Role.REVIEWER)
                for name in ("admin", "reviewer-1", "reviewer-2")
            }
        self.admin, self.reviewer, self.other_reviewer = map(self.client, self.tokens.values())
        self.stranger = self.client()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Plain HTTP needs no certificates, and loading them is most of what a client costs.
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)
        return self._stack.enter_context(client)


@contextmanager
def serving(site):
    with Listener("127.0.0.1", 0) as listener, ExitStack() as stack:
        thread = threading.Thread(target=listener.serve, args=[site], daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(listener.stop)
        served = Served(site, listener.url, stack)
        served.stranger.get("/login").raise_for_status()
        yield served
