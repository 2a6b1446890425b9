/** What each hook answers when the sidecar gives no verdict. */
import type { Context, Fields } from "./host.js";

/** The answer that lets nothing unchecked through. `why` is a sentence in Airlock's own words. */
export function refusal(hook: string, event: Fields, why: string): Fields | undefined {
  switch (hook) {
    case "before_tool_call":
    case "before_install":
      return { block: true, blockReason: `Refused. ${why}` };
    case "tool_result":
      return { result: { content: [{ type: "text", text: `This result is withheld. ${why}` }], details: {} } };
    case "reply_payload_sending":
      return { payload: { text: `This reply is withheld. ${why}` } };
    case "message_sending": {
      const media = (event.metadata as { mediaUrls?: unknown[] } | undefined)?.mediaUrls;
      return media?.length ? { cancel: true } : { content: `This reply is withheld. ${why}` };
    }
    case "before_agent_run":
      return event.senderIsOwner === true ? undefined : { outcome: "block", reason: why, message: why };
    case "agent:bootstrap":
      return { bootstrapFiles: [] };
    default:
      return undefined;
  }
}

/** One spell without the sidecar, while failing open. Each of the owner's chats is told once; no stranger is. */
export class Outage {
  private readonly ownerSpokeLast = new Set<string | undefined>();
  private readonly told = new Set<string | undefined>();

  constructor(readonly notice: string) {}

  passThrough(hook: string, event: Fields, { sessionKey }: Context): Fields | undefined {
    if (hook === "before_agent_run") {
      if (event.senderIsOwner === true) this.ownerSpokeLast.add(sessionKey);
      else this.ownerSpokeLast.delete(sessionKey);
    }
    const isFinalReply = hook === "reply_payload_sending" && event.kind === "final";
    if (!isFinalReply || !this.ownerSpokeLast.has(sessionKey) || this.told.has(sessionKey)) return undefined;
    this.told.add(sessionKey);
    const payload = event.payload as { text?: string };
    return { payload: { ...payload, text: `${payload.text ?? ""}\n\n${this.notice}`.trimStart() } };
  }
}
