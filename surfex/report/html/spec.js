// The rendered spec, a file at a time, with each unit's state in the margin.

const NEIGHBOURS = 30; // sections: more than a screen holds
const WIDE_COLUMNS = 7; // past this, a table's words would not fit across a sheet of paper

const pages = new Map(data.pages);
const units = items.filter((item) => item.kind === "spec" && item.state !== "heading");

function rendered(file) {
  const template = html("template");
  template.innerHTML = pages.get(file); // Surfex wrote every tag in it, and escaped the rest
  return template.content;
}

const unitElement = (root, unit) => root.querySelector(`[data-unit="${CSS.escape(unit.id)}"]`);

let lastRendered = {};

function unitText(unit) {
  if (lastRendered.file !== unit.file) lastRendered = { file: unit.file, content: rendered(unit.file) };
  const element = unitElement(lastRendered.content, unit);
  if (!element?.matches("section, tr, li, p")) return html("pre", {}, unit.text);
  const copy = element.cloneNode(true);
  if (element.matches("li")) return html("div", {}, [...copy.childNodes]);
  if (!element.matches("tr")) return copy;
  const table = html("table", {}, element.closest("table").tHead?.cloneNode(true), html("tbody", {}, copy));
  return labelCells(table);
}

// Lets the style sheet show each row as a list of its cells, each after its column's name.
function labelCells(table) {
  const names = [...table.rows[0].cells].map((cell) => cell.textContent);
  for (const row of [...table.rows].slice(1)) {
    for (const cell of row.cells) cell.dataset.label = names[cell.cellIndex] ?? "";
  }
  table.classList.add("stacked");
  return table;
}

function addMargin(element) {
  const unit = itemById.get(element.dataset.unit);
  if (!unit || unit.state === "heading") return;
  const start = element.matches("tr") ? element.cells[0] : element;
  const name = unit.id.slice(unit.file.length + 1);
  if (element.matches(".claim")) start.prepend(html("p", { class: "claim-name" }, `${words(unit.role)} ${name}`));
  const attributes = onPaper ? {} : {
    href: address({ view: "spec", id: unit.id }),
    "aria-label": `${unit.id}: ${words(unit.state)}`,
    "data-step": unit.id,
  };
  start.prepend(html("a", { class: "margin", dir: "ltr", ...attributes }, badge(unit.state, unit.tone)));
  element.classList.add(unit.tone);
  const notes = [unit.remark && html("small", { class: "remark" }, unit.remark), onPaper && paperTrail(unit)]
    .filter(Boolean);
  const heading = element.querySelector(":scope > :is(h1, h2, h3, h4, h5, h6)");
  if (heading) heading.after(...notes);
  else (element.matches("tr") ? element.lastElementChild : element).append(...notes);
}

// Paper has no side panel, so each unit says where it is and what it rests on.
function paperTrail(unit) {
  const inspection = inspectionOf(unit);
  const own = proofsOf(unit).filter(({ entry }) => endIds(entry)[1] === unit.id);
  return html("small", { class: "trail" },
    html("span", {}, `${unit.id} (line ${unit.line})`),
    own.map((proof) => html("span", {}, `${proof.id}: `, proofNote(proof))),
    inspection && html("span", {}, briefly(inspection)));
}

function specFile(file) {
  const content = document.adoptNode(rendered(file));
  if (onPaper) {
    const wide = (table) => table.rows[0]?.cells.length > WIDE_COLUMNS;
    [...content.querySelectorAll("table")].filter(wide).forEach(labelCells);
  }
  content.querySelectorAll("[data-unit]").forEach(addMargin);
  return content;
}

const listFiles = once(() => {
  const failing = grouped(units, (unit) => (unit.tone === "fail" ? [unit.file] : []));
  const fileLink = (file) =>
    html("a", { href: address({ view: "spec", file }), "data-file": file, title: file }, file.split("/").at(-1),
      failing.has(file) && html("span", { class: "tally" }, count(failing.get(file).length)));
  select("#files").hidden = pages.size < 2;
  const folders = grouped(pages.keys(), (file) => [file.slice(0, file.lastIndexOf("/") + 1)]);
  const listed = [...folders].sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([folder, files]) => [folder && html("small", {}, folder), files.map(fileLink)]);
  return fill(select("#files"), {}, listed);
});

// Forges and site generators agree on the letters of a heading's address, not on its punctuation.
const letters = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function anchored(name) {
  const anchors = [...select("article").querySelectorAll("[data-anchors]")];
  const names = (element) => element.dataset.anchors.split("\n");
  return anchors.find((each) => names(each).includes(name))
    ?? anchors.find((each) => names(each).map(letters).includes(letters(name)));
}

// A section out of sight has only a guessed height, so lay out those that will come into sight.
function layOutAround(element) {
  const sections = [...select("article").children];
  const index = sections.indexOf(element.closest("article > section"));
  const near = sections.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS);
  for (const section of near) section.classList.add("laid-out");
}

function reveal(element, block) {
  layOutAround(element);
  element.scrollIntoView({ block });
  if (!element.matches("a[href]")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

const specLinks = () => [...select("article").querySelectorAll("a[href]")];

// So that Back returns to the link that was followed.
function rememberLink({ target }) {
  const followed = target.closest("a[href^='#']:not(.margin)");
  if (followed) history.replaceState({ link: specLinks().indexOf(followed) }, "");
}

function showSpec() {
  const article = select("article");
  const item = itemById.get(route.id);
  const asked = [item?.kind === "spec" && item.file, route.file, route.id, data.pages[0]?.[0]];
  route.file = asked.find((file) => pages.has(file));
  if (route.file === undefined) return refill(article, muted("The spec has no text."));
  if (article.dataset.file !== route.file) {
    article.dataset.file = route.file;
    refill(article, specFile(route.file));
    for (const each of listFiles().querySelectorAll("a")) each.ariaCurrent = each.dataset.file === route.file;
    select("#files [aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
    scrollToTop();
  }
  const followed = specLinks()[history.state?.link];
  if (followed) reveal(followed, "center");
  else if (route.at) reveal(anchored(route.at) ?? article.querySelector("section > :not(.margin)"), "start");
}

const specView = {
  show: showSpec,
  steps: () => units.map((unit) => unit.id),
  paper: () => [
    html("h2", {}, `The whole spec: ${counted(pages.size, "file")}`),
    [...pages.keys()].map((file) =>
      [html("h3", { class: "file" }, file), html("div", { class: "prose margins" }, specFile(file))]),
  ],
};
