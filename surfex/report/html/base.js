// The data, and the pieces that every view is made of. The script files are joined into one module.

const select = (selector) => document.querySelector(selector);

function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// A browser that prints from the command line does so once the page has loaded. A frame whose
// document is open keeps it loading, until the data is inflated and the first view is shown.
const loading = document.body.appendChild(document.createElement("iframe"));
loading.hidden = true;
loading.contentDocument.open();

const embedded = JSON.parse(select("#data").textContent);
const data = typeof embedded === "string" ? await inflated(embedded) : embedded;

function records({ fields, rows }) {
  return rows.map((row) => {
    const record = {};
    fields.forEach((field, index) => (record[field] = row[index]));
    return record;
  });
}

function once(make) {
  let value;
  return () => (value ??= make());
}

function grouped(things, keysOf) {
  const groups = new Map();
  for (const thing of things) {
    for (const key of keysOf(thing)) (groups.get(key) ?? groups.set(key, []).get(key)).push(thing);
  }
  return groups;
}

// What is filed under any of these ids, each thing once.
const filedUnder = (index, ids) => [...new Set(ids.flatMap((id) => index().get(id) ?? []))];

const items = records(data.items);
const itemById = new Map(items.map((item) => [item.id, item]));
const relations = records(data.relations);
const entries = once(() => records(data.entries));
const stamps = records(data.stamps);

// A reference is an item's number, or the id of something that is planned or gone.
const idOf = (ref) => (typeof ref === "number" ? items[ref].id : ref);
const endIds = (record) => record.ends.map(idOf);

const relationsById = once(() => grouped(relations, endIds));
const entriesById = once(() => grouped(entries(), endIds));
const findingsById = once(() => grouped(data.findings, (found) => [found.id, found.other]));
const changesById = once(() => grouped(data.changes, (each) => each.related.map(idOf)));
const changesByDueTest = once(() => grouped(data.changes, (each) => each.due.map(idOf)));
const claimsById = once(() => grouped(items, (item) => (item.kind === "spec" ? [item.within] : [])));

function withClaims(id) {
  return [id, ...(claimsById().get(id) ?? []).flatMap((claim) => withClaims(claim.id))];
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const shortName = (id) => id.split("::").at(-1);
const place = ({ file, line }) => `${file}:${line}`;

// Strings become text nodes, so that nothing a user wrote is ever parsed as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

const badge = (state, tone) => html("span", { class: `badge ${tone}` }, words(state));
const muted = (...children) => html("p", { class: "muted" }, children);

// On a phone the whole page scrolls, and elsewhere only the view.
function scrollToTop() {
  for (const each of [select("main"), document.documentElement]) each.scrollTop = 0;
}

// While this is set, views are built for paper: no list is cut short and nothing is folded.
let onPaper = false;

function command(fix) {
  if (!fix) return null;
  const text = html("code", {}, fix);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(text); // for Ctrl-C, where a page may not use the clipboard
    const copied = await navigator.clipboard?.writeText(fix).then(() => true, () => false);
    target.textContent = copied ? "Copied" : "Selected";
  };
  return html("p", { class: "command" }, text, html("button", { type: "button", click: copy }, "Copy"));
}

function folded(summary, open, ...content) {
  return html("details", open || onPaper ? { open: "" } : {}, html("summary", {}, summary), content);
}

const BATCH = 20;

// Shows a long list a batch at a time, so that its length never holds the page up.
function list(things, render) {
  const shown = html("ul");
  const more = html("button", { class: "more", type: "button" });
  const extend = (size) => {
    const start = shown.childElementCount;
    const batch = things.slice(start, start + size).map((each, index) => render(each, start + index));
    fill(shown, {}, batch);
    const left = things.length - shown.childElementCount;
    more.textContent = `Show more (${count(left)} left)`;
    more.hidden = left === 0;
    return batch[0];
  };
  more.addEventListener("click", () => fill(extend(5 * BATCH), { tabindex: -1 }, []).focus());
  extend(onPaper ? things.length : BATCH);
  return [shown, more];
}
