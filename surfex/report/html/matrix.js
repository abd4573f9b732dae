// The traceability matrix, with its search and its filters.

const KINDS = { spec: "Spec units", code: "Code", test: "Tests", all: "Everything" };
const COLUMNS = {
  spec: ["code", "tests"],
  code: ["units", "tests"],
  test: ["units", "code"],
  all: ["units", "code", "tests"],
};
const TITLES = { units: "Spec units", code: "Code", tests: "Tests" };
const RELATED_SHOWN = 5;

// Each filter lists the values that an item has for it.
const FILTERS = {
  state: {
    any: "Any state",
    values: (item) => [
      words(item.state),
      item.standing !== item.state && item.standing,
      item.tone === "fail" && "failing",
      item.lacks.length && "not complete",
    ],
  },
  basis: { any: "Any basis", values: (item) => item.bases },
  file: { any: "Any file", values: (item) => [item.file] },
};

const kindShown = () => (Object.hasOwn(KINDS, route.kind) ? route.kind : "spec");
const itemsByKind = once(() =>
  grouped(items, (item) => (item.state === "heading" ? [] : [item.kind, "all"])));
const ofKind = () => itemsByKind().get(kindShown()) ?? [];

function searchText(item) {
  const related = [...item.units, ...item.code, ...item.tests].map(idOf);
  return (item.search ??= [item.id, item.text, ...related].join("\n").toLowerCase());
}

function matching() {
  const terms = (route.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const active = Object.entries(FILTERS).filter(([name]) => route[name]);
  return ofKind()
    .filter((item) => active.every(([name, { values }]) => values(item).includes(route[name])))
    .filter((item) => terms.every((term) => searchText(item).includes(term)));
}

function showFilters() {
  const kind = kindShown();
  for (const [name, { any, values }] of Object.entries(FILTERS)) {
    const menu = select(`#${name}`);
    const chosen = route[name] ?? "";
    if (menu.dataset.kind !== kind || menu.value !== chosen) {
      const groups = grouped(ofKind(), (item) => values(item).filter(Boolean));
      if (chosen && !groups.has(chosen)) groups.set(chosen, []);
      const option = (value) => new Option(`${value} (${count(groups.get(value).length)})`, value);
      refill(menu, new Option(any, ""), [...groups.keys()].sort().map(option));
      menu.dataset.kind = kind;
      menu.value = chosen;
    }
  }
  select("#kind").value = kind;
  const search = route.search ?? "";
  if (select("#search").value !== search) select("#search").value = search;
}

function relatedCell(item, column) {
  const proofs = grouped(proofsOf(item), (proof) => [proof.id]);
  const ids = item[column].map(idOf);
  const shown = onPaper ? ids : ids.slice(0, RELATED_SHOWN);
  const relatedItem = (id) =>
    html("div", {}, link(id, onPaper ? id : shortName(id)), proofs.get(id)?.slice(0, 1).map(proofNote));
  const inspection = column === "tests" && inspectionOf(item);
  return html("td", { "data-label": TITLES[column] }, shown.map(relatedItem),
    shown.length < ids.length && html("small", {}, `and ${count(ids.length - shown.length)} more`),
    inspection && html("small", {}, briefly(inspection)));
}

function matrixRow(item) {
  return html("tr", {},
    html("td", {}, badge(item.state, item.tone)),
    html("th", { scope: "row" },
      fill(link(item.id), { "data-step": item.id }, []), html("small", {}, place(item))),
    COLUMNS[kindShown()].map((column) => relatedCell(item, column)),
    html("td", { class: "muted" }, item.lacks.join("; ") || item.remark));
}

function matrixTable(rows) {
  const kind = kindShown();
  const titles = ["State", KINDS[kind], ...COLUMNS[kind].map((column) => TITLES[column]), "Remarks"];
  return html("table", { class: "matrix" },
    html("thead", {}, html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)))),
    html("tbody", {}, rows.map(matrixRow)));
}

const tally = (found) => `${count(found.length)} of ${count(ofKind().length)}`;

function showMatrix() {
  showFilters();
  const found = matching();
  const [rows, pager] = paged(found, (item) => item.id);
  select("#found").value = tally(found);
  redraw(select("#rows"), () => [rows.length ? matrixTable(rows) : muted("Nothing matches."), pager]);
}

function matrixOnPaper() {
  const found = matching();
  const filters = ["search", ...Object.keys(FILTERS)].filter((name) => route[name]);
  const stated = filters.map((name) => `${name} “${route[name]}”`).join(", ");
  return [
    html("h2", {}, `The matrix: ${KINDS[kindShown()].toLowerCase()}, ${tally(found)}`),
    html("p", {}, stated ? `Filtered by ${stated}.` : "No filter is applied."),
    matrixTable(found),
  ];
}

const matrixView = {
  show: showMatrix,
  steps: () => matching().map((item) => item.id),
  paper: matrixOnPaper,
};
