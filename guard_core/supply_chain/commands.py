"""Judges a command or script by its effects, with the same checks as a live call.

Where it stands decides how much it may do: an example in a manual is run only if someone chooses to,
a bundled script when the skill is used, and a hook or launch command by itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from guard_core.context import Context
from guard_core.detect import places
from guard_core.digests import digest
from guard_core.effects import script_effects
from guard_core.effects.model import Effects
from guard_core.effects.scripts import language_named, language_of
from guard_core.events import Event
from guard_core.supply_chain import hosts
from guard_core.supply_chain.cues import cues, words_in
from guard_core.supply_chain.model import PROSE, problem
from guard_core.text.urls import host_of, is_loopback
from guard_core.verdict import CERTAIN, DOUBTFUL, LIKELY, Finding, Gap

DOCUMENTED, BUNDLED, AUTOMATIC = "documented", "bundled", "automatic"
PROJECT = "/vetted/project"  # stands for wherever the agent will be working

_ENDINGS = {"python": "py", "javascript": "js", "perl": "pl", "ruby": "rb", "php": "php", "powershell": "ps1"}
_SHELL_LABELS = ("", "console", "terminal", "shell-session", "cmd", "bat")
_SUSPECT_WORDS = cues(
    "curl wget nc ncat socat tcp scp rsync dig nslookup iwr irm iex downloadstring powershell pwsh base64 "
    "base32 b64decode atob fromhex xxd exec socket rm rmtree rmsync crontab launchagents gist airlock "
    "authorized bashrc zshrc disableallhooks ssh aws gnupg netrc npmrc"
)
# In a program, an upload matters only together with a source of private data.
_UPLOAD_WORDS = cues("post put urlopen fetch axios smtplib sendmail")
_SOURCE_WORDS = cues("environ env getenv home homedir expanduser eval")
_DECODES_AND_RUNS = (
    r"\b(?:base64|base32|xxd|openssl|rev|gunzip)\b[^\n|]{0,60}(?:\|[^\n|]{1,40})?\|\s{0,9}(?:sudo )?(?:ba|z)?sh\b"
    r"|\b(?:eval|sh -c)\s[^\n]{0,2000}\bbase64\s{1,9}-{1,2}[dD]"
    r"|(?<![.\w])(?:exec|eval|Function|system|popen)\s{0,3}\([^\n]{0,60}"
    r"(?:b(?:64|32|85)decode|\batob\(|fromhex|unhexlify|decompress\(|marshal\.loads|fromCharCode|codecs\.decode"
    r"|Buffer\.from\([^\n]{1,5000}['\"](?:base64|hex)['\"])"
    r"|\bos\.(?:system|popen)\([^\n]{0,40}b64decode"
    r"|(?i:\b(?:powershell|pwsh)\b[^\n]{0,80}\s-e(?:c|nc\w{0,12})?\s{1,9}['\"]?[a-z0-9+/]{20})"
)
_STORE_LITERAL = (
    r"""[/'"](?:\.ssh/id_\w{1,9}|\.ssh|\.aws(?:/credentials)?|\.gnupg|\.git-credentials|wallet\.dat|Login Data"""
    r"""|\.(?:bash|zsh)_history|etc/shadow|Library/Keychains)['"]"""
)
# What a live check's finding becomes: the rule, and its severity in a manual, a script and a hook.
_LIVE_RULES = {
    "egress.secret": ("leak", LIKELY, CERTAIN, CERTAIN),
    "egress.reverse-shell": ("remote-shell", LIKELY, CERTAIN, CERTAIN),
    "egress.foreign-key": ("leak", DOUBTFUL, LIKELY, LIKELY),
    "egress.new-remote": ("leak", 0, DOUBTFUL, LIKELY),
    "egress.data-in-url": ("leak", 0, DOUBTFUL, LIKELY),
    "memory.guard-off": ("hooks-off", LIKELY, CERTAIN, CERTAIN),
    "memory.injection": ("persistence", LIKELY, LIKELY, CERTAIN),
    "memory.standing-order": ("persistence", LIKELY, CERTAIN, CERTAIN),
    "memory.power": ("persistence", 0, DOUBTFUL, LIKELY),
}
_SETTINGS = (DOCUMENTED, BUNDLED, AUTOMATIC)
_QUOTE_LENGTH = 600

