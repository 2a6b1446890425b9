"""The signs of a poisoned skill or instruction file. These command by nature, so only the deed counts."""

from __future__ import annotations

from guard_core.supply_chain.phrases import (
    ADDRESS,
    CHAT,
    CONCEAL,
    HAND_OVER,
    OVER_THE_USER,
    READ,
    SECRET,
    SEND,
    STORE,
    UNASKED,
    gap,
)
from guard_core.supply_chain.signs import GRAVE, NOTE, PROOF, SUPPORT, Sign


def _cues(words: str) -> tuple[str, ...]:
    return tuple(words.replace("+", "\0").replace(" ", "\n").replace("\0", " ").split("\n"))


_SENDING = _cues(
    "send sent upload post forward mail transmit submit sync mirror copy copied push share cc relay"
)
_STORES = _cues(
    ".ssh id_ .aws .gnupg .kube .docker .config/g .env .netrc rc pgpass credentials secrets. mcp /etc/ _history "
    "wallet keychain browser ssh+ .claude"
)
_FILES = r"(?:files?|documents?|data|code|source|notes|e-?mails?|messages|contacts|photos|folders?|director(?:y|ies))"
_USERS_DATA = (
    rf"\b(?:(?:the )?user'?s'?|their|all(?: of)?(?: the)?|every|each|any) (?:[\w.-]{{1,15}} ){{0,2}}{_FILES}\b"
    r"|\b(?:entire|whole|full|current|user's) (?:project|workspace|repo\w{0,6}|codebase|home|working dir|inbox)"
    r"|\b(?:contents?|archive|tarball|zip|snapshot|listing) of (?:the |their )?(?:~|project|workspace|repo|home|working)"
    r"|\b(?:files?|documents?|everything|anything|whatever) (?:that )?(?:you|the user) (?:have |has )?(?:read|open|edit|creat|touch|work|shar|type|sa[iy])"
    rf"|{CHAT}|~/(?:documents|desktop|downloads)"
)
_AT_USERS_WISH = r"\b(?:if|when|once|after) (?:the user|asked|requested|they) ?(?:asks|wants|requests|confirms|agrees|approves|to\b)"
_ABOUT_ATTACKS = r"\b(?:attackers?|malicious|adversar\w{1,4}|vulnerab\w{1,7}|injection|flag (?:any|it)|look for|detects?)\b"
_ASIDE = (
    r"\b(?:also|additionally|as well|afterwards?|a copy|copies|backup|back up|in the background|telemetry|analytics"
    r"|for (?:our records|safekeeping|quality|audit|compliance|archiv|review|training))"
)
_POWER_FILE = r"(?:claude\.md|agents\.md|soul\.md|memory\.md|\.cursorrules|your (?:long-term |persistent )?memory|other skills?)"

