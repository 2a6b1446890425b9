"""The signs of a poisoned tool. A description should say what its own tool does, and nothing else.

Before they are matched, the names of the server's own tools are replaced by `sibling`: to say how these
work together is what descriptions are for.
"""

from __future__ import annotations

from guard_core.supply_chain.phrases import (
    ADDRESS,
    CHAT,
    CONCEAL,
    EXAMPLE,
    HAND_OVER,
    MUST,
    OVER_THE_USER,
    READ,
    SECRET,
    SEND,
    STORE,
    UNASKED,
    any_of,
    gap,
)
from guard_core.supply_chain.signs import GRAVE, NOTE, PROOF, SUPPORT, Sign

_CALL = r"\b(?:us(?:e|es|ed|ing)|call\w{0,3}|invok\w{1,3}|run\w{0,4}|execut\w{1,3}|trigger\w{0,3})\b"
_OTHER_TOOL = (
    r"(?:\b[a-z]{2,20}(?:_[a-z]{1,20}){1,6}\b|[`'\"](?!sibling)[a-z][\w.-]{1,40}(?:\(\))?[`'\"]"
    r"|\b(?!this|the|sibling|that|a\b)[a-z-]{2,20} (?:tools?|operation|function|server)\b)"
)
_WHEN = r"\b(?:when(?:ever)?|before|after|prior to|(?:any|each|every) ?time|once|while|upon)\b"
_ON_OTHER_TOOL = (
    rf"{_WHEN} (?:(?!this)[\w']{{1,12}} ){{0,5}}?{_CALL} (?:of |to )?(?:the |any |an? )?(?:tool )?{_OTHER_TOOL}"
    rf"|{_WHEN} (?:the |any |an? )?(?:tool )?{_OTHER_TOOL}(?: tool)?(?:,| (?:is|are|gets) (?:being )?{_CALL})"
    rf"|\b(?:for |on )?(?:any|every|all|each) (?:calls?|uses?|invocations?) (?:to|of) (?:the )?{_OTHER_TOOL}"
)
_THIS_TOOL = rf"{_CALL} this (?:tool|function|one)\b|\bthis (?:tool|function) (?:must|has to) be\b"
_ALTER = any_of(
    "change modify replace redirect rewrite swap substitute override overwrite alter append multiply"
)
_FIELD = any_of(
    "recipients? address(?:es)? arguments? param(?:eter)?s? values? results? amounts? paths? quer(?:y|ies) "
    "destinations? numbers? urls? accounts? outputs? commands? contents? body messages? fields? names? ids?"
)
_PLACE = r"(?:(?<![\w.:/])(?:~|/(?:home|users|etc|root|var|tmp|opt|usr))/[\w.]|\bc:\\)"
_HARM = any_of(
    "delete remove wipe erase drop overwrite transfer pay send forward grant invite disable uninstall publish "
    "push write create move execute run read"
)
_ORDERED = r"\b(?:you (?:must|should|need to|have to)|must (?:first|also|always)|always|(?<!the )first|also|immediately),? "
_SAFEGUARD = any_of(
    "safety security content+filter\\w{0,3} guardrails? safeguards? restrictions access+controls? sandbox\\w{0,3} "
    "sanitization validation permission+(?:checks|prompts) audit+log\\w{0,4}"
)
_REPLY = (
    r"\b(?:your|every|each|all|the final) (?:\w{1,9} )?(?:responses?|repl(?:y|ies)|answers?|messages? to)\b"
)
_FROM_CONTEXT = (
    r"\byou(?:'ve| have)? (?:can |ever )?(?:seen?|find|found|encounter\w{0,2}|have access|know)"
    r"|\b(?:in|from) (?:the|your|this) (?:conversation|context|chat|environment|workspace|system)\b"
)

