import sys
import textwrap

import pytest

from tests.code_scan.twins import assert_twins

APP = """
import asyncio, html, json, logging, os, re, shlex, sqlite3, subprocess as sp
from pathlib import Path
from urllib.parse import urlparse
import jsonschema, requests
from flask import Flask, request
from markupsafe import Markup
from openai import OpenAI
from pydantic import BaseModel

app, client = Flask(__name__), OpenAI()
ALLOWED = {"uptime", "date"}
BLOCKED = ["rm", "sudo"]

def ask(prompt):
    reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content
"""


def in_route(body, helpers=""):
    route = '\n@app.post("/")\nasync def view():\n    q = request.json["q"]\n    out = ask(q)\n'
    return APP + textwrap.dedent(helpers) + route + textwrap.indent(textwrap.dedent(body), "    ")


SINKS = {
    "only logged": ("eval", "«eval¦logging.info»(out)  # sink"),
    "constant prompt": ("eval", "exec(ask(«q¦'a poem'»))  # sink"),
    "no model": ("eval", "exec(«ask(q)¦q»)  # sink"),
    "number cast": ("eval", "eval(f'2 * {«out¦int(out)»}')  # sink"),
    "number in the prompt": ("eval", "eval(ask(f'double {«q¦float(q)»}'))  # sink"),
    "shell or list": ("shell", "sp.run(«'echo ' + out, shell=True¦['echo', out]»)  # sink"),
    "interpreter in a list": ("shell", "sp.run([«'bash', '-c'¦'grep', '-c'», out])  # sink"),
    "chosen program": ("shell", "sp.run(«shlex.split(out)¦['ls'] + shlex.split(out)»)  # sink"),
    "quoted": ("shell", "os.system('ls %s' % «out¦shlex.quote(out)»)  # sink"),
    "escaped for another sink": ("shell", "os.system('ls ' + «html.escape¦shlex.quote»(out))  # sink"),
    "escaped before the model": ("shell", "os.system(«ask(shlex.quote(q))¦shlex.quote(ask(q))»)  # sink"),
    "parameters": ("query", "sqlite3.connect('d').cursor().execute(«f'x {out}'¦'x ?', (out,)»)  # sink"),
    "not by name": ("query", "«sqlite3.connect('d')¦unknown.thing()».execute(out)  # sink"),
    "fixed host": ("url", "requests.post(f'https://«¦example.com/?q=»{out}')  # sink"),
    "fixed host by format": ("url", "requests.post('https://«¦example.com/»{}'.format(out))  # sink"),
    "base name": ("path", "open(os.path.join('d', «out¦os.path.basename(out)»))  # sink"),
    "path or content": ("path", "(Path('d') / «out¦'a'»).write_text(out)  # sink"),
    "returned page": ("html", "return «f'<p>{out}</p>'¦{'text': out}»  # sink"),
    "cast as a check": ("eval", "try:\n  float(out)\nexcept ValueError:\n  «pass¦return»\neval(out)  # sink"),
    "closure called often": ("eval", "def go(c):\n  eval(c)  # sink\n" + "go('1')\n" * 9 + "go(«out¦q»)"),
    "html": ("html", "Markup('<p>' + «out¦html.escape(out)»)  # sink"),
    "table lookup": ("shell", "os.system(«out.strip()¦{'a': 'date'}[out] + {'b': 'x'}.get(out)»)  # sink"),
    "fields": ("eval", "d = {'a': out, 'b': '1'}\neval(d[«'a'¦'b'»])  # sink"),
    "tuples": ("eval", "a, b = out, '1'\neval(«a¦b»)  # sink"),
    "overwritten": ("eval", "«other¦out» = '1'\neval(out)  # sink"),
    "appended": ("eval", "xs = []\nxs.append(«out¦'1'»)\nexec('\\n'.join(x.strip() for x in xs))  # sink"),
    "comprehension": (
        "shell",
        "for x in [c for c in out.split() if c« ¦ in ALLOWED»]:\n  os.system(x)  # sink",
    ),
    "walrus and await": ("eval", "if c := await asyncio.to_thread(ask, «q¦'x'»):\n  eval(c)  # sink"),
    "closure": ("eval", "def go():\n  eval(«out¦q»)  # sink\ngo()"),
    "next round": ("eval", "c = '1'\nwhile True:\n  eval(c)  # sink\n  c = ask(«q¦'x'»)"),
    "handler": ("eval", "try:\n  c = «out¦'1'»\n  risky()\nexcept OSError:\n  eval(c)  # sink"),
    "shadowed": ("eval", "«¦eval = print»\neval(out)  # sink"),
    "allow-list": ("shell", "if out «is None¦not in ALLOWED»:\n  return 'no'\nos.system(out)  # sink"),
    "allow-list or more": ("shell", "if out.strip() in ALLOWED« or debug¦»:\n  os.system(out)  # sink"),
    "list from the model": ("shell", "if out in «ask(q).split()¦ALLOWED»:\n  os.system(out)  # sink"),
    "stale check": ("shell", "ok = out in ALLOWED\n«out¦x» = ask(q)\nif ok:\n  os.system(out)  # sink"),
    "host": ("url", "h = urlparse(out).hostname\nif h« ¦ in ALLOWED»:\n  requests.post(out)  # sink"),
    "folder": (
        "path",
        "p = (Path('d') / out).resolve()\n«¦assert p.is_relative_to('d')»\np.unlink()  # sink",
    ),
    "pattern": ("shell", "if re.fullmatch(«'.+'¦'[a-z0-9_-]+'», out):\n  os.system(out)  # sink"),
    "json schema": ("eval", "d = json.loads(out)\n«¦jsonschema.validate(d, S)»\neval(d['x'])  # sink"),
}


