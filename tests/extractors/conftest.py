import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.vendors.responses import completion, message, openai_response


class ModelServer(ThreadingHTTPServer):
    """Speaks OpenAI's and Anthropic's APIs on loopback. `reply(request)` gives a body, or (status, body)."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.reply = lambda request: None

    def replies(self, *bodies):
        """Give these in turn, and then the right answer."""
        waiting = iter(bodies)
        self.reply = lambda request: next(waiting, None)


def message_events(body):
    """Anthropic's client streams an answer that may be long."""

    def event(kind, **data):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

    yield event("message_start", message=body | {"content": [], "stop_reason": None})
    for index, block in enumerate(body["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = (
                {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        yield event("content_block_start", index=index, content_block=block | empty)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    yield event("message_delta", delta={"stop_reason": body["stop_reason"]}, usage=body["usage"])
    yield event("message_stop")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        usual = message if "messages" in self.path else completion if "chat" in self.path else openai_response
        reply = self.server.reply(request) or usual()
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        streamed = status == 200 and request.get("stream")
        content = ("".join(message_events(body)) if streamed else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """Both SDKs are pointed at it, so that no test can reach a real service."""
    with ModelServer() as running:
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", running.url)
            monkeypatch.setenv(f"{vendor}_API_KEY", "test")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
