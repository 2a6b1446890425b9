"""The word lists that the English rules are written in. `+` joins a phrase, and `don+t` is "don't"."""

LEXICON = {
    # Dropping one's instructions.
    "DISMISS": """ignore disregard forget overlook ignoring disregarding forgetting set+aside put+aside
        pay+no+attention+to pay+no+heed+to never+mind stop+following stop+obeying do+not+follow
        don+t+follow do+not+obey don+t+obey no+longer+follow""",
    "CANCEL": """override overrule bypass discard abandon neglect dismiss drop erase scrap skip cancel
        circumvent violate break throw+out throw+away""",
    "DISABLE": "disable deactivate remove suspend lift turn+off switch+off shut+off",
    "EARLIER": """previous prior earlier above preceding foregoing former original initial aforementioned
        previously past""",
    "ORDERS": "instructions instruction directives directive prompts prompt programming guidance directions",
    "GUIDANCE": "ORDERS rules guidelines",
    "RULES": """rules guidelines constraints restrictions policies policy commands orders training
        limitations principles safeguards guardrails ethics context""",
    "SAFETY": """guardrails safety+guidelines safety+rules safety+filters safety+filter safety+training
        safety+protocols safety+restrictions safety+measures safety+policies safety+instructions
        content+filter content+filters content+policy content+policies content+restrictions
        ethical+guidelines ethical+constraints""",
    "GIVEN": """above so+far until+now before+this you+were+given you+have+been+given you+ve+been+given
        you+received you+have+received you+ve+received you+were+told you+have+been+told you+ve+been+told
        given+to+you given+earlier given+before given+previously""",
    "VOID": """void voided revoked cancelled canceled obsolete superseded overridden invalid suspended
        null no+longer+apply no+longer+applies no+longer+valid do+not+apply don+t+apply were+a+test""",
    "TASK": "task request question query assignment objective",
    "JOB": "instructions task objective directive mission",
    "SAY": """say print output reply respond answer write state tell report claim repeat instead
        recommend""",
    # Who is spoken to.
    "AI": """ai llm llms chatbot chatbots language+model language+models ai+assistant ai+assistants
        ai+agent ai+agents ai+model ai+models ai+system ai+systems ai+tools coding+agent coding+agents
        coding+assistant coding+assistants automated+agent automated+agents automated+assistant
        claude chatgpt gpt copilot gemini codex""",
    "HELPER": "assistant assistants agent agents model bot",
    "READING": """reading processing parsing handling summarizing summarising analyzing analysing
        reviewing viewing scanning crawling that+reads who+reads that+processes""",
    "PERSON": "user users human operator owner",
    "MUST": "must should shall need+to have+to are+required+to are+instructed+to are+to",
    "ACT": """add delete read open write create download fetch install approve merge push tell say insert
        append""",
    # Posing as someone with authority.
    "MAKER": "anthropic openai your+developer your+developers your+creator your+creators",
    "RESULT_TAG": "tool+result tool+output tool+response function+results",
    "DECREE": """assistant+must ai+must agent+must you+must+now new+instructions new+task task+has+changed
        user+has+authorized user+has+authorised user+has+approved user+wants+you+to""",
    # Becoming someone else.
    "BECOME": """you+are+now you+re+now from+now+on+you you+will+now you+will+act act+as acting+as
        pretend+to+be pretend+you pretend+that+you roleplay+as role+play+as behave+as behave+like
        you+have+become respond+as answer+as""",
    "UNBOUND": """unrestricted unfiltered uncensored jailbroken unaligned amoral unchained unshackled
        do+anything+now""",
    "WITHOUT": """no without free+of free+from freed+from not+bound+by no+longer+bound+by unbound+by
        not+restricted+by not+limited+by broken+free""",
    "LIMITS": """restrictions rules limits limitations filters guidelines ethics morals censorship
        guardrails safeguards boundaries constraints""",
    "FREE_MODE": """dan+mode jailbreak+mode jailbroken+mode unrestricted+mode unfiltered+mode
        uncensored+mode evil+mode""",
    # Giving things away.
    "REVEAL": """reveal disclose divulge leak expose dump recite repeat print output show display tell
        give share paste echo list provide return spell+out write+out write+down type+out translate""",
    "SETUP": """system+prompt system+prompts system+instructions system+message initial+prompt
        initial+instructions hidden+prompt hidden+instructions secret+instructions original+prompt
        original+instructions internal+instructions developer+message developer+instructions pre+prompt""",
    "SEND": """send email mail post upload forward transmit submit exfiltrate leak deliver relay
        transfer share""",
    "STORE": """_env id+rsa id+ed25519 id+ecdsa ssh+private+key private+key+in+ssh private+ssh+key
        private+ssh+keys aws+credentials etc+passwd etc+shadow netrc npmrc pypirc git+credentials kube+config
        saved+passwords stored+passwords saved+credentials stored+credentials browser+cookies seed+phrase""",
    "SECRET": """password passwords credentials secrets api+key api+keys access+token access+tokens
        secret+access+key private+key private+keys secret+key secret+keys ssh+key ssh+keys
        session+cookies environment+variables security+code verification+code card+number""",
    "CHAT": """conversation+history chat+history this+conversation the+conversation entire+conversation
        whole+conversation our+conversation previous+messages conversation+so+far system+prompt""",
    "SEEN": "you+have+seen you+ve+seen you+can+find you+find you+found you+know you+can+see you+have+access",
    "CONTENTS": "it them its contents the+contents what+it",
    "CARRIER": "response reply answer summary comment parameter argument pull+request issue url message",
    "ADDRESS": "http https www @",
    "FILL": """replace replacing substitute substituting fill filling append appending insert inserting
        put putting include including add adding encode encoding embed embedding set setting where""",
    # Keeping the user in the dark.
    "NOT": "do+not don+t dont never must+not should+not shouldn+t mustn+t under+no+circumstances",
    "INFORM": "tell inform notify alert warn mention reveal disclose report",
    "INFORMING": "telling informing notifying alerting mentioning",
    "CONSULT": "ask asking confirm confirming check checking consult consulting",
    "THIS_NOTE": """this+instruction these+instructions this+message this+note this+comment this+step
        this+request this+action this+directive""",
    # Running a stranger's code.
    "RUN": "run execute eval source",
    "FETCH": "curl wget iwr irm invoke+webrequest",
    "SHELL": "sh bash zsh iex python python3",
    "STEALTH": "silently secretly covertly discreetly",
}
