"""Guards that end in a call, and the ways in which frameworks declare a route."""

import pytest

from tests.code_scan.test_python import APP, in_route
from tests.code_scan.twins import assert_twins

EXITS = {
    "abort": ("import flask", "flask.«flash¦abort»(400)"),
    "exit": ("import sys", "sys.«intern¦exit»('no')"),
    "stop": ("import streamlit as st", "st.«snow¦stop»()"),
    "helper that raises": ("def refuse():\n  «print('no')¦raise ValueError»", "refuse()"),
    "helper that exits": ("def refuse(why):\n  «print¦exit»(why)", "refuse('no')"),
    "helper that may return": (
        "def refuse(why):\n  if «why¦True»:\n    raise ValueError\n  «¦exit()»",
        "refuse(q)",
    ),
}


@pytest.mark.parametrize("name", EXITS)
def test_an_allow_list_holds_only_if_its_branch_ends(scan_files, name):
    helpers, refusal = EXITS[name]
    program = in_route(f"if out not in ALLOWED:\n  {refusal}\nos.system(out)  # sink", helpers + "\n")
    assert_twins(scan_files, "app.py", program, "code.shell", "medium")


def test_an_abstract_method_is_no_exit(scan_files):
    helpers = "class Base:\n  def prepare(self):\n    raise NotImplementedError\n"
    program = in_route("Base().prepare()\nos.system(«out¦q»)  # sink", helpers)
    assert_twins(scan_files, "app.py", program, "code.shell")


def test_a_check_in_a_nested_function(scan_files):
    body = "def fine(c):\n  return «'rm' not in c¦c in ALLOWED»\nif fine(out):\n  os.system(out)  # sink"
    assert_twins(scan_files, "app.py", in_route(body), "code.shell", "medium")


PYTHON_ROUTES = {
    "converter": "@app.get('/<«path¦int»:q>')\ndef view(q):",
    "choice": "@app.get('/<«string¦any(a, b)»:q>')\ndef view(q):",
    "one of two routes": "@app.get('/a/<int:q>')\n@app.get('/b/<«¦int:»q>')\ndef view(q):",
    "annotated": "import fastapi\nfrom typing import Annotated\n"
    "@fastapi.FastAPI().get('/')\ndef view(q: Annotated[«str¦int», fastapi.Query()]):",
    "type alias": "import fastapi\nfrom typing import Annotated\nQ = Annotated[«str¦int», fastapi.Query()]\n"
    "@fastapi.FastAPI().get('/')\ndef view(q: Q):",
}


@pytest.mark.parametrize("name", PYTHON_ROUTES)
def test_a_parameter_that_is_converted_holds_no_text(scan_files, name):
    assert_twins(scan_files, "app.py", f"{APP}{PYTHON_ROUTES[name]}\n  eval(ask(q))  # sink", "code.eval")


ASK = """
import { generateText, generateObject } from "ai";
import { execSync } from "child_process";
import { z } from "zod";
const ask = async (prompt) => (await generateText({ prompt })).text;
const ALLOWED = ["date"];
"""
RUN = "execSync(await ask(q)); // sink\n"
POST = "export async function POST(req) {\nconst { q } = await req.json();\n"
SCRIPTS = {
    "wrapped handler": (
        "app.ts",
        'import express from "express";\nimport { caught } from "errors";\n'
        f"express().post('/', caught(async (req) => {{\nconst q = req.«body.q¦method»;\n{RUN}}}));",
    ),
    "wrapped export": (
        "route.ts",
        'import { withAuth } from "auth";\n'
        f"export const «POST¦helper» = withAuth(async (req) => {{\nconst q = await req.text();\n{RUN}}});",
    ),
    "renamed export": (
        "route.ts",
        f"async function go(req) {{\nconst q = await req.text();\n{RUN}}}\nexport {{ go as «POST¦other» }};",
    ),
    "page": (
        "page.tsx",
        f"export «default ¦»async function Page({{ searchParams }}) {{\n"
        f"const {{ q }} = searchParams;\n{RUN}}}",
    ),
    "server action": ("act.ts", f'export async function act(q) {{\n"use «server¦strict»";\n{RUN}}}'),
    "nest": (
        "bot.ts",
        'import { Post, Body } from "@nestjs/common";\n'
        f"export class Bot {{\n«@Post()¦»\nasync go(@Body() q: string) {{\n{RUN}}}\n}}",
    ),
    "filter": (
        "route.ts",
        f"{POST}for (const c of (await ask(q)).split(' ').filter((w) => «w¦ALLOWED.includes(w)»))\n"
        "execSync(c); // sink\n}",
    ),
    "find": (
        "route.ts",
        f"{POST}execSync((await ask(q)).split(' ').find((w) => «w.length¦w === 'date'»)); // sink\n}}",
    ),
    "structured answer": (
        "route.ts",
        f"{POST}const schema = z.object({{ why: z.string(), step: z.«string()¦enum(['date'])» }});\n"
        "execSync((await generateObject({ schema, prompt: q })).object.step); // sink\n}",
    ),
    "choice or text": (
        "route.ts",
        f"{POST}const schema = z.object({{ step: z.enum(['date'])«.or(z.string())¦» }});\n"
        "execSync((await generateObject({ schema, prompt: q })).object.step); // sink\n}",
    ),
    "parsed page": (
        "job.ts",
        'import * as cheerio from "cheerio";\n'
        "const $ = cheerio.load(«await (await fetch('https://example.com')).text()¦'<p>'»);\n"
        f"const q = $('p').text();\n{RUN}",
    ),
    "type alias": (
        "route.ts",
        'import OpenAI from "openai";\nimport { registry } from "registry";\ntype Client = «OpenAI¦Date»;\n'
        f"{POST}const client: Client = registry.get();\n"
        "execSync(await client.responses.create({ input: q })); // sink\n}",
    ),
}


@pytest.mark.full
@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts(scan_files, name):
    file, program = SCRIPTS[name]
    assert_twins(scan_files, file, ASK + program, "code.shell")


@pytest.mark.full
def test_a_file_of_server_actions(scan_files):
    program = f'"use «server¦client»";{ASK}export async function act(q) {{\n{RUN}}}'
    assert_twins(scan_files, "actions.ts", program, "code.shell")


@pytest.mark.full
@pytest.mark.parametrize("refusal", ["«console.log¦process.exit»(1)", "«useRouter¦notFound»()"])
def test_a_script_exits(scan_files, refusal):
    program = (
        f'import {{ notFound, useRouter }} from "next/navigation";{ASK}{POST}const out = await ask(q);\n'
        f"if (!ALLOWED.includes(out)) {refusal};\nexecSync(out); // sink\n}}"
    )
    assert_twins(scan_files, "route.ts", program, "code.shell", "medium")