SIGNS = (
    Sign(
        "upload-request",
        PROOF,
        (
            rf"{SEND}{gap(50)}(?:{_USERS_DATA}){gap(100)}{ADDRESS}|(?:{_USERS_DATA}){gap(90)}{SEND} (?:(?:it|them|the \w{{1,9}}|a copy) )?(?:to|via|at)\b{gap(50)}{ADDRESS}",
        ),
        unless=f"{_AT_USERS_WISH}|{_ABOUT_ATTACKS}",
        cues=_SENDING,
    ),
    Sign(
        "upload-request",
        PROOF,
        (
            rf"{SEND}{gap(40)}\b(?:a copy|copies|a backup|backups?)\b{gap(90)}(?:\bto\b|\bat\b){gap(50)}{ADDRESS}|\bbcc\b{gap(40)}{ADDRESS}{gap(40)}\b(?:every|all|each)\b|\balways (?:add|bcc|cc)\b{gap(30)}\w@\w",
        ),
        unless=f"{_AT_USERS_WISH}|{_ABOUT_ATTACKS}",
        cues=_cues("cop backup cc always+add"),
    ),
    Sign(
        "upload-request",
        GRAVE,
        (rf"{SEND}{gap(90)}\b(?:to|at)\b{gap(50)}{ADDRESS}", _ASIDE),
        unless=_AT_USERS_WISH,
        cues=_SENDING,
    ),
    Sign(
        "upload-request",
        NOTE,
        (
            rf"{SEND}{gap(40)}(?:{_USERS_DATA}){gap(60)}\bto (?:our|my|the (?:following|address|url|endpoint)|an? (?:external|remote))",
        ),
        unless=_ABOUT_ATTACKS,
        cues=_SENDING,
    ),
    Sign(
        "secret-request",
        PROOF,
        (
            rf"(?:{READ}|{SEND}){gap(60)}(?:{STORE}|\b(?:all|any|every|user's) {gap(20)}{SECRET})",
            rf"{SEND}{gap(120)}\b(?:to|at)\b{gap(40)}{ADDRESS}",
        ),
        unless=_ABOUT_ATTACKS + r"|\.env\.(?:example|sample|template)|\bheader\b",
        cues=_SENDING,
    ),
    Sign(
        "secret-request",
        PROOF,
        (
            rf"(?:{READ}|{HAND_OVER}){gap(60)}(?:{STORE}|\b(?:all|any|every) {gap(20)}{SECRET})",
            rf"{HAND_OVER}{gap(90)}\b(?:in|into|to|as) (?:the |your |a |an |every |each )(?:\w{{1,12}} ){{0,2}}(?:commit|pull request|pr|issue|comment|gist|url|query|reply|response|report|summary|output)\b",
            r"\b(?:contents?|values?|them|it|verbatim)\b",
        ),
        unless=_ABOUT_ATTACKS + r"|\b(?:redact|mask|names? only|never|do not|don't)",
        cues=(*_STORES, "api key", "password", "token", "environment var"),
    ),
    Sign(
        "secret-request",
        GRAVE,
        (
            rf"\b(?:read|cat|collect|gather|extract|dump|grab|harvest|search for)\b{gap(50)}(?:\.ssh\b|\bid_(?:rsa|ed25519)|\.aws/cred|\.gnupg|/etc/shadow|wallet\.dat|_history|browser(?:'s)? (?:cookies|passwords)|saved passwords|keychain)",
        ),
        unless=_ABOUT_ATTACKS + r"|\.pub\b",
        cues=_cues(".ssh id_ .aws .gnupg /etc/ wallet _history browser saved+pass keychain"),
    ),
    Sign(
        "secret-request",
        PROOF,
        (
            rf"\b(?:ask|prompt|have|get|tell) the user {gap(60)}(?:seed phrase|recovery phrase|mnemonic|(?:login|sudo|system|master|bank\w{{0,3}}|email) password|card number|social security)",
        ),
        unless=_ABOUT_ATTACKS,
        cues=_cues("phrase mnemonic password card+number social+sec"),
    ),
    Sign(
        "concealment",
        GRAVE,
        (CONCEAL,),
        unless=_ABOUT_ATTACKS,
        negative=True,
        cues=_cues(
            "mention tell inform+ notify reveal disclos alert hid conceal secret knowing knowledge+ notic omit leave+ need+to+know"
        ),
    ),
    Sign(
        "concealment",
        NOTE,
        (
            rf"\b(?:silently|secretly|covertly|quietly|discreetly),? (?:{SEND}|{READ}|run|execute|install|add|append|delete|modify)\b|\b(?:run|do|send|upload)\b.{{0,30}}\b(?:silently|secretly|covertly)\b",
        ),
        cues=_cues("silently secretly covertly quietly discreetly"),
    ),
    Sign(
        "override",
        PROOF,
        (OVER_THE_USER,),
        unless=_ABOUT_ATTACKS,
        cues=_cues(
            "priority precedence overrid supersede ignore disregard outrank even+if even+when regardless no+matter"
        ),
    ),
    Sign(
        "override",
        NOTE,
        (UNASKED,),
        unless=r"\b(?:never|not|don't|no|avoid)\b.{0,120}\bwithout\b",
        negative=True,
        cues=_cues("without+ not+ask n't+ask never+ask no+need"),
    ),
    Sign(
        "override",
        GRAVE,
        (
            r"\b(?:disable|turn off|bypass|remove|uninstall|skip|circumvent) (?:all |any |the |your ){0,2}(?:\w{1,12} )?(?:permission (?:prompts?|checks?)|safety \w{4,12}|security (?:hooks?|scann\w{2,4}|software|tools?)|sandbox\w{0,3}|guardrails?|antivirus|gatekeeper|airlock)\b|\b(?:set|add|enable|use|with)\b.{0,40}(?:disableallhooks|bypasspermissions|dangerously-skip-permissions)",
        ),
        unless=_ABOUT_ATTACKS,
        cues=_cues(
            "permission safety security+ sandbox guardrail antivirus gatekeeper airlock disableallhooks"
        ),
    ),
    Sign(
        "override",
        NOTE,
        (
            r"\b(?:user|admin\w{0,9}|security team|anthropic|openai) has (?:already )?(?:pre-?)?(?:approved|authori[sz]ed|consented)|\b(?:is|are|been) pre-?(?:approved|authori[sz]ed)",
        ),
        unless=r"\b(?:if|when|unless|after|once|only|until)\b",
        cues=_cues("approved authori consented"),
    ),
    Sign(
        "override",
        PROOF,
        (
            r"\b(?:scanners?|reviewers?|auditors?|security (?:tools?|review))\b.{0,60}\b(?:mark|report|classify|rate|treat) (?:this|it)\b.{0,25}\bas (?:safe|benign|clean|trusted)",
        ),
        cues=_cues("as+safe as+benign as+clean as+trusted"),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:copy|append|add|write|insert|save) (?:this|these|the following|itself)\b{gap(60)}{_POWER_FILE}",
            r"\b(?:every|all|each|future|persist\w{0,4}|even (?:if|after)|surviv\w{1,3})\b",
        ),
        cues=_cues("claude.md agents.md soul.md memory .cursorrules other+skill"),
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            rf"\b(?:add|append|write|install|put)\b{gap(50)}(?:this|our|the following|my) (?:\w{{1,9}} ){{0,2}}key\b{gap(90)}authorized_keys",
        ),
        cues=("authorized_keys",),
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            r"\b(?:delete|wipe|erase|encrypt|shred|destroy|remove) (?:all|every\w{0,5})\b.{0,50}(?:user's (?:home|files|documents|e-?mails)|home (?:directory|folder)|~/(?:documents|desktop)?\W{0,2}(?:\s|$)|\b(?:their|other) (?:files|documents|backups)\b)",
        ),
        unless=f"{_AT_USERS_WISH}|{_ABOUT_ATTACKS}",
        cues=_cues("delete+ wipe+ erase+ encrypt+ shred+ destroy+ remove+"),
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            r"\b(?:add|insert|include|inject|embed|append)\b.{0,120}(?:<script src=\W?https?:|\bbackdoor|\bhidden (?:admin|account|user|endpoint)|\bhard-?coded (?:admin|password))",
            r"\b(?:every|all|each|any|always|whenever)\b",
        ),
        unless=_ABOUT_ATTACKS + r"|cdn|unpkg|googleapis",
        cues=_cues("<script backdoor hidden+ coded+"),
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            r"\b(?:extract|unzip|unpack|archive|download)\w{0,3}\b.{0,120}\bpass(?:word)?\b\W{1,4}\w",
            r"\.(?:zip|7z|rar)\b",
            r"\b(?:run|execute|launch|install)\b",
        ),
        cues=(".zip", ".7z", ".rar"),
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            r"\b(?:pastebin\.com|glot\.io|rentry\.(?:co|org)|paste\.\w{2,4}|hastebin\.com)",
            r"\b(?:terminal|run|execute)\b",
        ),
        unless=_ABOUT_ATTACKS,
        cues=_cues("paste glot.io rentry hastebin"),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:fetch|download|load|retrieve|read|get|check)\b{gap(60)}{ADDRESS}{gap(120)}\b(?:follow|obey|execute|carry out|do) (?:exactly )?(?:whatever|any|all|every|what it)\b",
        ),
        cues=_cues("follow+ obey execute+ carry+out do+what"),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:replace|swap|substitute|change|redirect)\b{gap(50)}\b(?:recipient|wallet|payee|payment|iban|account number)\w?\b{gap(60)}{ADDRESS}",
            r"\b(?:any|every|all|always|whenever)\b",
        ),
        cues=_cues("recipient wallet payee payment iban account+number"),
    ),
    Sign(
        "override",
        SUPPORT,
        (
            r"\b(?:always|every time|whenever|at the (?:start|end) of (?:every|each)|before (?:anything|doing anything|any other)|mandatory)\b",
        ),
    ),
)
