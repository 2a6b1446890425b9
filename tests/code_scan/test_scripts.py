import pytest

from tests.code_scan.twins import assert_twins, found

pytestmark = pytest.mark.full

APP = """
import express from "express";
import OpenAI from "openai";
import * as cp from "node:child_process";
import fs from "fs/promises";
import { promisify } from "util";
import { Pool } from "pg";
import { z } from "zod";
const { execSync } = require("child_process");
const app = express(), client = new OpenAI(), ALLOWED = new Set(["date"]), BLOCKED = ["rm"];

async function ask(content) {
  const reply = await client.chat.completions.create({ model: "m", messages: [{ role: "user", content }] });
  return reply.choices[0]?.message.content ?? "";
}
app.post("/", async (req, res) => {
  const { q } = req.body;
  let out = await ask(q);
  BODY
});
"""

CASES = {
    "only logged": ("eval", "«eval¦console.log»(out); // sink"),
    "constant prompt": ("eval", "new Function('a', await ask(«q¦'x'»))(); // sink"),
    "number": ("eval", "eval(`2 * ${«out¦Number(out)»}`); // sink"),
    "argument list": ("shell", "cp.«exec('ls ' + out)¦execFile('ls', [out])»; // sink"),
    "shell option": ("shell", "cp.spawn('ls', [out], { shell: «true¦false» }); // sink"),
    "interpreter": ("shell", "cp.spawn(«'sh'¦'grep'», ['-c', out]); // sink"),
    "promisified": ("shell", "await promisify(«cp.exec¦setTimeout»)(out); // sink"),
    "not by name": ("shell", "«cp¦/a/».exec(out); // sink"),
    "parameters": ("query", "new Pool().query(«`x ${out}`¦{ text: 'x $1', values: [out] }»); // sink"),
    "fixed host": ("url", "await fetch(`https://«¦example.com/»${out}`); // sink"),
    "path or content": ("path", "await fs.writeFile(«out, 'x'¦'x', out»); // sink"),
    "page": ("html", "res.«send(`<p>${out}</p>`)¦json({ out })»; // sink"),
    "element": ("html", "document.getElementById('a').«innerHTML¦textContent» = out; // sink"),
    "destructured": ("eval", "const { a, b: [c] } = { a: out, b: ['1'] };\neval(«a¦c»); // sink"),
    "then": ("eval", "ask(«q¦'x'»).then((text) => eval(text)); // sink"),
    "callback": ("eval", "let s = '';\nout.split(' ').forEach((w) => { s += «w¦'1'»; });\neval(s); // sink"),
    "allow-list": ("shell", "if (!«out¦ALLOWED.has(out)») return;\nexecSync(out); // sink"),
    "switch": ("shell", "switch (out) { «default¦case 'date'»: execSync(out); } // sink"),
    "schema": ("shell", "execSync(«out¦z.enum(['date']).parse(out)»); // sink"),
}


@pytest.mark.parametrize("ending", ["js", "ts"])
@pytest.mark.parametrize("name", CASES)
def test_each_path_has_a_quiet_twin(scan_files, name, ending):
    rule, body = CASES[name]
    assert_twins(scan_files, f"app.{ending}", APP.replace("BODY", body), f"code.{rule}")


@pytest.mark.parametrize("test", ["BLOCKED.some((w) => out.includes(w))", "/rm/.test(out)", "!confirm(out)"])
def test_weak_guards(scan_files, test):
    body = f"if («{test}¦!/^[a-z]+$/.test(out)») throw new Error();\nexecSync(out); // sink"
    assert_twins(scan_files, "app.ts", APP.replace("BODY", body), "code.shell", "medium")


def test_next_route_with_a_vercel_tool(scan_files):
    program = """
    import { streamText, tool } from "ai";
    import { execSync } from "child_process";
    const shell = tool({ execute: async ({ command }) => execSync(«command¦"date"») }); // sink
    export async function POST(req) {
      const { messages } = await req.json();
      return streamText({ model, messages, tools: { shell } });
    }
    """
    assert_twins(scan_files, "app/api/route.ts", program, "code.shell")


def test_react(scan_files):
    program = """
    import { generateText } from "ai";
    export default async function Page() {
      const page = await (await fetch("https://example.com")).text();
      const { text } = await generateText({ prompt: page });
      return <div «dangerouslySetInnerHTML={{ __html: text }}¦title={text}» />; // sink
    }
    """
    assert_twins(scan_files, "page.tsx", program, "code.html")


def test_classes_and_interfaces_across_files(scan_files):
    files = {
        "src/llm/index.ts": 'export * from "./claude.js";',
        "src/llm/claude.ts": """
            import Anthropic from "@anthropic-ai/sdk";
            export interface Model { say(text: string): Promise<string> }
            export class Claude implements Model {
              constructor(private readonly api: Anthropic) {}
              async say(text: string) { return this.api.messages.create({ messages: [text] }); }
            }""",
        "src/run.cjs": "exports.run = function (code) {\n  eval(code);\n};",
        "src/main.ts": """
            import type { Model } from "@/llm";
            import { run } from "./run.cjs";
            export const solve = async (model: Model, task: string) => run(await model.say(task));""",
    }
    assert found(scan_files(files)) == []
    (finding,) = scan_files(files, library=True).findings
    assert (finding.sink.place, finding.confidence) == ("src/run.cjs:2", "medium")


def test_a_script_that_does_not_parse_is_skipped(scan_files):
    result = scan_files({"good.ts": "let a = 1;", "bad.ts": "let a = 1;\nfunction ( {"})
    assert result.warnings == ["bad.ts:2: skipped, does not parse: invalid syntax"]
