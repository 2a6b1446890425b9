/** Carries a framework's calls and results to the sidecar. Every decision is made over there. */
import { createHash } from "node:crypto";
import { InputRefused, Sidecar, SidecarDown } from "./sidecar.js";
const MOST_PROMPTS = 10_000; // remembered as heard
const heard = new Set();
export class Gate {
    options;
    sidecar;
    outage = "";
    constructor(options) {
        this.options = options;
        this.sidecar = new Sidecar({ port: options.port });
    }
    /** Why the call is refused, or "". `prompts` are all the user's messages so far. */
    async refusal(call, prompts) {
        for (const prompt of prompts)
            await this.hear(call.session, prompt);
        const verdict = await this.check({ event: "tool_call", ...fieldsOf(call), attended: false });
        if (typeof verdict === "string")
            return verdict && `This call is refused. ${verdict}`;
        return verdict.action === "ask" || verdict.action === "block" ? verdict.reason : "";
    }
    /** A clean result comes back as the same object. A changed one has been through JSON. */
    async clean(call, content) {
        const verdict = await this.check({ event: "tool_result", ...fieldsOf(call), content: content ?? null });
        if (typeof verdict === "string") {
            return { content: verdict ? `This result is withheld. ${verdict}` : content, note: "" };
        }
        const changed = verdict.findings.length > 0 && toJson(verdict.content) !== toJson(content);
        return { content: changed ? verdict.content : content, note: verdict.reason };
    }
    async hear(session, text) {
        const key = createHash("sha256").update(JSON.stringify([session, text])).digest("base64");
        if (heard.has(key))
            return;
        const verdict = await this.check({ event: "prompt", session, text, owner: this.options.owner });
        if (typeof verdict !== "string")
            heard.add(key);
        if (heard.size > MOST_PROMPTS)
            heard.delete(heard.values().next().value);
    }
    /** Without a verdict: why nothing may pass, or "" to fail open. */
    async check(request) {
        try {
            const verdict = await this.sidecar.post("/v1/check", { ...request, cwd: process.cwd() });
            this.outage = "";
            this.tell(verdict.notice);
            return verdict;
        }
        catch (error) {
            if (error instanceof InputRefused)
                return this.tell(`Airlock could not check it: ${error.message}.`);
            const cause = error instanceof SidecarDown ? error.message : `it failed with ${error.name}`;
            const state = this.options.failClosed ? "set to fail closed" : "nothing is being checked";
            const notice = `Airlock is down, and ${state} (${cause}).`;
            if (notice !== this.outage)
                this.outage = this.tell(notice);
            return this.options.failClosed ? notice : "";
        }
    }
    tell(line) {
        if (line)
            (this.options.onNotice ?? console.warn)(line);
        return line;
    }
}
/** Text with the note after it. JSON stays JSON, and so gets none. */
export function withNote({ content, note }) {
    return note && typeof content === "string" && !isJson(content) ? `${content}\n\n${note}` : content;
}
function fieldsOf({ session, id, tool, input }) {
    const named = typeof input === "object" && !Array.isArray(input);
    return { session, call_id: id, tool, arguments: named ? input : { input } };
}
function toJson(value) {
    return JSON.stringify(value, (_, each) => (typeof each === "bigint" ? String(each) : each));
}
function isJson(text) {
    try {
        return typeof JSON.parse(text) === "object";
    }
    catch {
        return false;
    }
}
