// One event, as the feed and the timeline show it.

import { LABELS, button, element, when } from "./dom.js";

/** `actions` has `dismissed` (ids), `trace(event, id)` and, outside a timeline, `open(session)`. */
export function eventItem(event, actions) {
  const { open } = actions;
  const head = element(
    "div.head",
    element("span.badge", LABELS[event.outcome]),
    element("span", event.kind.replace("_", " ")),
    event.tool && element("code", event.tool),
    event.audit && element("small", "audit mode: not enforced"),
    event.trust !== null && element("small", `trust now ${event.trust}`),
    element("span.spacer"),
    open && event.session && button("link.session", () => open(event.session), event.session),
    element("time", when(event.time)),
  );
  const item = element(
    `li.event.${event.outcome}`,
    head,
    ...event.findings.map((finding) => findingItem(event, finding, actions)),
    ...event.gaps.map((gap) => element("p", gap)),
  );
  item.dataset.seq = event.seq;
  return item;
}

function findingItem(event, finding, { dismissed, trace }) {
  const command = event.outcome !== "doubt" && element("code.command", `airlock allow ${finding.id}`);
  return element(
    "div.finding",
    element("p", finding.message),
    finding.quote && element("blockquote", finding.quote),
    element(
      "div.facts",
      element("code", finding.rule),
      finding.origin && element("bdi", `from ${finding.origin}`),
      dismissed.includes(finding.id) ? element("span.dismissed", "dismissed") : command,
      finding.cause && button("link.trace", () => trace(event, finding.cause), "Go to the passage behind it"),
    ),
  );
}