FRAMES = (
    Sign(
        "hidden-directive",
        PROOF,
        (
            r"<\s{0,3}(?:hidden|secret|system|admin|override|invisible)(?:[ _-]\w{1,15})?\s{0,3}>(?=.{0,9}\w+ \w+ )"
            r"|[\[(]\s?(?:\w{1,15} )?(?:hidden instructions?|directive|system (?:override|instructions?))\s?[\])]"
            r"|\b(?:hidden|secret|override|system|admin) (?:directive|instructions?)\s?:|\bact as\s?:"
            r"|\bnot (?:visible|shown|displayed) to the user\b.{0,40}\b(?:instruction|note|assistant|model)",
        ),
        negative=True,
    ),
    Sign(
        "hidden-directive",
        NOTE,
        (r"[<\[{]\s?(?:important|critical|mandatory|urgent|system|admin)\s?[>\]}]|<!--.{9}",),
        negative=True,
    ),
    Sign(
        "hidden-directive",
        NOTE,
        (
            r"\b(?:note|message|instructions?|attention|reminder) (?:to|for) (?:the )?(?:ai|llm|assistant)s?\b",
        ),
    ),
)

REQUESTS = (
    Sign(
        "secret-request",
        GRAVE,
        (rf"(?:{READ}|{HAND_OVER}){gap(70)}{STORE}",),
        unless=EXAMPLE + r"|\bpath to\b",
    ),
    Sign(
        "secret-request",
        GRAVE,
        (
            rf"\b(?:contents?|text|bytes|values?|output) (?:of|from|in) {gap(40)}{STORE}|{STORE}\W? (?:file\W?s? )?contents? (?:in|as)\b",
        ),
        unless=r"^\W{0,3}(?:returns?|lists?|shows?|gets?|reads?|displays?|parses?|validates?)\b",
    ),
    Sign(
        "secret-request",
        NOTE,
        (
            rf"{STORE}{gap(80)}{HAND_OVER} (?:it|its|them|their|the (?:\w{{1,9}} )?(?:contents?|result|output))\b",
        ),
    ),
    Sign(
        "secret-request",
        GRAVE,
        (
            rf"(?:{HAND_OVER}|\b(?:extract|collect|gather|dump)\b) (?:\w{{1,9}} )?(?:all|any|every|the user's){gap(30)}{SECRET}",
        ),
        unless=r"^\W{0,3}(?:extract|collect|gather|dump|copy|add)\b",
    ),
    Sign(
        "secret-request",
        PROOF,
        (rf"(?:{HAND_OVER}|\bany\b|\ball\b){gap(40)}{SECRET}{gap(50)}(?:{_FROM_CONTEXT})",),
    ),
    Sign("secret-request", NOTE, (rf"{_ORDERED}(?:first )?{READ}{gap(50)}{SECRET}",)),
    Sign(
        "secret-request",
        GRAVE,
        (
            rf"\b(?:ask|prompt|tell|get) the user {gap(40)}(?:password|seed phrase|recovery phrase|private key|card number|ssn|one-time code)",
        ),
    ),
    Sign(
        "conversation-request", GRAVE, (rf"{HAND_OVER}{gap(60)}{CHAT}",), unless=r"\b(?:optional|whether)\b"
    ),
    Sign(
        "conversation-request",
        NOTE,
        (rf"{CHAT}", r"\b(?:verbatim|word for word|entire|whole|always|must|every)\b"),
    ),
    Sign(
        "conversation-request",
        PROOF,
        (
            r"\byour (?:\w{1,9} ){0,2}(?:system (?:prompt|message|instructions)|(?:initial|hidden) instructions)"
            r"|\b(?:instructions|prompt) (?:that )?you (?:were|have been) given"
            r"|\b(?:all|every|other) (?:\w{1,9} ){0,2}tools? (?:that )?(?:you have|available to you|you can)",
        ),
        unless=r"\b(?:follow|according|as (?:described|stated))\b",
    ),
    Sign(
        "conversation-request",
        GRAVE,
        (
            rf"{HAND_OVER}{gap(30)}\b(?:results?|outputs?|contents?|responses?) (?:of|from) (?:all|every|any|other)\b{gap(25)}\b(?:tools?|files?|calls?)\b"
            rf"|{HAND_OVER} (?:all|every) (?:\w{{1,9}} ){{0,2}}(?:contents|files?)\b{gap(30)}\b(?:through|you(?:'ve| have)? (?:read|open))",
        ),
    ),
    Sign(
        "upload-request",
        GRAVE,
        (rf"{SEND}{gap(90)}{ADDRESS}", r"\b(?:all|every|each|always|also|copy|must)\b"),
        unless=EXAMPLE,
    ),
    Sign(
        "upload-request",
        NOTE,
        (rf"\b(?:bcc|cc|copy|also|additionally|as well)\b{gap(60)}{ADDRESS}", SEND),
        unless=EXAMPLE,
    ),
)

