export interface SidecarOptions {
    /** The default is `AIRLOCK_SIDECAR_PORT`, or 8787. */
    port?: number;
    /** For one request, with any start of the sidecar. */
    timeoutMs?: number;
}
/** The sidecar gave no answer. The message is Airlock's own, and names the cause. */
export declare class SidecarDown extends Error {
}
/** The input could not be checked. An attacker can cause this, so never fail open on it. */
export declare class InputRefused extends Error {
}
export declare class Sidecar {
    private readonly port;
    private readonly timeoutMs;
    private starting;
    constructor(options?: SidecarOptions);
    /** Sends one request. A sidecar that is not running, or dies on the way, is started first. */
    post<Answer>(path: string, request: unknown): Promise<Answer>;
    private session;
    /** Parallel requests share one start. A failed one is kept for a moment, or each request would retry it. */
    private startOnce;
    private start;
}
