/** The part of OpenClaw's plugin API that Airlock uses. Events pass through to the sidecar unread. */

export type Fields = Record<string, unknown>;

export interface Context extends Fields {
  sessionKey?: string;
}

export type Handler = (event: Fields, context: Context) => Promise<Fields | undefined>;

export interface PluginApi {
  pluginConfig?: { failClosed?: boolean; port?: number };
  config?: { commands?: { ownerAllowFrom?: unknown } };
  logger: { warn(message: string): void };
  on(hook: string, handler: Handler, options: { timeoutMs: number; priority: number }): void;
  registerHook(event: string, handler: (event: { context: Context }) => Promise<void>, options: Fields): void;
  registerAgentToolResultMiddleware(handler: Handler, options: { runtimes: string[] }): void;
}
