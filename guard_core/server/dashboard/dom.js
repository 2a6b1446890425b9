// Every string reaches the page through `element` or `visible`, and so only ever as a text node.

export const LABELS = { block: "Blocked", ask: "Held", warn: "Warned", gap: "Gap", doubt: "Doubted", clean: "Clean" };

// Joiners are part of Persian, Indic scripts and emoji.
const UNSEEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}]/gu;

export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString();
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Spells out characters that would hide or reorder text. */
export function visible(text) {
  return text.replace(UNSEEN, (char) => `<U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}>`);
}

/** `element("p.note", "text", child)`. Empty children are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

export function button(selector, onclick, ...children) {
  return Object.assign(element(`button.${selector}`, ...children), { onclick });
}

export function fill(id, items, whenEmpty) {
  byId(id).replaceChildren(...(items.length ? items : [element("li.empty", whenEmpty)]));
}

export function when(seconds) {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return date.toLocaleString([], today ? { ...clock, second: "2-digit" } : { ...clock, month: "short", day: "numeric" });
}
