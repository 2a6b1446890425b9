/**
 * Runs the plugin without OpenClaw, for `airlock doctor`: `node probe.js [PLUGIN_CONFIG_AS_JSON]`.
 * Each line of input is `{hook, event, context}`, and each line of output `{result, log}`.
 */
import { createInterface } from "node:readline";
import plugin from "./index.js";
const handlers = new Map();
const log = [];
plugin.register({
    pluginConfig: JSON.parse(process.argv[2] ?? "{}"),
    logger: { warn: (line) => log.push(line) },
    on: (hook, handler) => handlers.set(hook, handler),
    registerHook: (hook, handler) => handlers.set(hook, (_, context) => handler({ context }).then(() => context)),
    registerAgentToolResultMiddleware: (handler) => handlers.set("tool_result", handler),
});
for await (const line of createInterface({ input: process.stdin })) {
    const { hook, event, context } = JSON.parse(line);
    const result = await handlers.get(hook)?.(event, context);
    console.log(JSON.stringify({ result: result ?? null, log: log.splice(0) }));
}
