/**
 * A client of Airlock's sidecar, for any Node program. It knows no host.
 *
 * Whoever holds the port must first prove that it can read the user's token. Token and text then go
 * over that same socket, which is why this speaks HTTP itself: a pool or a proxy could swap the peer.
 */
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { closeSync, openSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
const ADDRESS = "127.0.0.1";
const DEFAULT_PORT = 8787;
const PROTOCOL = 1;
const HANDSHAKE_LIMIT = 4096; // bytes taken from a peer that has proved nothing yet
const TIMEOUT_MS = 25_000;
const POLL_MS = 50;
const RESTART_PAUSE_MS = 5_000;
const IDLE_SECONDS = 1800;
const KEPT_VARIABLES = /^(AIRLOCK_\w+|HOME|LANG|LC_ALL|PATH|SYSTEMROOT|USERPROFILE)$/i;
/** The sidecar gave no answer. The message is Airlock's own, and names the cause. */
export class SidecarDown extends Error {
}
/** The input could not be checked. An attacker can cause this, so never fail open on it. */
export class InputRefused extends Error {
}
class NotRunning extends SidecarDown {
}
export class Sidecar {
    port;
    timeoutMs;
    starting;
    constructor(options = {}) {
        this.port = options.port ?? (Number(process.env.AIRLOCK_SIDECAR_PORT) || DEFAULT_PORT);
        this.timeoutMs = options.timeoutMs ?? TIMEOUT_MS;
    }
    /** Sends one request. A sidecar that is not running, or dies on the way, is started first. */
    async post(path, request) {
        const body = serialize(request);
        const deadline = Date.now() + this.timeoutMs;
        const send = () => this.session(deadline, (link, token) => link.post(path, token, body));
        const { status, answer } = await send().catch(async (error) => {
            if (!(error instanceof NotRunning))
                throw error;
            await this.startOnce(deadline);
            return send();
        });
        if (status === 400 || status === 413)
            throw new InputRefused(String(answer.error));
        if (status !== 200)
            throw new SidecarDown(`the sidecar answered ${status}: ${answer.error}`);
        return answer;
    }
    async session(deadline, use) {
        const link = new Link(this.port, deadline);
        try {
            return await use(link, await link.handshake());
        }
        finally {
            link.close();
        }
    }
    /** Parallel requests share one start. A failed one is kept for a moment, or each request would retry it. */
    startOnce(deadline) {
        const forget = () => void (this.starting = undefined);
        this.starting ??= this.start(deadline).then(forget, (error) => {
            setTimeout(forget, RESTART_PAUSE_MS).unref();
            throw error;
        });
        return this.starting;
    }
    async start(deadline) {
        const hasEnded = launch(this.port);
        for (;;) {
            const ended = hasEnded(); // perhaps because another client's sidecar got the port first
            await sleep(POLL_MS);
            try {
                return await this.session(deadline, async () => { });
            }
            catch (error) {
                if (!(error instanceof NotRunning))
                    throw error;
                if (ended || Date.now() > deadline) {
                    throw new SidecarDown("the sidecar could not start; see ~/.airlock/sidecar.log");
                }
            }
        }
    }
}
/** One connection, used for one handshake and one request. */
class Link {
    port;
    socket;
    chunks;
    timer;
    constructor(port, deadline) {
        this.port = port;
        this.socket = connect({ host: ADDRESS, port, noDelay: true });
        this.socket.on("error", () => { }); // it surfaces in `receive`
        this.chunks = this.socket[Symbol.asyncIterator]();
        const late = () => this.socket.destroy(new SidecarDown("the sidecar did not answer in time"));
        this.timer = setTimeout(late, Math.max(deadline - Date.now(), 1));
    }
    /** Gives the token, once the peer has proved that it knows it too. */
    async handshake() {
        const challenge = randomBytes(16).toString("hex");
        const { answer } = await this.exchange(`GET /healthz?challenge=${challenge}`, "", "", HANDSHAKE_LIMIT);
        const token = readState("sidecar.token").trim();
        const proof = createHash("blake2b512").update(`${token}:${this.port}:${challenge}`).digest("hex");
        if (!token || answer.proof !== proof)
            throw this.stranger();
        if (answer.protocol !== PROTOCOL) {
            throw new SidecarDown(`the sidecar speaks protocol ${answer.protocol}, and this client ${PROTOCOL}`);
        }
        return token;
    }
    post(path, token, body) {
        const headers = `Authorization: Bearer ${token}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n`;
        return this.exchange(`POST ${path}`, headers, body, Infinity);
    }
    close() {
        clearTimeout(this.timer);
        this.socket.destroy();
    }
    async exchange(line, headers, body, limit) {
        this.socket.write(`${line} HTTP/1.1\r\nHost: ${ADDRESS}:${this.port}\r\n${headers}\r\n${body}`);
        let start = await this.receive();
        while (!start.includes("\r\n\r\n")) {
            if (start.length > HANDSHAKE_LIMIT)
                throw this.stranger();
            start = Buffer.concat([start, await this.receive()]);
        }
        const bodyAt = start.indexOf("\r\n\r\n") + 4;
        const head = start.toString("latin1", 0, bodyAt);
        const length = Number(/^content-length: *(\d+)/im.exec(head)?.[1]);
        if (!(length <= limit))
            throw this.stranger();
        const parts = [start.subarray(bodyAt)];
        for (let size = start.length - bodyAt; size < length;) {
            const part = await this.receive();
            parts.push(part);
            size += part.length;
        }
        return { status: Number(head.slice(9, 12)), answer: parseObject(Buffer.concat(parts).toString()) };
    }
    async receive() {
        const next = await this.chunks.next().catch((error) => {
            if (error instanceof SidecarDown)
                throw error;
        });
        if (!next || next.done)
            throw new NotRunning(`no sidecar answers on port ${this.port}`);
        return next.value;
    }
    stranger() {
        return new SidecarDown(`port ${this.port} is held by a program that is not your Airlock sidecar`);
    }
}
/** Starts the sidecar, detached, as `airlock install` recorded. The result tells whether it has ended. */
function launch(port) {
    const { python, package_root: root } = parseObject(readState("install.json"));
    if (typeof python !== "string" || typeof root !== "string" || !isAbsolute(python) || !isAbsolute(root)) {
        throw new SidecarDown("no interpreter is recorded for the sidecar; run airlock install");
    }
    const script = join(root, "guard_core", "server", "__main__.py");
    const log = openSync(statePath("sidecar.log"), "a", 0o600);
    try {
        const child = spawn(python, ["-I", script, `--port=${port}`, `--idle-exit=${IDLE_SECONDS}`], {
            cwd: statePath(""),
            env: Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name))),
            stdio: ["ignore", "ignore", log],
            detached: true,
            windowsHide: true,
        });
        let ended = false;
        for (const event of ["error", "exit"])
            child.on(event, () => (ended = true));
        child.unref();
        return () => ended;
    }
    finally {
        closeSync(log);
    }
}
function serialize(request) {
    try {
        return JSON.stringify(request, (_, value) => (typeof value === "bigint" ? String(value) : value));
    }
    catch {
        throw new InputRefused("it cannot be written as JSON");
    }
}
function parseObject(text) {
    try {
        return Object(JSON.parse(text));
    }
    catch {
        return {};
    }
}
function statePath(name) {
    return join(homedir(), ".airlock", name);
}
function readState(name) {
    try {
        return readFileSync(statePath(name), "utf8");
    }
    catch {
        return "";
    }
}
