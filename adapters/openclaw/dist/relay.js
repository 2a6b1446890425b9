import { Outage, refusal } from "./outage.js";
import { InputRefused, Sidecar, SidecarDown } from "./sidecar.js";
/** OpenClaw evaluates a plugin several times in one process, so module variables are not shared. */
function sharedState(port) {
    const holder = globalThis;
    return (holder[Symbol.for(`airlock.relay.1:${port}`)] ??= {
        sidecar: new Sidecar({ port }),
        observations: new Map(),
        failClosed: false,
    });
}
export class Relay {
    api;
    shared;
    constructor(api) {
        this.api = api;
        this.shared = sharedState(api.pluginConfig?.port);
    }
    /** What the hook should return. It never throws: OpenClaw would fail open on some hooks, closed on others. */
    async ask(hook, event, context) {
        await this.shared.observations.get(context.runId);
        try {
            const answer = await this.shared.sidecar.post("/internal/openclaw", { hook, event, context });
            this.heard(answer);
            return answer.result ?? undefined;
        }
        catch (error) {
            return this.without(error, hook, event, context);
        }
    }
    /** For a hook that OpenClaw does not await. The run's next question waits for it instead. */
    observe(hook, event, context) {
        const { observations } = this.shared;
        const done = this.ask(hook, event, context).finally(() => {
            if (observations.get(context.runId) === done)
                observations.delete(context.runId);
        });
        observations.set(context.runId, done);
        return done;
    }
    heard(answer) {
        if (this.shared.outage)
            this.api.logger.warn("Airlock is guarding again.");
        this.shared.outage = undefined;
        this.shared.failClosed = answer.failClosed;
        for (const notice of answer.notices)
            this.api.logger.warn(notice);
    }
    without(error, hook, event, context) {
        if (error instanceof InputRefused) {
            const why = `Airlock could not check it: ${error.message}.`;
            this.api.logger.warn(`${why} (${hook})`);
            return refusal(hook, event, why);
        }
        const { name, message } = error;
        const cause = error instanceof SidecarDown ? message : `the plugin failed with ${name}`;
        const closed = this.api.pluginConfig?.failClosed || this.shared.failClosed;
        const state = closed ? "is down, and set to fail closed" : "is down, and nothing is being checked";
        const notice = `Airlock ${state} (${cause}). Run \`airlock doctor\`.`;
        if (this.shared.outage?.notice !== notice) {
            this.shared.outage = new Outage(notice);
            this.api.logger.warn(notice);
        }
        if (closed)
            return refusal(hook, event, `Airlock ${state}.`);
        return this.shared.outage.passThrough(hook, event, context);
    }
}
