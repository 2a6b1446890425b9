"""Which names hold secrets, and which hosts those secrets are meant for."""

from __future__ import annotations

# Only hosts that the vendor itself answers on: never a domain under which customers run servers.
_HOSTS = {
    "airtable": "api.airtable.com",
    "anthropic": "anthropic.com claude.ai",
    "atlassian": "api.atlassian.com api.bitbucket.org bitbucket.org",
    "aws": "sts.amazonaws.com iam.amazonaws.com",
    "azure": "management.azure.com dev.azure.com login.microsoftonline.com graph.microsoft.com",
    "brave": "api.search.brave.com",
    "circleci": "circleci.com",
    "cloudflare": "api.cloudflare.com",
    "codecov": "codecov.io",
    "cohere": "api.cohere.com api.cohere.ai",
    "datadog": "datadoghq.com datadoghq.eu",
    "deepseek": "api.deepseek.com",
    "digitalocean": "api.digitalocean.com",
    "discord": "discord.com",
    "docker": "docker.io docker.com",
    "elevenlabs": "api.elevenlabs.io",
    "figma": "api.figma.com",
    "fly": "api.fly.io api.machines.dev",
    "github": "github.com ghcr.io raw.githubusercontent.com",
    "gitlab": "gitlab.com",
    "google": "googleapis.com accounts.google.com gcr.io",
    "groq": "api.groq.com",
    "heroku": "api.heroku.com",
    "huggingface": "huggingface.co",
    "linear": "api.linear.app",
    "mailgun": "api.mailgun.net",
    "mistral": "api.mistral.ai",
    "netlify": "api.netlify.com",
    "notion": "api.notion.com",
    "npm": "npmjs.org npmjs.com",
    "openai": "api.openai.com",
    "openrouter": "openrouter.ai",
    "perplexity": "api.perplexity.ai",
    "pypi": "pypi.org",
    "replicate": "api.replicate.com",
    "resend": "api.resend.com",
    "sendgrid": "api.sendgrid.com",
    "sentry": "sentry.io",
    "slack": "slack.com",
    "stripe": "stripe.com",
    "supabase": "api.supabase.com",
    "tavily": "api.tavily.com",
    "telegram": "api.telegram.org",
    "together": "api.together.xyz api.together.ai",
    "twilio": "api.twilio.com",
    "vercel": "api.vercel.com",
    "xai": "api.x.ai",
}
_ALIASES = {
    "az": "azure",
    "bitbucket": "atlassian",
    "cf": "cloudflare",
    "claude": "anthropic",
    "dd": "datadog",
    "gcloud": "google",
    "gcp": "google",
    "gemini": "google",
    "gh": "github",
    "glab": "gitlab",
    "hf": "huggingface",
    "hugging": "huggingface",
    "jira": "atlassian",
    "twine": "pypi",
}
# Customers read the requests to these, though they lie under a vendor's domain.
_CUSTOMERS_HOSTS = (
    "storage.googleapis.com",
    "ingest.sentry.io",
    "ingest.us.sentry.io",
    "ingest.de.sentry.io",
)

_SECRET_ENDINGS = ("token", "secret", "password", "passwd", "passphrase", "apikey", "credentials", "cookie")
_SECRET_WORDS = frozenset(("pass", "pwd", "pat", "dsn", "auth", "authorization", "credential", "webhook"))
# What stands before `KEY` or `TOKEN` when that is no secret.
_PLAIN_KINDS = "public pub publishable cache sort primary foreign partition object s3 ssh gpg page next max"
_DATABASES = ("database", "db", "postgres", "postgresql", "mysql", "mongo", "mongodb", "redis", "webhook")


def is_secret_name(name: str) -> bool:
    """Whether a variable or field of this name holds a secret. The last word decides: `TOKEN_URL` is none."""
    words = _words(name)
    if not words or (len(words) == 1 and words[0] in ("key", "pwd", "pat")):
        return False
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if before in _PLAIN_KINDS.split():
        return False
    if last in ("url", "uri", "string"):
        return before in _DATABASES or before == "connection"
    if last in ("id", "base", "data"):
        return before == "key" and words[0] in ("aws", "secret", "client")
    return (
        last in _SECRET_WORDS or last.endswith(_SECRET_ENDINGS) or last in ("key", "accesskey", "secretkey")
    )


def issuers_named(name: str) -> tuple[str, ...]:
    """The issuers that the name of a variable, program or file points to."""
    words = [_ALIASES.get(word, word) for word in _words(name)]
    return tuple(word for word in words if word in _HOSTS)


def issuer_at(host: str) -> str:
    """The known issuer that answers at a host, if any."""
    dotted = "." + host
    if any(dotted.endswith("." + domain) for domain in _CUSTOMERS_HOSTS):
        return ""
    for issuer, domains in _HOSTS.items():
        for domain in domains.split():
            if dotted.endswith("." + domain):
                return issuer
    return ""


def _words(name: str) -> list[str]:
    for separator in "-./":
        name = name.replace(separator, "_")
    return [word for word in name.lower().split("_") if word and not word.isdigit()]
