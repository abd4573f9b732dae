// The header, and the three views: the spec, the matrix and the problems.

const KINDS = { spec: "Requirements", test: "Tests", code: "Code" };
const COLUMNS = { spec: ["code", "tests"], code: ["units", "tests"], test: ["units", "code"] };
const TITLES = { units: "Requirements", code: "Code", tests: "Tests" };
const GROUPS = {
  "All states": () => true,
  Failing: (item) => item.tone === "fail",
  "Not complete": (item) => item.lacks.length > 0,
};

const pages = new Map(data.pages);
const itemsByKind = grouped(items, (item) => (item.state === "heading" ? [] : [item.kind]));
const problems = [...relations.filter((each) => each.fix), ...data.findings];
problems.sort((a, b) => b.fails - a.fails);

function scoreCard([kind, { complete, total, percent }]) {
  const under = kind === "overall" && percent < data.minimum;
  const open = () => {
    select("#kind").value = kind in KINDS ? kind : "spec";
    resetFilters(complete < total ? "Not complete" : "All states");
  };
  return html("a", { class: under ? "score under" : "score", href: address("matrix"), click: open },
    html("span", {}, KINDS[kind] ?? "Complete"),
    html("strong", {}, `${percent}%`),
    html("progress", { value: percent, max: 100, "aria-hidden": true }),
    html("small", {}, `${count(complete)} of ${count(total)}`, under && `, under ${data.minimum}%`));
}

function showHeader() {
  const failing = problems.filter((problem) => problem.fails).length;
  const current = relations.filter((relation) => relation.state === "current").length;
  select("#verdict").append(
    data.ok ? badge("aligned", "good") : badge("not aligned", "fail"),
    ` ${counted(current, "relation")} current`,
    data.commit ? `, in a worktree on ${data.commit.slice(0, 8)}` : "");
  select("#problem-count").textContent = failing ? count(failing) : "";
  select("#scores").append(...Object.entries(data.scores).map(scoreCard));
}

function fileLink([file, units]) {
  const failing = units.filter((unit) => unit.tone === "fail").length;
  return html("a", { href: address("spec", file), "data-file": file }, file,
    failing && html("span", { class: "tally" }, count(failing)));
}

const listFiles = once(() => {
  const files = grouped(items, (item) => (item.kind === "spec" ? [item.file] : []));
  fill(select("#files"), {}, [...files].map(fileLink));
  return (select("#files").hidden = files.size < 2);
});

function addMargin(element) {
  const unit = itemById.get(element.dataset.unit);
  if (!unit || unit.state === "heading") return;
  const name = unit.id.slice(unit.file.length + 1);
  if (unit.within) element.prepend(html("p", { class: "claim" }, `${words(unit.role)} ${name}`));
  const label = `${unit.id}: ${words(unit.state)}`;
  const attributes = { href: address("spec", unit.id), "aria-label": label, "data-step": unit.id };
  element.prepend(html("a", { class: "margin", ...attributes }, badge(unit.state, unit.tone)));
  element.classList.add(unit.tone);
}

// `target` is the id of a unit, or the path of a file.
function showSpec(target) {
  const article = select("article");
  const asked = itemById.get(target)?.file ?? target;
  const file = pages.has(asked) ? asked : (article.dataset.file ?? data.pages[0]?.[0]);
  listFiles();
  if (file === undefined || article.dataset.file === file) return;
  article.dataset.file = file;
  article.innerHTML = pages.get(file); // rendered by Surfex, with the spec's own HTML escaped
  article.querySelectorAll("[data-unit]").forEach(addMargin);
  for (const each of select("#files").children) each.ariaCurrent = each.dataset.file === file;
  select("main").scrollTop = 0;
}

function resetFilters(state = "All states") {
  const rows = itemsByKind.get(select("#kind").value) ?? [];
  const options = (field) =>
    [...new Set(rows.map((item) => item[field]))].sort().map((value) => new Option(value));
  const groups = Object.keys(GROUPS).map((name) => new Option(name));
  select("#state").replaceChildren(...groups, ...options("state"));
  select("#file").replaceChildren(new Option("All files", ""), ...options("file"));
  select("#state").value = state;
  fillMatrix();
}

function searchText(item) {
  const tied = [...item.units, ...item.code, ...item.tests].map(idOf);
  return (item.search ??= [item.id, item.text, ...tied].join("\n").toLowerCase());
}

function matching() {
  const [kind, state, file] = ["#kind", "#state", "#file"].map((name) => select(name).value);
  const terms = select("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  return (itemsByKind.get(kind) ?? [])
    .filter(GROUPS[state] ?? ((item) => item.state === state))
    .filter((item) => !file || item.file === file)
    .filter((item) => terms.every((term) => searchText(item).includes(term)));
}

function tiedCell(refs) {
  const links = refs.slice(0, 5).map(idOf).map((id) => link("matrix", id, shortName(id)));
  const rest = refs.length - links.length;
  return html("td", {}, links, rest && html("span", { class: "muted" }, `and ${count(rest)} more`));
}

function matrixRow(item) {
  return html("tr", {},
    html("td", {}, badge(item.state, item.tone)),
    html("th", { scope: "row" }, fill(link("matrix", item.id), { "data-step": item.id }, [])),
    COLUMNS[item.kind].map((column) => tiedCell(item[column])),
    html("td", { class: "muted" }, item.lacks.join("; ")));
}

function fillMatrix() {
  const kind = select("#kind").value;
  const found = matching();
  const titles = ["State", KINDS[kind], ...COLUMNS[kind].map((column) => TITLES[column]), "Lacks"];
  const head = html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)));
  const body = html("tbody");
  select("#found").value = `${count(found.length)} of ${count(itemsByKind.get(kind)?.length ?? 0)}`;
  select("#rows").replaceChildren(
    html("table", {}, html("thead", {}, head), body), inBatches(body, found, matrixRow, 100));
}

function showMatrix() {
  if (!select("#rows").hasChildNodes()) resetFilters();
}

function problemLine(problem) {
  const line = (problem.flag ? findingLine : relationLine)("problems", problem);
  const first = line.querySelector("a");
  if (first) first.dataset.step = first.title;
  return line;
}

const showProblems = once(() => {
  const groups = grouped(problems, (each) => [each.fails ? "Failing" : "For information"]);
  const parts = [...groups].map(([title, found]) =>
    part(`${title} (${count(found.length)})`, found, problemLine));
  return fill(select("#problems"), {}, parts.length ? parts : ["Nothing needs attention."]);
});
