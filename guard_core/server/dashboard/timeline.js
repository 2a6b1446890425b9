// One session from its start to its end, with the way from a held call back to the passage behind it.

import { get } from "./client.js";
import { byId, element, fill, visible } from "./dom.js";
import { eventItem } from "./events.js";

const PAGE = 200;

export class Timeline {
  dismissed = [];
  #session = "";
  #events = new Map();
  #next = null;
  #guarded;

  /** `guarded` wraps a step so that its failure is shown. */
  constructor(guarded) {
    this.#guarded = guarded;
    byId("close").onclick = () => byId("session").close();
    byId("clean").onchange = guarded(() => this.open(this.#session));
    byId("earlier").onclick = guarded(() => this.#load());
  }

  async open(session) {
    [this.#session, this.#events, this.#next] = [session, new Map(), null];
    byId("session-name").textContent = visible(session);
    await this.#load();
    if (!byId("session").open) byId("session").showModal();
  }

  async trace(call, cause) {
    if (!byId("session").open) await this.open(call.session);
    const earlier = { finding: cause, before: call.seq, limit: 1 };
    // Doubt outlives a cleared session, so the passage may have been read in another.
    const [source] = [...(await get("events", { ...earlier, session: call.session })).events, ...(await get("events", earlier)).events];
    this.#add(source ? [call, source] : [call]);
    this.#mark(call, "effect", source ? "This call was held because of the passage marked above" : "The passage behind this call has left the log");
    if (source) this.#mark(source, "cause", source.session === call.session ? "The passage" : `The passage, in session ${source.session}`);
  }

  async #load() {
    const outcome = byId("clean").checked ? "" : "doubt,gap,warn,ask,block";
    const page = await get("events", { session: this.#session, outcome, before: this.#next, limit: PAGE });
    this.#next = page.next;
    byId("earlier").hidden = !page.next;
    this.#add(page.events);
  }

  #add(events) {
    for (const event of events) this.#events.set(event.seq, event);
    const actions = { dismissed: this.dismissed, trace: this.#guarded((call, cause) => this.trace(call, cause)) };
    const ordered = [...this.#events.values()].sort((one, other) => one.seq - other.seq);
    fill("timeline", ordered.map((event) => eventItem(event, actions)), "Every event of this session was clean.");
  }

  #mark(event, role, caption) {
    const item = byId("timeline").querySelector(`[data-seq="${event.seq}"]`);
    item.classList.add(role);
    item.prepend(element("p.caption", caption));
    item.scrollIntoView({ block: "center" });
  }
}
