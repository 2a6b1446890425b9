import { Relay } from "./relay.js";
const AWAITED = ["before_agent_run", "before_install", "message_sending", "reply_payload_sending"];
const OBSERVED = ["after_tool_call", "session_end", "subagent_spawned"];
// The time limit is well past the client's own, so that the plugin decides what a timeout means.
// The low priority puts Airlock after other plugins, so that their rewrite cannot undo its own.
const OPTIONS = { timeoutMs: 60_000, priority: -1000 };
const FIRST = { ...OPTIONS, priority: 1000 }; // the first plugin to claim a message gets it
async function gate(relay, event, context) {
    const result = await relay.ask("before_tool_call", event, context);
    if (!result?.requireApproval)
        return result;
    const { ticket, ...question } = result.requireApproval;
    const onResolution = (decision) => relay.observe("approval", { ticket, decision }, context);
    return { ...result, requireApproval: { ...question, onResolution } };
}
async function loadWorkspace(relay, context) {
    const { bootstrapFiles, sessionId, sessionKey, workspaceDir } = context; // the rest holds OpenClaw's keys
    const place = { sessionId, sessionKey, workspaceDir };
    Object.assign(context, await relay.ask("agent:bootstrap", { bootstrapFiles }, place));
}
export default {
    id: "airlock",
    name: "Airlock",
    register(api) {
        const relay = new Relay(api);
        // If `register` throws, OpenClaw drops every hook. One that a version lacks must cost only itself.
        const add = (hook, register) => {
            try {
                register();
            }
            catch (error) {
                api.logger.warn(`Airlock could not register ${hook}, which is left unguarded: ${error}`);
            }
        };
        add("tool results", () => api.registerAgentToolResultMiddleware((event, context) => relay.ask("tool_result", event, context), {
            runtimes: ["openclaw"],
        }));
        add("tool calls", () => api.on("before_tool_call", (event, context) => gate(relay, event, context), OPTIONS));
        add("workspace files", () => api.registerHook("agent:bootstrap", ({ context }) => loadWorkspace(relay, context), {
            name: "airlock-workspace",
        }));
        add("chat messages", () => {
            const owners = { ownerAllowFrom: api.config?.commands?.ownerAllowFrom };
            const ask = (event, context) => relay.ask("before_dispatch", { ...event, ...owners }, context);
            api.on("before_dispatch", ask, FIRST);
        });
        for (const hook of AWAITED) {
            // The history is left out: it is long, and each part of it was checked when it arrived.
            const ask = ({ messages: _, ...event }, context) => relay.ask(hook, event, context);
            add(hook, () => api.on(hook, ask, OPTIONS));
        }
        for (const hook of OBSERVED) {
            add(hook, () => api.on(hook, (event, context) => relay.observe(hook, event, context), OPTIONS));
        }
    },
};