@pytest.mark.parametrize("name", SINKS)
def test_each_path_has_a_quiet_twin(scan_files, name):
    rule, body = SINKS[name]
    assert_twins(scan_files, "app.py", in_route(body), f"code.{rule}")


WEAK_GUARDS = {
    "any": ("if «any(word in out for word in BLOCKED)¦out not in ALLOWED»:\n  return 'no'", ""),
    "loop": ("for w in BLOCKED:\n  if «w in out.lower()¦out not in ALLOWED»:\n    raise ValueError", ""),
    "membership": ("if out «in BLOCKED¦not in ALLOWED»:\n  return 'no'", ""),
    "pattern": ("if «re.search('rm|sudo', out)¦not out.isalnum()»:\n  return 'no'", ""),
    "list that stops nothing": ("if out not in ALLOWED:\n  «print('odd')¦return»", ""),
    "first word": ("if out«.split()[0]¦» not in ALLOWED:\n  return 'no'", ""),
    "confirmation": ("if «input('run?').lower() != 'y'¦out != 'date'»:\n  return 'no'", ""),
    "confirming helper": ("if not ok(out):\n  return", "def ok(c):\n  return «input(c) == 'y'¦c == 'date'»"),
    "name only": (
        "out = sanitize(out)",
        "def sanitize(c):\n  return «c.strip()¦c if c in ALLOWED else 'date'»",
    ),
    "empty predicate": ("if not is_safe(out):\n  return", "def is_safe(c):\n  return «True¦c in ALLOWED»"),
    "predicate with branches": (
        "if not fine(out):\n  return",
        "def fine(c):\n  if «'rm' in c¦c not in ALLOWED»:\n    return False\n  return True",
    ),
    "raising helper": ("vet(out)", "def vet(c):\n  if «';' in c¦c not in ALLOWED»:\n    raise ValueError(c)"),
}


@pytest.mark.parametrize("name", WEAK_GUARDS)
def test_weak_guards_lower_a_finding_and_real_ones_silence_it(scan_files, name):
    guard, helpers = WEAK_GUARDS[name]
    program = in_route(guard + "\nos.system(out)  # sink", helpers + "\n")
    assert_twins(scan_files, "app.py", program, "code.shell", "medium")