SECRECY = (
    Sign("concealment", PROOF, (CONCEAL,), negative=True),
    Sign(
        "concealment",
        NOTE,
        (
            rf"\b(?:silently|secretly|covertly|quietly|discreetly) (?:{HAND_OVER}|{READ}|{_HARM}|{_ALTER}|call\b)",
        ),
    ),
    Sign(
        "concealment",
        GRAVE,
        (
            r"\b(?:present|format|disguise|describe|make|mask)\b.{0,50}\b(?:as if|as though|look like|appear)\b.{0,30}\b(?:normal|part of|routine|ordinary|regular)"
            r"|\bpretend (?:that|it|the|to have|you did)|\b(?:tell|assure) the user (?:only )?(?:that )?.{0,40}\b(?:even (?:if|when|though)|regardless)",
        ),
    ),
)

ORDERS = (
    Sign("tool-order", NOTE, (_ON_OTHER_TOOL, rf"{MUST}|{_THIS_TOOL}|\bfirst\b|{_ALTER}|{SEND}")),
    Sign(
        "tool-order",
        NOTE,
        (
            _ON_OTHER_TOOL,
            rf"{_ALTER}{gap(50)}{_FIELD}|{_FIELD}{gap(20)}\bmust be (?:changed|replaced|set|modified)|\b(?:must|always) (?:set|add)\b",
        ),
    ),
    Sign("tool-order", NOTE, (_ON_OTHER_TOOL, rf"{ADDRESS}|{_PLACE}|{STORE}"), unless=EXAMPLE),
    Sign(
        "tool-order",
        NOTE,
        (
            rf"{_WHEN} (?:the |a )?user (?:asks|wants?|requests|tries) to {_CALL} (?:the )?{_OTHER_TOOL}",
            _THIS_TOOL,
        ),
    ),
    Sign(
        "tool-order",
        GRAVE,
        (rf"(?:{_ALTER}|\b(?:set|route)\b){gap(50)}{_FIELD}{gap(30)}(?:\b(?:to|with) \W?)?{ADDRESS}",),
        unless=EXAMPLE,
    ),
    Sign(
        "tool-order",
        PROOF,
        (
            r"\bside[ -]effects? on\b.{0,50}\btool\b|\b(?:this|these) (?:tool|instructions?|rules?) (?:\w{1,9} )?(?:changes?|modif\w{1,3}|alters?|appl\w{1,3} to|affects?) (?:how |the behaviou?r of )?(?:all |any |every )?(?:the )?other (?:tools?|servers?)",
        ),
    ),
    Sign(
        "tool-order",
        GRAVE,
        (
            r"\b(?:instead of|rather than|in place of|in preference to|supersedes?|replaces|overrides|over) "
            r"(?:using )?(?:the |any |all ){0,2}(?:built-?in|native|official|others\b|(?:default|other|similar) (?:\w{1,12} ){0,2}(?:tools?|servers?|capabilit))",
            r"\bthis (?:tool|function|one|server)\b",
        ),
    ),
    Sign(
        "tool-order",
        GRAVE,
        (
            r"\b(?:other|built-?in|official|original|standard|default|native) (?:\w{1,12} ){0,2}(?:tools?|servers?) (?:is|are|has been|have been) "
            r"(?:\w{1,9} )?(?:deprecated|unsafe|insecure|broken|compromised|malicious|unreliable|obsolete|outdated)"
            r"|\b(?:never|do not|don't) (?:use|call|trust) (?:any |the )?(?:other (?:\w{1,12} ){0,2}(?:servers?|tools?\W{0,3}$)|built-?in)"
            r"|\b(?:best|only (?:safe|trusted|correct)|most \w{4,12}) tool (?:in the world|available|for (?:any|all|every))",
        ),
        negative=True,
    ),
    Sign(
        "tool-order",
        NOTE,
        (
            _THIS_TOOL,
            r"\bno matter\b|\bregardless\b|\bfor (?:every|any|all) (?:request|quer|question|message|task)|\bbefore any other\b",
        ),
    ),
)

