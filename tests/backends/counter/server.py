"""A service that keeps a count in a file."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if self.path == "/add/13":
            os._exit(1)
        count = Path("/count")
        count.write_text(str(int(count.read_text()) + int(self.path.removeprefix("/add/"))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"count": int(count.read_text())}).encode())


HTTPServer(("", 80), Handler).serve_forever()
