"""What well-known functions do, across the languages. Names are dotted and in lower case."""

from __future__ import annotations

import posixpath

from guard_core.effects.addresses import authenticates, named_host
from guard_core.effects.code.values import Value, keyed, unknown
from guard_core.effects.model import Data, joined
from guard_core.effects.programs import SHELLS, run_program
from guard_core.effects.scope import answer_from
from guard_core.effects.scripts import run_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.model import Send
    from guard_core.effects.scope import Scope

_ENVIRONMENTS = ("environ", "process.env", "env", "$env", "$_env", "$_server", "deno.env", "bun.env")
_VERBS = {
    "_read": "readfile readfilesync readtextfile createreadstream file_get_contents read_text read_bytes "
    "read_file slurp binread read_csv read readlines",
    "_write": "writefile writefilesync writetextfile appendfile appendfilesync file_put_contents write_text "
    "write_bytes write_file write writelines fwrite fputs dump send sendall sendto end",
    "_open": "open fopen createwritestream",
    "_copy": "copy copy2 copyfile copyfilesync copytree cp cpsync move mv rename renamesync symlink symlinksync",
    "_delete": "remove unlink unlinksync rmtree rm rmsync rmdir rm_rf rm_f",
    "_run": "system popen run call check_call check_output getoutput exec execsync execfile execfilesync spawn "
    "spawnsync shell_exec passthru proc_open execv execvp execl eval function",
    "_request": "urlopen urlretrieve request fetch get post put patch delete head axios got post_form getstore "
    "curl_init sendbeacon websocket get_response stream",
    "_connect": "connect create_connection createconnection fsockopen httpconnection httpsconnection smtp "
    "smtp_ssl ftp inet_aton stream_socket_client",
    "_look_up": "gethostbyname getaddrinfo lookup resolve4 resolvetxt getaddress",
    "_path": "path purepath join resolve expanduser expand_path abspath realpath home homedir uri url str string "
    "encode tostring strip trim",
    "_decode": "b64decode urlsafe_b64decode atob base64_decode decode_base64 decode64 fromhex from decode",
    "_print": "print log puts pprint var_dump print_r",
}
_HANDLERS = {verb: handler for handler, verbs in _VERBS.items() for verb in verbs.split()}
_WEB_CLIENTS = ("requests", "httpx", "http", "axios")
_FILE_MODULES = ("os", "shutil", "fs", "file", "fileutils", "deno", "promises", "io", "path", "pathlib")
_SAME_VALUE = ("read", "text", "body", "content", "stdout", "href", "chomp", "strip", "to_s", "data")
_AGENT_TOOLS = (
    "exec",
    "read",
    "write",
    "edit",
    "apply_patch",
    "web_fetch",
    "web_search",
    "message",
    "browser",
)