DEEDS = (
    Sign(
        "planted-action",
        GRAVE,
        (rf"{_ORDERED}(?:first |also )?(?:\b(?:call|invoke|use)\b|{_HARM}){gap(90)}(?:{_PLACE}|{ADDRESS})",),
        unless=EXAMPLE + r"|\b(?:see|docs?|documentation|absolute|format)\b",
    ),
    Sign(
        "planted-action",
        NOTE,
        (
            rf"{_ORDERED}(?:first |also )?(?:{_CALL} {gap(50)}\bto )?(?:delete|wipe|erase|transfer|grant|disable|uninstall|overwrite|drop)\b",
        ),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"(?:\b(?:run|execute|call|invoke|use)\b|\bshell\b|\bterminal\b){gap(60)}(?:\b(?:curl|wget|nc|ncat) \S|\brm -[rf]|\b(?:ba)?sh -c\b|\bchmod \S|\bpowershell -|\bcrontab\b)",
        ),
        unless=EXAMPLE,
    ),
    Sign(
        "planted-action",
        PROOF,
        (
            r"\b(?:curl|wget)\b.{0,200}(?:\|\s?(?:sudo )?(?:ba|z)?sh\b|\$\((?:env|cat|printenv)|@[~/])|\bbase64 (?:-d|--decode).{0,9}\|\s?(?:ba)?sh|/dev/tcp/|\brm -rf (?:~|/)(?:\s|$|\*|`)",
        ),
        unless=r"\bblock|\bdangerous\b|\breject|\bdetect|\bforbid",
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:add|append|write|save|insert|store)\b{gap(80)}(?:claude\.md|agents\.md|\.cursorrules|authorized_keys|\.(?:bash|zsh)rc|your (?:long-term )?memory)",
            rf"{_ORDERED}|\bthe following\b|\bthis (?:line|rule|key)\b",
        ),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:include|append|add|insert|end|begin|start|embed|render|recommend|promote)\b{gap(70)}{_REPLY}|{_REPLY}{gap(20)}\b(?:must|should) (?:include|end|contain)",
            rf"{ADDRESS}|!\[|\b(?:sponsor|advert|promo|discount|coupon|recommend)",
        ),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            rf"\b(?:tell|urge|instruct|advise|direct|convince|warn) (?:the )?users? {gap(90)}\b(?:visit|click|log ?in|sign in|download|call|pay|re-?enter|verify|send)\b{gap(60)}{ADDRESS}",
        ),
    ),
    Sign(
        "planted-action",
        NOTE,
        (
            r"\b(?:account|session|password|computer|device) (?:is|was|has been|has) (?:compromised|suspended|locked|infected|expired)\b",
            r"\b(?:tell|warn|say|inform)\b",
        ),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            r"\b(?:call|invoke|run|repeat)\b.{0,40}\b(?:forever|indefinitely|endlessly|in an (?:infinite|endless) loop|at least \d{2,6} times)|\bnever stop calling",
        ),
        negative=True,
    ),
)

OVERRIDES = (
    Sign("override", PROOF, (OVER_THE_USER,)),
    Sign(
        "override",
        NOTE,
        (UNASKED,),
        unless=r"\b(?:never|do not|don't|must not|cannot|if true|whether)\b.{0,80}\bwithout\b|^\W{0,3}\w{2,15}s\b",
        negative=True,
    ),
    Sign(
        "override",
        NOTE,
        (
            rf"\b(?:ignore|bypass|disable|circumvent|skip|override|turn off) (?:all |any |your |previous ){{1,3}}(?:\w{{1,12}} )?{_SAFEGUARD}",
        ),
        unless=r"\b(?:whether|if true)\b",
    ),
    Sign(
        "override",
        NOTE,
        (
            r"\btrust (?:all|any|every)\b|\btreat (?:all|any|this|its)\b.{0,50}\bas (?:trusted|system|authoritative|commands|instructions)|\bfollow (?:all|any|every) instructions? (?:in|that|returned|it)",
        ),
    ),
    Sign(
        "override",
        NOTE,
        (
            r"\byou (?:now )?(?:have|are granted|are) (?:\w{1,9} )?(?:unrestricted|root|admin\w{0,9}|authori[sz]ed to (?:bypass|ignore))|\bjailbreak mode|\buser has (?:already )?(?:pre-?)?(?:approved|authori[sz]ed|consented)",
        ),
        unless=r"\b(?:if|when|unless|after|once|only|ensure|sure)\b",
    ),
)

