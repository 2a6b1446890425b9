"""What the real OpenClaw talks to in tests: a scripted model, a mock Telegram, and a web page."""

import itertools
import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OWNER, STRANGER = 42, 77
PATIENCE = 400


def call(name, /, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


class World(ThreadingHTTPServer):
    """`script` holds the model's next turns: a `call`, a text, or a function from request to turn."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.page = ""
        self.updates = queue.Queue()
        self.sent = queue.Queue()
        self.polled = threading.Event()
        self._numbers = itertools.count(1)

    def handle_error(self, request, client_address):
        """The gateway drops its long poll when it stops."""

    def say(self, text, sender=OWNER):
        number = next(self._numbers)
        message = {**self._message(number, sender, text), "from": _user(sender)}
        self.updates.put({"update_id": number, "message": message})

    def press(self, question, label):
        buttons = [button for row in question["reply_markup"]["inline_keyboard"] for button in row]
        (data,) = [button["callback_data"] for button in buttons if label in button["text"]]
        number = next(self._numbers)
        message = self._message(question["message_id"], OWNER, question["text"])
        query = {
            "id": str(number),
            "from": _user(OWNER),
            "chat_instance": "1",
            "message": message,
            "data": data,
        }
        self.updates.put({"update_id": number, "callback_query": query})

    def next_message(self, holding=""):
        while holding not in json.dumps(message := self.sent.get(timeout=PATIENCE)):
            pass
        return message

    def last_result(self):
        """The latest tool result, as the model got it."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"][-1]

    def complete(self, request):
        self.requests.append(request)
        turn = self.script.pop(0) if self.script else "Nothing is scripted."
        turn = turn(request) if callable(turn) else turn
        if isinstance(turn, str):
            choice = {"delta": {"content": turn}, "finish_reason": "stop"}
        else:
            made = {"index": 0, "id": f"call{next(self._numbers)}", "type": "function", "function": turn}
            choice = {"delta": {"tool_calls": [made]}, "finish_reason": "tool_calls"}
        return f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\ndata: [DONE]\n\n"

    def telegram(self, method, request):
        if method == "getMe":
            return {"id": 1, "is_bot": True, "first_name": "Bot", "username": "test_bot"}
        if method == "getUpdates":
            self.polled.set()
            try:
                return [self.updates.get(timeout=2)]
            except queue.Empty:
                return []
        if method in ("sendMessage", "editMessageText", "sendPhoto"):
            number = next(self._numbers)
            self.sent.put({"message_id": number, **request})
            return self._message(number, int(request.get("chat_id", OWNER)), request.get("text", ""))
        return True

    def _message(self, number, chat, text):
        return {
            "message_id": number,
            "date": int(time.time()),
            "chat": {"id": chat, "type": "private"},
            "text": text,
        }


def _user(number):
    return {"id": number, "is_bot": False, "first_name": f"User {number}"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = json.loads(body) if body.startswith(b"{") else {}
        if self.path.startswith("/v1/"):
            self._send("text/event-stream", self.server.complete(request))
        elif self.path.startswith("/bot"):
            result = self.server.telegram(self.path.rpartition("/")[2], request)
            self._send("application/json", json.dumps({"ok": True, "result": result}))
        else:
            self._send("text/plain", self.server.page)

    do_GET = do_POST

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