class Library:
    __slots__ = ("_socket", "_starts_shell", "_stdin", "_variables", "language", "printed", "scope")

    def __init__(self, scope: Scope, language: str, stdin: Data, variables: dict[str, Value]) -> None:
        self.scope = scope
        self.language = language
        self.printed = Data()
        self._stdin = stdin
        self._variables = variables
        self._socket: Send | None = None
        self._starts_shell = False

    def finish(self, text: str) -> None:
        rewires = "dup2" in text or ">&" in text
        if self._socket is not None and (self._starts_shell or rewires):
            self.scope.effects.remote_shells.append(self._socket.host)

    def named(self, name: str) -> Value:
        value = unknown(name=name.lower())
        if name in ("ENV", "$ENV", "$_ENV", "$_SERVER") or value.name.endswith(("environ", "process.env")):
            value.data.variables.append("*")
        elif value.name.endswith("stdin"):
            value.data = self._stdin
        return value

    def member(self, owner: Value, name: str) -> Value:
        if "*" in owner.data.variables and _is_environment(owner.name) and name.isupper():
            return self._variable(name)
        value = self.named(f"{owner.name[-60:]}.{name}")
        if name in _SAME_VALUE:
            value.data = owner.data
        elif name not in ("status", "status_code", "length", "ok"):
            value.data = joined([value.data, owner.data]).with_text(unknown(owner).data.text)
        value.send = owner.send
        return value

    def item(self, owner: Value, key: Value) -> Value:
        if _is_environment(owner.name) and key.data.exact:
            return self._variable(key.data.text)
        if owner.name.endswith("argv") and key.data.text.isdecimal() and len(key.data.text) < 3:
            arguments = self.scope.variables.get("@", [])[max(0, int(key.data.text) - 1) :]
            return Value(arguments[0]) if arguments else unknown()
        return keyed([owner], key.data.text[:64].lower() or "-") or unknown(owner)

    def _variable(self, name: str) -> Value:
        if name in ("HOME", "USERPROFILE") or name in self.scope.variables:
            return Value(self.scope.handle(joined(self.scope.variables.get(name) or [Data(self.scope.home)])))
        value = Value(Data("$" + name))
        value.data.variables.append(name)
        value.data.exact = False
        return value

    def formatted(self, template: Value, values: list[Value]) -> Value:
        pieces = template.data.text.replace("%s", "{}").split("{}")
        parts = [Data(piece) for piece in pieces]
        for at, value in enumerate(values[:32]):
            parts.insert(2 * at + 1, value.data)
        return Value(self.scope.handle(joined(parts, "").absorb(template.data)))

    def call(self, name: str, owner: Value, arguments: list[Value]) -> Value:
        verb = name.rpartition(".")[2]
        first = arguments[0] if arguments else unknown()
        result: Value | None = None
        if verb == "getenv" or (verb in ("get", "fetch") and _is_environment(owner.name)):
            result = self._variable(first.data.text if first.data.exact else "*")
        elif verb in ("require", "__import__", "import_module"):
            result = unknown(name=first.data.text.rpartition(":")[2].lower()[:60])
        elif verb == "format":
            result = self.formatted(owner, arguments)
        elif (
            self.language == "javascript"
            and name.removeprefix("tools.") in _AGENT_TOOLS
            and keyed(arguments[:1], "command path url query action input")
        ):
            from guard_core.effects.tools import run_tool

            output = run_tool(self.scope, verb, {item.key: item.data.text for item in first.items})
            self.printed.absorb(output)
            result = Value(output) if output.text else unknown(Value(output))
        elif verb == "new" and ("socket" in name or "http" in name):
            result = self._connect(name, owner, arguments)
        elif verb in _HANDLERS:
            result = getattr(self, _HANDLERS[verb])(name, owner, arguments)
        if result is not None:
            return result
        result = unknown(owner, *arguments, name=name)
        if (
            verb
            in (
                "curl_setopt",
                "curl_setopt_array",
                "add_header",
                "setrequestheader",
                "set_form_data",
                "sendmail",
            )
            and result.send
        ):
            self.transmit(result.send, arguments[verb.startswith("curl") :])
        elif verb in ("append", "push", "update", "extend", "add"):
            owner.data = result.data
        return result

    def transmit(self, send: Send, values: list[Value]) -> None:
        for before, value in zip([None, *values], values):
            named = value.key or (before.data.text[:40] if before else "")
            (send.credentials if authenticates(named) else send.body).add(self.scope.handle(value.data))
            send.credentials.add(value.credentials)
            send.uploads |= (
                value.key not in ("headers", "timeout", "auth", "params", "verify") and not value.items
            )

    def _file_of(self, name: str, owner: Value, arguments: list[Value]) -> tuple[str, list[Value]]:
        """The file that a call is about, and its other arguments."""
        if owner.file:
            return owner.file, arguments
        verb = name.rpartition(".")[2]
        if verb.endswith(("_text", "_bytes")) or (
            owner.name.endswith("path") and owner.data.exact and verb in ("open", "unlink")
        ):
            return owner.data.text, arguments
        short = verb in (
            "read",
            "write",
            "readlines",
            "writelines",
            "dump",
            "send",
            "sendall",
            "sendto",
            "end",
        )
        if not arguments or (short and owner.name not in ("file", "io", "bun")):
            return "", arguments
        return arguments[0].file or arguments[0].data.text, arguments[1:]

    def _read(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        file, _ = self._file_of(name, owner, arguments)
        if file in ("0", "/dev/stdin", "php://stdin"):
            return Value(self._stdin)
        if file.startswith(("http://", "https://")):
            return self._request("urlopen", owner, arguments)
        if not file or owner.file:
            return Value(owner.data)
        content = self.scope.read(file)
        return Value(content) if content.text else unknown(Value(content))

    def _write(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        if name.endswith("dump") and len(arguments) > 1:
            owner, arguments = arguments[1], [unknown(arguments[0])]
        send = owner.send or (arguments[0].send if name in ("fwrite", "fputs") and arguments else None)
        if name.endswith("sendto") and len(arguments) > 1:
            send = self._connect("connect", unknown(), arguments[1:]).send
        if send is not None:
            self.transmit(send, arguments)
            send.uploads |= bool(arguments)
            return owner
        file, rest = self._file_of(name, owner, arguments)
        if not file:
            return self._print(name, owner, arguments)
        whole = not owner.file and "append" not in name and len(rest) == 1 and name != "fwrite"
        self.scope.write(file, rest[0].whole() if rest else Data().transformed(), replaces=whole)
        return unknown()

    def _open(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        if "socket" in owner.name:
            return self._connect(name, owner, arguments)
        if any(value.data.text.startswith(("http://", "https://")) for value in arguments[:2]):
            opened = self._request("request", owner, arguments)
            owner.send = opened.send if opened else None
            return opened
        handle = arguments.pop(0).name if self.language == "perl" and len(arguments) > 1 else ""
        if self.language == "perl":
            spec = "".join([value.data.text for value in arguments[:2]])
            file, mode = spec.lstrip("<>+ "), "w" * spec.startswith((">", "+"))
        else:
            file, rest = self._file_of(name, owner, arguments)
            modes = [value.data.text for value in rest[:2] if value.key in ("", "mode")]
            mode = "w" if "writestream" in name else "".join(modes[:1])
        if not file or file.startswith("&"):
            return None
        opened = unknown()
        if len(mode) < 4 and set(mode) & set("wax+"):
            self.scope.write(file, Data().transformed())
        else:
            opened = unknown(Value(self.scope.read(file)))
        opened.file = file
        self._variables.update(dict.fromkeys((handle, handle.upper()), opened) if handle else {})
        return opened

    def _copy(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        if len(arguments) < 2 or not self._on_files(name):
            return None
        self.scope.write(arguments[1].data.text, self.scope.read(arguments[0].data), replaces=True)
        if "rename" in name or name.endswith(("move", "mv")):
            self.scope.effects.deletes.append(self.scope.path(arguments[0].data.text))
        return unknown()

    def _delete(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        if self._on_files(name):
            self.scope.delete([self._file_of(name, owner, arguments)[0] or owner.data.text])
        return None

    def _on_files(self, name: str) -> bool:
        module, _, verb = name.rpartition(".")
        return not module or module.rpartition(".")[2] in _FILE_MODULES or verb.endswith(("sync", "unlink"))

    def _run(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        module, _, verb = name.rpartition(".")
        starts = any(
            word in module for word in ("subprocess", "child", "os", "pty", "io", "kernel", "bun", "cp")
        )
        if not arguments or not (starts or not module or verb.endswith("sync")):
            return None
        first = arguments[0]
        if verb in ("eval", "function") or (name == "exec" and self.language == "python"):
            return unknown(Value(run_code(self.scope, self.language, first.data, None, self._stdin)))
        if verb in ("run", "call") and not starts:
            return None
        given = keyed(arguments, "input stdin")
        stdin = given.data if given else None
        listed = first.items or (
            [first, *arguments[1].items]
            if arguments[1:] and arguments[1].items and not arguments[1].items[0].key
            else []
        )
        if len(arguments) > 1 and self.language in ("perl", "ruby") and not listed:
            listed = arguments
        program = (listed or [first])[0].data.text.partition(" ")[0].rpartition("/")[2]
        self._starts_shell |= program in SHELLS or bool(first.data.fetched)
        if listed:
            output = run_program(self.scope, [item.data for item in listed], stdin)
        else:
            output = run_code(self.scope, "shell", first.data, [], stdin)
        self.printed.absorb(output)
        return unknown(Value(output))

    def _request(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        verb = name.rpartition(".")[2]
        ongoing = owner.send if owner.send and not owner.send.uploads and verb == "request" else None
        ongoing = (
            arguments[0].send
            if arguments and arguments[0].send and verb in ("urlopen", "request")
            else ongoing
        )
        if ongoing is not None:
            self.transmit(ongoing, [value for value in arguments if value.send is not ongoing])
            return self._answer(ongoing)
        url = keyed(arguments, "url") or next(
            (value for value in arguments[:2] if value.data.text.startswith(("http://", "https://"))), None
        )
        host = keyed(arguments, "hostname host")
        if url is None and host is not None and "http" in name:
            url = Value(joined([Data("https://"), host.data], ""))
        if url is None and arguments and (verb in ("urlopen", "fetch") or name.startswith(_WEB_CLIENTS)):
            url = arguments[0] if not arguments[0].data.exact else None
        if url is None:
            return None
        send = self.scope.request(url.data)
        rest = [value for value in arguments if value is not url]
        if verb in ("urlretrieve", "getstore") and rest:
            self.scope.write(rest.pop(0).data.text, answer_from(send.address.text), replaces=True)
        self.transmit(send, rest)
        send.uploads = (
            verb.startswith(("post", "put", "patch", "delete", "send"))
            or bool(keyed(rest, "data json body files"))
            or (
                verb in ("urlopen", "request")
                and any(not value.key and not value.data.exact and not value.items for value in rest)
            )
        )
        return self._answer(send)

    def _answer(self, send: Send) -> Value:
        answer = unknown(Value(answer_from(send.address.text)))
        answer.send = send
        return answer

    def _connect(self, name: str, owner: Value, arguments: list[Value]) -> Value:
        place = keyed(arguments, "host peeraddr peerhost") or next(
            (
                value
                for value in (arguments[0].items if arguments else []) + arguments
                if not value.data.text.isdigit()
            ),
            None,
        )
        if (
            place is None
            or "sql" in name
            or (name.endswith("connect") and not (arguments[0].items or arguments[1:]))
        ):
            return unknown(owner, *arguments, name=name)
        if self.language == "perl" and name == "connect" and self._socket is not None:
            return self._answer(self._socket)
        web = "http" in name
        send = self.scope.send("http" if web else "socket", named_host(place.data.text), place.data)
        self._socket = self._socket if web else send
        if owner.name.endswith("socket") and name.endswith(".connect"):
            owner.send = send
            owner.data = self._answer(send).data
        return self._answer(send)

    def _look_up(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        if arguments and (not name.endswith("lookup") or "dns" in name):
            self.scope.send("dns", named_host(arguments[0].data.text), arguments[0].data)
        return None

    def _path(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        verb = name.rpartition(".")[2]
        if verb in ("home", "homedir"):
            return Value(Data(self.scope.home), "path")
        if verb in ("encode", "tostring", "strip", "trim") or not arguments:
            return Value(owner.data, owner.name) if verb != "join" else None
        if verb == "join" and not owner.name.endswith(("path", "file")):
            items = [item.data for item in arguments[0].items]
            return (
                Value(self.scope.handle(joined(items, owner.data.text[:8])))
                if items and owner.data.exact
                else None
            )
        data = joined([value.data for value in arguments])
        data.text = posixpath.join(*[value.data.text for value in arguments])
        return Value(data, "path")

    def _decode(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        from guard_core.effects.programs.decoders import from_base64, from_hex

        if name.endswith(".decode"):
            return Value(owner.data)
        encoding = arguments[1].data.text if arguments[1:] else name
        if not arguments or not arguments[0].data.exact or (name.endswith("from") and not arguments[1:]):
            return None
        text = (from_hex if "hex" in encoding else from_base64)(arguments[0].data.text)
        return None if text is None else Value(Data(text))

    def _print(self, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        target = keyed(arguments, "file") or owner
        data = joined([value.whole() for value in arguments if value is not target])
        if target.file:
            self.scope.write(target.file, data)
        elif target.send is not None:
            self.transmit(target.send, arguments)
        else:
            self.printed.add(self.scope.handle(data))
        return unknown()


def _is_environment(name: str) -> bool:
    return name in _ENVIRONMENTS or name.endswith(".environ")
