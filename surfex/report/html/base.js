// The data, and the pieces that every view is made of. The script files are joined into one module.

const select = (selector) => document.querySelector(selector);

function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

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

const items = records(data.items);
const itemById = new Map(items.map((item) => [item.id, item]));
const relations = records(data.relations);
const stamps = records(data.stamps);

// A reference is an item's number, or the id of something that is planned or gone.
const idOf = (ref) => (typeof ref === "number" ? items[ref].id : ref);
const endIds = (record) => record.ends.map(idOf);

const relationsById = once(() => grouped(relations, endIds));
const entriesById = once(() => grouped(records(data.entries), endIds));
const findingsById = once(() => grouped(data.findings, (found) => [found.id, found.other]));
const claimsById = once(() => grouped(items, (item) => (item.kind === "spec" ? [item.within] : [])));

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");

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

// No element has such an id, so the browser moves neither the focus nor the scroll by itself.
const address = (view, id = "") => `#/${view}${id && `/${encodeURIComponent(id)}`}`;

const badge = (state, tone) => html("span", { class: `badge ${tone}` }, words(state));

function toneOf(relation) {
  if (relation.state === "retired") return "none";
  return relation.fails ? "fail" : relation.state === "current" ? "good" : "open";
}

const shortName = (id) => id.split("::").at(-1);

function link(view, id, text = id) {
  if (!itemById.has(id)) return html("span", { class: "id absent" }, id);
  return html("a", { class: "id", href: address(view, id), title: id }, text);
}

const command = (fix) => fix && html("pre", { class: "command" }, fix);

// Shows a long list a batch at a time, so that its length never holds the page up.
function inBatches(list, things, render, size) {
  let shown = 0;
  const more = html("button", { class: "more", type: "button" });
  const extend = () => {
    const batch = things.slice(shown, (shown += size)).map(render);
    list.append(...batch);
    more.textContent = `Show more (${count(things.length - shown)} left)`;
    more.hidden = shown >= things.length;
    return batch[0];
  };
  more.addEventListener("click", () => extend().querySelector("a, summary")?.focus());
  extend();
  return more;
}
