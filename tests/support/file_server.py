"""A server on the loopback interface that stands in for the free library's host."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(files):
    """Gives its address, and the names asked for. `files` has bytes by name; None never answers."""
    asked, is_over = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:])
            if name not in files:
                self.send_error(404)
            elif files[name] is None:
                is_over.wait()
            else:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(files[name])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", asked
        finally:
            is_over.set()
            server.shutdown()
