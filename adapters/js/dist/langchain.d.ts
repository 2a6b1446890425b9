/** The guard as middleware for LangChain.js agents. */
import { type AgentMiddleware } from "langchain";
import { type Options } from "./gate.js";
export type { Options };
/** Checks each tool call and cleans its result. A session is a `thread_id`, or else one run. */
export declare function airlockMiddleware(options?: Options): AgentMiddleware;
