// The totals, the chart and the three boards.

import { LABELS, button, byId, count, element, fill, plural, visible, when } from "./dom.js";

const STACKED = ["gap", "warn", "ask", "block"];
const AXIS_LABELS = 6;

export function drawTotals(totals) {
  const silent = totals.clean + totals.doubt;
  const share = `${(Math.floor((1000 * silent) / totals.checks) / 10).toFixed(1)}% passed in silence`;
  const unenforced = totals.audit ? `; ${plural(totals.audit, "alert")} in audit mode, not enforced` : "";
  const tile = (name, label, note) =>
    element(`div.card.tile.${name}`, element("h2", label), element("b", count(totals[name])), element("small", note));
  byId("totals").replaceChildren(
    tile("checks", "Checks", totals.checks ? share + unenforced : "none in this period"),
    tile("block", "Blocked", "cut or refused"),
    tile("ask", "Held", "for your approval"),
    tile("warn", "Warned", "passed with a notice"),
    tile("gap", "Gaps", "not fully checked"),
  );
}

export function drawChart({ periods, span }) {
  const hourly = span === 3600;
  const form = hourly ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } : { month: "short", day: "numeric", timeZone: "UTC" };
  const format = new Intl.DateTimeFormat([], form);
  const name = (period) => format.format(period.start * 1000);
  const every = Math.max(Math.floor(periods.length / AXIS_LABELS), 1);
  const ticks = periods.map((period, index) => element("span", (periods.length - 1 - index) % every ? "" : name(period)));
  byId("chart-note").textContent = hourly ? "by hour" : "by day, UTC";
  byId("chart").replaceChildren(
    ...plot("Alerts", periods, STACKED, name),
    ...plot("Checks", periods, ["checks"], name),
    element("div"),
    element("div.axis", ...ticks),
  );
}

/** Alerts have a scale of their own: next to all checks they would be too small to see. */
function plot(title, periods, series, name) {
  const total = (period) => series.reduce((sum, each) => sum + period[each], 0);
  const top = Math.max(...periods.map(total));
  const columns = periods.map((period) => {
    const present = series.filter((each) => period[each]);
    const column = element("div.column", ...present.map((each) => sized(`i.${each}`, "height", period[each] / top)));
    const counts = present.map((each) => `${count(period[each])} ${(LABELS[each] ?? each).toLowerCase()}`);
    column.title = `${name(period)}: ${counts.join(", ") || "none"}`;
    return column;
  });
  const area = element(`div.plot.of-${title.toLowerCase()}`, ...columns);
  area.setAttribute("role", "img");
  area.setAttribute("aria-label", `${title}. ${columns.map((column) => column.title).join("; ")}`);
  return [element("div.scale", element("span", top && count(top)), element("span", title)), area];
}

export function drawRules(rules, filter) {
  const row = ({ rule, count: alerts }) =>
    meter("checks", rule, count(alerts), alerts / rules[0].count, "", () => filter("rule", rule));
  fill("rules", rules.map(row), "No rule has raised an alert.");
}

export function drawSkills(skills, filter) {
  const row = ({ name, trust, checks, warnings, blocks }) => {
    const note = [plural(checks, "check"), plural(warnings, "warning"), plural(blocks, "block")].join(" · ");
    return meter(tone(trust), name, trust.toFixed(2), trust, note, () => filter("component", name));
  };
  fill("skills", skills.map(row), "Skills and MCP servers appear here once the agent uses them.");
}

export function drawSessions(sessions, open) {
  const row = ({ name, last, checks, alerts, trust }) => {
    const note = [when(last), plural(checks, "check"), plural(alerts, "alert")].join(" · ");
    return meter(tone(trust / 100), name, String(trust), trust / 100, note, () => open(name));
  };
  fill("sessions", sessions.map(row), "No session yet.");
}

function tone(trust) {
  return trust >= 0.8 ? "good" : trust >= 0.4 ? "warn" : "block";
}

function meter(colour, name, figure, share, note, onclick) {
  const bar = element("span.track", sized("i", "width", share));
  const row = button(colour, onclick, element("code", name), element("b", figure), bar, note && element("small", note));
  row.title = visible(name);
  return element("li", row);
}

function sized(selector, dimension, share) {
  const node = element(selector);
  node.style[dimension] = `${100 * share}%`;
  return node;
}
