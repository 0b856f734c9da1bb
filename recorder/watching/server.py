"""Serves the watcher's metrics and heap profiles. It only reads, and opens no file for a client."""

import socket
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qs

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder

from jfr.export import pprof
from recorder.errors import RecorderError
from recorder.watching.metrics import WatchCollector
from recorder.watching.watcher import Watcher

_TEXT = "text/plain; charset=utf-8"
_MOST_CLIENTS = 16

_Reply = tuple[HTTPStatus, str, bytes]


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    block_on_close = False

    def __init__(self, host: str, port: int, watcher: Watcher) -> None:
        self.watcher = watcher
        self.registry = CollectorRegistry()
        self.registry.register(WatchCollector(watcher))
        ProcessCollector(registry=self.registry)
        self._seats = threading.Semaphore(_MOST_CLIENTS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise RecorderError(
                f"cannot listen on {host}:{port}: {error.strerror}; choose another with --listen"
            ) from None

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def serve_in_background(self) -> None:
        threading.Thread(target=self.serve_forever, args=(3600,), daemon=True).start()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._seats.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        except ConnectionError:
            pass
        finally:
            self._seats.release()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def do_GET(self) -> None:
        status, content_type, body = self._reply()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes come every few seconds."""

    def _reply(self) -> _Reply:
        path, _, query = self.path.partition("?")
        if path == "/metrics":
            encode, content_type = choose_encoder(self.headers.get("Accept", ""))
            return HTTPStatus.OK, content_type, encode(self.server.registry)
        if path == "/debug/pprof/heap":
            return self._profile(parse_qs(query).get("pid", []))
        return _said(HTTPStatus.NOT_FOUND, "There are /metrics and /debug/pprof/heap?pid=N.")

    def _profile(self, wanted: list[str]) -> _Reply:
        jvms = {str(pid): jvm for pid, jvm in self.server.watcher.jvms.items()}
        pids = wanted or list(jvms)
        if len(pids) != 1 or pids[0] not in jvms:
            listed = ", ".join(jvms) or "none"
            return _said(HTTPStatus.NOT_FOUND, f"Name one JVM with ?pid=N. Watched: {listed}.")
        if (report := jvms[pids[0]].report) is None:
            return _said(HTTPStatus.SERVICE_UNAVAILABLE, "That JVM has no recording yet.")
        return HTTPStatus.OK, "application/octet-stream", pprof.render(report)


def _said(status: HTTPStatus, text: str) -> _Reply:
    return status, _TEXT, f"{text}\n".encode()
