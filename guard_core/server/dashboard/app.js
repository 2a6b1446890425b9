// Holds the filters, and keeps the page up to date.

import { Refusal, get } from "./client.js";
import { button, byId, fill, visible } from "./dom.js";
import { eventItem } from "./events.js";
import { drawChart, drawRules, drawSessions, drawSkills, drawTotals } from "./panels.js";
import { Timeline } from "./timeline.js";

const POLL_MS = 2000;
const PAGE = 25;
const MODES = { on: ["good", "Live"], audit: ["warn", "Audit mode"], paused: ["warn", "Paused"], off: ["block", "Switched off"] };

const view = { days: 30, outcome: "gap,warn,ask,block", filters: {} };
const feed = { events: [], next: null, browsing: false };
const timeline = new Timeline(guarded);
const openSession = guarded((session) => timeline.open(session));
const trace = guarded((call, cause) => timeline.trace(call, cause));
let stats = null;
let drawn = "";
let turn = 0;

function guarded(step) {
  return (...values) => step(...values).catch(showProblem);
}

function showProblem(error) {
  let text = error instanceof Refusal ? error.message : "The dashboard does not answer. Start it again with: airlock dashboard";
  if (error.status === 401) text = "This page needs its token. Open the whole address that airlock dashboard printed.";
  Object.assign(byId("problem"), { hidden: false, textContent: visible(text) });
  if (error.status !== 400) showStatus("block", "Not connected");
  drawn = "";
}

function showStatus(colour, text) {
  Object.assign(byId("status"), { className: `badge ${colour}`, textContent: text });
}

function feedQuery() {
  return { outcome: view.outcome, ...view.filters, since: stats.periods[0].start, limit: PAGE };
}

/** Draws only when something changed, so that a selection or the focus is not lost for nothing. */
async function refresh() {
  const mine = ++turn;
  const fresh = await get("stats", { days: view.days });
  const state = JSON.stringify([fresh, view]);
  if (mine !== turn || state === drawn) return;
  stats = fresh;
  const [{ skills }, page] = await Promise.all([get("skills"), get("events", feedQuery())]);
  if (mine !== turn) return;
  drawn = state;
  timeline.dismissed = stats.dismissed;
  byId("problem").hidden = true;
  document.querySelector("main").hidden = false;
  showStatus(...MODES[stats.mode]);
  drawTotals(stats.totals);
  drawChart(stats);
  drawRules(stats.rules, setFilter);
  drawSkills(skills, setFilter);
  drawSessions(stats.sessions, openSession);
  takeNewest(page);
}

/** Older pages that the reader has opened stay, if they still join up with the newest. */
function takeNewest(page) {
  const join = feed.browsing ? feed.events.findIndex((event) => event.seq === page.next) : -1;
  if (join < 0) Object.assign(feed, { events: page.events, next: page.next, browsing: false });
  else feed.events = [...page.events, ...feed.events.slice(join + 1)];
  drawFeed();
}

let feedDrawn = "";

function drawFeed() {
  const empty = stats.last_seq
    ? "Nothing matches in this period."
    : "Nothing has been logged yet. Events appear here as your agent works; airlock doctor tells whether the guard is in place.";
  const state = JSON.stringify([feed, stats.dismissed, empty]);
  if (state === feedDrawn) return;
  feedDrawn = state;
  fill("feed", feed.events.map((event) => eventItem(event, { dismissed: stats.dismissed, open: openSession, trace })), empty);
  byId("older").hidden = !feed.next;
}

async function showOlder() {
  const before = feed.next;
  const page = await get("events", { ...feedQuery(), before });
  if (feed.next !== before) return;
  Object.assign(feed, { events: [...feed.events, ...page.events], next: page.next, browsing: true });
  drawFeed();
}

function change(fields) {
  Object.assign(view, fields);
  feed.browsing = false;
  guarded(refresh)();
}

function setFilter(name, value) {
  const filters = Object.entries({ ...view.filters, [name]: value }).filter(([, each]) => each);
  const chip = ([each, text]) => button("chip", () => setFilter(each, ""), `${each}: ${text} ×`);
  byId("chips").replaceChildren(...filters.map(chip));
  change({ filters: Object.fromEntries(filters) });
}

function onChoice(id, field) {
  const choices = [...byId(id).children];
  for (const choice of choices) {
    choice.onclick = () => {
      for (const each of choices) each.setAttribute("aria-pressed", each === choice);
      change({ [field]: choice.value });
    };
  }
}

async function poll() {
  if (!document.hidden || !stats) await guarded(refresh)();
  setTimeout(poll, POLL_MS);
}

onChoice("range", "days");
onChoice("outcomes", "outcome");
byId("older").onclick = guarded(showOlder);
byId("value").onkeydown = ({ key, target }) => {
  if (key !== "Enter") return;
  setFilter(byId("field").value, target.value.trim());
  target.value = "";
};
poll();