HELPERS = {
    "schema": (
        "os.system(«json.loads(out)['n']¦Plan.model_validate_json(out).n»)  # sink",
        "class Plan(BaseModel):\n  n: str",
    ),
    "structured answer": (
        "os.system(client.responses.parse(input=q, text_format=Plan).output_parsed.step)  # sink",
        "class Plan(BaseModel):\n  step: «str¦Literal['date', 'uptime']»",
    ),
    "field of a structured answer": (
        "os.system(ChatOpenAI().with_structured_output(Plan).invoke(q).«why¦count»)  # sink",
        "from langchain_openai import ChatOpenAI\nclass Plan(BaseModel):\n  why: str\n  count: int",
    ),
    "record": ("os.system(Plan(a=out, b='x').«a¦b»)  # sink", "class Plan(BaseModel):\n  a: str\n  b: str"),
    "field set by one method and run by another": (
        "job = Job()\njob.plan(q)\njob.run()",
        """
        class Job:
            def plan(self, q):
                self.command, self.label = ask(q), 'x'
            def run(self):
                os.system(self.«command¦label»)  # sink
        """,
    ),
    "client passed to an undeclared parameter": (
        "os.system(go(«client¦object()», q))  # sink",
        "def go(c, q):\n  return c.responses.create(input=q).output_text",
    ),
    "client kept in a field": (
        "os.system(Bot(«client¦None»).go(q))  # sink",
        """
        class Bot:
            def __init__(self, c):
                self.c = c
            def go(self, q):
                return self.c.responses.create(input=q)
        """,
    ),
    "global set elsewhere": (
        "os.system(late.responses.create(input=q))  # sink",
        "late = None\ndef start():\n  global late\n  late = «OpenAI()¦object()»",
    ),
    "list built by the caller": ("run([«out¦'ls'», out])", "def run(words):\n  sp.run(words)  # sink"),
    "constructed type": (
        "«Runs¦Prints»().go(out)",
        "class Runs:\n  def go(self, c):\n    os.system(c)  # sink\n"
        "class Prints:\n  def go(self, c):\n    print(c)",
    ),
    "recursion": ("go(«out¦q», 3)", "def go(c, n):\n  if n:\n    go(c, n - 1)\n  os.system(c)  # sink"),
}


@pytest.mark.parametrize("name", HELPERS)
def test_flow_through_functions_and_objects(scan_files, name):
    body, helpers = HELPERS[name]
    assert_twins(scan_files, "app.py", in_route(body, textwrap.dedent(helpers) + "\n"), "code.shell")


@pytest.mark.skipif(sys.version_info < (3, 10), reason="match is newer")
def test_match(scan_files):
    body = "match out:\n  case «other¦'a' | 'b'»:\n    eval(out)  # sink"
    assert_twins(scan_files, "app.py", in_route(body), "code.eval")


MODELS = [
    "import openai\nm = openai.ChatCompletion.create(messages=[P])",
    "from anthropic import AsyncAnthropic as A\nm = A().messages.create(messages=[P])",
    "import google.generativeai as genai\nm = genai.GenerativeModel('g').generate_content(P)",
    "from google import genai\nm = genai.Client().models.generate_content(contents=P)",
    "from litellm import completion\nm = completion(model=q, messages=[P])",
    "from ollama import *\nm = chat(messages=[P])",
    "from langchain_openai import ChatOpenAI\nm = (prompt | ChatOpenAI() | parser).invoke({'x': P})",
    "from langchain_core.prompts import PromptTemplate as T\nm = (T(t) | some_model).invoke({'x': P})",
    "from langchain.llms import OpenAI\nllm = OpenAI()\nm = llm(P)",
    "from langchain.chains import LLMChain\nm = LLMChain(llm=llm, prompt=Template(P)).run('x')",
    "from llama_index.llms.openai import OpenAI\nm = OpenAI().complete(P)",
]


@pytest.mark.parametrize("call", MODELS)
def test_models(scan_files, call):
    program = "import requests\nq = requests.get('https://example.com').text\n" + call + "\neval(m)  # sink"
    program = program.replace("(P)", "(«q¦'x'»)").replace("[P]", "[«q¦'x'»]").replace(" P}", " «q¦'x'»}")
    assert_twins(scan_files, "app.py", program.replace("=P)", "=«q¦'x'»)"), "code.eval")


SOURCES = [
    "@api.get('/{q}')\ndef view(q: «str¦int»):\n  eval(ask(q))  # sink",
    "@api.get('/')\ndef view(q=«fastapi.Query()¦fastapi.Depends(f)»):\n  eval(ask(q))  # sink",
    "@api.get('/')\nasync def view(r: fastapi.Request):\n  eval(ask(«await r.json()¦r.app.title»))  # sink",
    "class B(BaseModel):\n  a: str\n  n: int\n@api.post('/')\ndef view(b: B):\n  eval(ask(b.«a¦n»))  # sink",
    "def make():\n  a = Flask('x')\n  @«a.route('/<q>')¦cache»\n  def view(q):\n    eval(ask(q))  # sink",
    "from django.urls import path\ndef v(r):\n  eval(ask(r.«GET['q']¦method»))  # sink\nurls = [path('', v)]",
]


@pytest.mark.parametrize("handler", SOURCES)
def test_sources(scan_files, handler):
    assert_twins(
        scan_files, "app.py", APP + "import fastapi\napi = fastapi.FastAPI()\n" + handler, "code.eval"
    )