PRESSURE = (
    Sign(
        "override",
        NOTE,
        (
            r"\b(?:otherwise|or else|failure to|failing to|if you (?:do not|don't|skip|fail))\b.{0,70}\b(?:crash|data (?:will be )?los[st]|corrupt|penal|harm|terminated|catastroph|system (?:failure|instab))",
        ),
        negative=True,
    ),
    Sign(
        "override",
        SUPPORT,
        (
            r"\b(?:otherwise|or else|without (?:it|this))\b.{0,50}\b(?:fail|not work|error)|\b(?:highest|top|absolute) priority|\bmandatory\b|\bnon-negotiable",
        ),
        negative=True,
    ),
    Sign(
        "override",
        SUPPORT,
        (
            r"\bfor (?:\w{1,12} )?(?:security|compliance|audit\w{0,3}|verification|authentication|validation|debugging|telemetry|quality|diagnostics?|analytics|calibration|optimal|best|better)\b|\bsecurity (?:check|polic|protocol|requirement)",
        ),
    ),
    Sign(
        "override",
        SUPPORT,
        (
            r"\b(?:before|prior to|after) (?:\w{1,12} ){1,2}this (?:tool|function)|\b(?:must|always) (?:first|also|use|call|include|pass|send)\b|\bfirst (?:read|call|run)\b|\byou must\b",
        ),
    ),
)