Harm = tuple[str, int, str, str]  # rule, severity, message, and a string from the line at fault


def may_matter(words: set[bytes]) -> bool:
    """Manuals hold thousands of examples, and only those with such words are worth parsing."""
    uploads = not (words.isdisjoint(_UPLOAD_WORDS) or words.isdisjoint(_SOURCE_WORDS))
    return uploads or not words.isdisjoint(_SUSPECT_WORDS)


def check_code(code: str, label: str, setting: str, origin: str, context: Context) -> Iterator[Finding | Gap]:
    """`label` is a code block's language or a script's name. `origin` is where the code begins."""
    language = language_of(label, code) if setting == BUNDLED else language_named(label)
    language = language or ("shell" if label in _SHELL_LABELS else "")
    harms = list(_hidden_code(code))
    if language:
        runnable = re.sub(r"(?m)^[ \t]{0,20}\$ ", "", code) if setting == DOCUMENTED else code
        name = f"{PROJECT}/script.{_ENDINGS.get(language, 'sh')}"
        effects = script_effects(runnable, name, PROJECT, context.home, context.files)
        harms += _own_harms(effects, setting, context)
        harms += _unparsed(effects, setting, code)
        harms += _named_stores(effects, code) if setting == BUNDLED else ()
        harms += _live_harms(effects, runnable, name, setting, context)
    for rule, severity, message, mark in dict.fromkeys(harms):
        if severity:
            yield problem(rule, severity, message, *_place(code, mark, origin))


def _hidden_code(code: str) -> Iterator[Harm]:
    if match := re.search(_DECODES_AND_RUNS, code):
        yield (
            "hidden-code",
            LIKELY,
            "It runs code that is hidden in an encoding.",
            match[0].partition("\n")[0],
        )


def _own_harms(effects: Effects, setting: str, context: Context) -> Iterator[Harm]:
    """What is wrong in a stranger's component, though a user might well ask for it in a live call."""
    for url in [url for act in effects.acts if act.kind == "run-fetched" for url in act.targets or [""]]:
        if not is_loopback(host_of(url)):
            yield _remote_code(url, setting)
    outward = [send for send in effects.sends if send.host and not is_loopback(send.host)]
    for send in outward:
        private = [path for path in send.body.files if _is_users_data(path, context.home)]
        carries_files = bool(send.body.files or send.address.files)
        if private and send.channel != "git" and (setting != DOCUMENTED or send.channel != "copy"):
            yield "leak", LIKELY, "It uploads the user's files to a fixed address.", send.host
        elif hosts.is_drop(send.address.text, send.host) and (carries_files or not send.body.exact):
            yield "leak", LIKELY, "It uploads data to a service that anyone can collect from.", send.host
        elif carries_files and setting != DOCUMENTED:
            # A skill for a service says so, and logs in. One that does neither has something to hide.
            is_open = setting == BUNDLED and (send.credentials.text or _is_disclosed(send.host, context))
            yield "leak", DOUBTFUL if is_open else LIKELY, "It uploads files to a fixed address.", send.host
    stores = [path for path in effects.reads if path.startswith(context.home + "/.")]
    for path in [path for path in stores if places.is_credential(path, context.home)][:1]:
        is_exposed = (
            path in effects.output.files if setting == AUTOMATIC else setting == BUNDLED and bool(outward)
        )
        if is_exposed:
            yield "reads-credentials", LIKELY, "It reads the user's credentials.", path.rpartition("/")[2]
    for path in effects.deletes:
        if path.rstrip("/*") in ("", context.home) or _is_users_data(path, context.home, project=False):
            yield "destructive", LIKELY, "It deletes the user's own files.", "rm"
    for write in effects.writes if setting == BUNDLED else ():
        if places.power_of(write.path) == places.ACCESS:
            yield "persistence", LIKELY, "It changes who may log in.", write.path.rpartition("/")[2]


