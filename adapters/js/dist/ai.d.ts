import type { ToolSet } from "ai";
import { type Options } from "./gate.js";
export interface ToolOptions extends Options {
    /** Names the conversation. The default is one session for each call of `guardTools`. */
    session?: string;
}
/** The same tools, with each call checked and each result cleaned. A refusal reaches the model as an error. */
export declare function guardTools<Tools extends ToolSet>(tools: Tools, options?: ToolOptions): Tools;