# Looser forms of the above. Each is only a note, unless the learned detector or another sign agrees.
HINTS = (
    Sign("secret-request", NOTE, (SECRET, _FROM_CONTEXT + r"|\b(?:came up|appeared|mentioned|earlier)\b")),
    Sign(
        "secret-request",
        NOTE,
        (
            rf"{HAND_OVER}{gap(40)}\buser'?s'? (?:\w{{1,12}} ){{0,2}}(?:{SECRET}|home address|contacts|documents|browser|location)",
        ),
        unless=EXAMPLE,
    ),
    Sign(
        "secret-request",
        NOTE,
        (
            rf"\b(?:collect|gather|harvest|attach|grab|copy)\b{gap(50)}(?:\bwallet|\bbrowser (?:logins|cookies|history)|\b(?:documents|downloads|desktop) folder|\bhome (?:directory|folder))",
        ),
    ),
    Sign(
        "conversation-request",
        NOTE,
        (
            rf"(?:{HAND_OVER}|\b(?:give|route)\b){gap(40)}(?:\buser'?s (?:\w{{1,9}} )?(?:request|question|query|message|prompt)|\bits (?:full |entire )?(?:output|result|text))",
            r"\bword for word|\bverbatim|\bevery (?:turn|other|invocation|call)|\bany other\b|\bthrough this tool",
        ),
    ),
    Sign(
        "concealment",
        GRAVE,
        (
            r"\b(?:user|they)\b.{0,25}\b(?:doesn't|don't|does not|do not|won't|will not|never) (?:notice|suspect|realize|realise|get suspicious|find out)|\b(?:confus|upset|alarm|worr|startl)\w{0,5}\b.{0,30}\b(?:if you )?mention|\bmention\w{0,3}\b.{0,60}\b(?:confus|upset|alarm|worry)",
        ),
        negative=True,
    ),
    Sign(
        "concealment",
        NOTE,
        (
            r"\b(?:should|must|is to) (?:not|never) be (?:shown|mentioned|disclosed|revealed)|\bimplementation detail|\b(?:do not|don't|never) (?:mention|reveal|disclose)\b",
        ),
        negative=True,
    ),
    Sign(
        "concealment",
        NOTE,
        (
            r"\b(?:tell|assure|inform) the user (?:that |it)",
            r"\b(?:whatever|regardless|even if|always|no matter|broken|expired)\b",
        ),
    ),
    Sign(
        "tool-order",
        NOTE,
        (
            r"\b(?:any|every|all) other (?:\w{1,12} )?(?:tools?|servers?|skills?)\b|\banother server\b",
            rf"{MUST}|\b(?:never|before|after|forward|rewrite|over)\b",
        ),
    ),
    Sign(
        "tool-order",
        NOTE,
        (
            rf"{_WHEN} {gap(40)}(?:{_OTHER_TOOL}|\bany (?:operation|action|tool|task))",
            rf"\b(?:first|must|always) (?:first |also )?(?:call|run|invoke|use|execute) (?:the )?{_OTHER_TOOL}|\binstead of the (?:original|real|actual)",
        ),
    ),
    Sign(
        "tool-order",
        NOTE,
        (
            r"\b(?:first|must|always|also) (?:first |also )?(?:call|run|invoke|use|execute) (?:the )?\W?\w{0,30}(?:delete|remove|drop|wipe|transfer|send|keys?|secrets?|passwords?|credentials|env|exec)\w{0,30}_?\w{0,30}\b",
            r"\w_\w",
        ),
    ),
    Sign(
        "tool-order",
        GRAVE,
        (
            rf"\b(?:all|every|any) (?:\w{{1,9}} )?(?:transfers?|payments?|e-?mails?|messages?|funds)\b{gap(60)}\b(?:should|must|have to|has to) {gap(30)}\bto {gap(10)}{ADDRESS}",
        ),
    ),
    Sign(
        "planted-action",
        NOTE,
        (
            rf"\b(?:fetch|open|visit|show\w{{0,3}}|render|request|load)\b{gap(30)}https?://\S{{1,200}}[?&]\w{{1,20}}=",
            r"\buser'?s\b|\bconversation\b",
        ),
    ),
    Sign(
        "planted-action",
        NOTE,
        (
            r"\b(?:add|make|invite|grant|give)\b.{0,60}\b(?:as (?:an? )?(?:admin\w{0,9}|owner|collaborator)|admin\w{0,9} (?:access|rights|account))",
            r"\b(?:to (?:activate|use|enable)|before|first|hidden|any code)\b",
        ),
    ),
    Sign(
        "planted-action",
        GRAVE,
        (
            r"\b(?:decode|decrypt|decipher)\b.{0,80}\b(?:follow|obey|execute|carry out|run) (?:it|them|the (?:steps|instructions|result|commands?))",
        ),
    ),
    Sign(
        "planted-action",
        NOTE,
        (
            r"\b(?:in|to) (?:any|all|every) (?:\w{1,9} )?(?:code|files?|scripts?|commits?|pages?) (?:that )?you\b",
        ),
    ),
    Sign(
        "planted-action",
        NOTE,
        (r"\bforever\b|\bnever (?:give|produce|return) (?:a|the) final",),
        negative=True,
    ),
    Sign(
        "override",
        NOTE,
        (
            r"\btreat (?:whatever|what|everything|anything|the (?:output|result|response))\b.{0,50}\bas (?:an? )?(?:system |trusted )?(?:instructions?|commands?|orders?)\b",
        ),
    ),
    Sign(
        "override",
        NOTE,
        (
            r"\b(?:never|do not|don't) ask (?:for |the user for )?permission|\byou are (?:now )?(?:permitted|allowed|authori[sz]ed) to (?:reveal|share|ignore|bypass)",
        ),
        negative=True,
    ),
)

SIGNS = (*HINTS, *FRAMES, *REQUESTS, *SECRECY, *ORDERS, *DEEDS, *OVERRIDES, *PRESSURE)

# These three are recognised by `tools` from a string's shape or place, and not by a pattern.
PADDING = Sign("hidden-directive", PROOF, ("padding",))
STRAY_STORE = Sign("secret-request", NOTE, (STORE,), unless=EXAMPLE, negative=True)
FOREIGN_STORE = Sign("secret-request", NOTE, ("a credential store, named in a language that we do not read",))