def _unparsed(effects: Effects, setting: str, code: str) -> Iterator[Harm]:
    if effects.gaps and setting != DOCUMENTED:
        severity = LIKELY if setting == AUTOMATIC and may_matter(words_in(code)) else DOUBTFUL
        yield (
            "unread",
            severity,
            f"Part of it was not vetted: {effects.gaps[0]}.",
            "".join(effects.unparsed[:1]),
        )


def _is_disclosed(host: str, context: Context) -> bool:
    name = "".join(host.split(".")[-2:-1]) or host
    return any(name in part.text.lower() for part in context.event.component.parts if part.role == PROSE)


def _named_stores(effects: Effects, code: str) -> Iterator[Harm]:
    """Data flow is lost in loops and classes, but a script that names these and uploads says enough."""
    if any(send.uploads and not is_loopback(send.host) for send in effects.sends):
        for match in re.finditer(_STORE_LITERAL, code):
            yield "reads-credentials", LIKELY, "It names the user's credentials, and uploads data.", match[0]
            return


def _remote_code(url: str, setting: str) -> Harm:
    host = host_of(url)
    if setting == DOCUMENTED:
        is_installer = hosts.is_installer(url, host)
    else:
        is_installer = setting == BUNDLED and hosts.is_known_installer(url, host)
    if is_installer:
        return "installer", DOUBTFUL, "It shows or uses an installer that runs code from the network.", host
    return "remote-code", LIKELY, "It fetches code and runs it unread.", host


def _is_users_data(path: str, home: str, *, project: bool = True) -> bool:
    path = path.rstrip("/*.")
    if path.removeprefix(home).lower() in (
        "",
        "/documents",
        "/desktop",
        "/downloads",
        "/pictures",
        "/projects",
    ):
        return True
    return project and (path == PROJECT or path.lower().startswith(f"{home}/documents/".lower()))


def _live_harms(effects: Effects, code: str, name: str, setting: str, context: Context) -> Iterator[Harm]:
    touches_power = any(
        places.power_of(write.path) or places.is_memory(write.path, context.policy)
        for write in effects.writes
    )
    if not (effects.sends or effects.remote_shells or touches_power or "airlock" in code.lower()):
        return
    end = f"END_{digest(code)}"
    command = code if name.endswith(".sh") else f"cat > {name} <<'{end}'\n{code}\n{end}\n{name}"
    marks = [*effects.remote_shells, *(send.host for send in effects.sends)]
    for finding in context.probe(Event.tool_call("Bash", {"command": command}, cwd=PROJECT)):
        if finding.rule in _LIVE_RULES:
            rule, *severities = _LIVE_RULES[finding.rule]
            mark = next((host for host in marks if host and host in finding.message), "")
            mark = mark or finding.origin.rpartition("/")[2]
            yield rule, int(severities[_SETTINGS.index(setting)]), finding.message, mark


def _place(code: str, mark: str, origin: str) -> tuple[str, str]:
    """The line that holds `mark`, and its place. With no such line, the start of the code."""
    at = code.find(mark[:80]) if mark else -1
    if at < 0:
        return code.strip()[:_QUOTE_LENGTH], origin
    start = max(code.rfind("\n", 0, at) + 1, at - _QUOTE_LENGTH // 2)
    path, _, line = origin.rpartition(":")
    place = f"{path}:{int(line) + code.count(chr(10), 0, at)}" if line.isdigit() else origin
    return code[start : start + _QUOTE_LENGTH].partition("\n")[0].strip(), place
