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
    ...twins(event.findings).map((findings) => findingItem(event, findings, actions)),
    ...event.gaps.map((gap) => element("p", gap)),
  );
  item.dataset.seq = event.seq;
  return item;
}

/** Findings that read the same, such as one for each target of a call, are shown once. */
function twins(findings) {
  const groups = new Map();
  for (const finding of findings) {
    const wording = JSON.stringify([finding.rule, finding.message, finding.quote, finding.origin, finding.cause]);
    groups.set(wording, [...(groups.get(wording) ?? []), finding]);
  }
  return [...groups.values()];
}

function findingItem(event, findings, { dismissed, trace }) {
  const [finding] = findings;
  const told = event.outcome !== "doubt" && event.outcome !== "gap";
  const remedy = (id) =>
    dismissed.includes(id) ? element("span.dismissed", `${id} dismissed`) : told && element("code.command", `airlock allow ${id}`);
  return element(
    "div.finding",
    element("p", finding.message),
    finding.quote && element("blockquote", finding.quote),
    element(
      "div.facts",
      element("code", finding.rule),
      finding.origin && element("bdi", `from ${finding.origin}`),
      ...[...new Set(findings.map(({ id }) => id))].map(remedy),
      finding.cause && button("link.trace", () => trace(event, finding.cause), "Go to the passage behind it"),
    ),
  );
}
