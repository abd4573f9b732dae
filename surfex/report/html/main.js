// The address says what is shown, as #/VIEW/ID, so links and the back button work.

const VIEWS = { spec: showSpec, matrix: showMatrix, problems: showProblems };
const panel = select("aside");

function route() {
  const [name, id = ""] = location.hash.slice(2).split(/\/(.*)/);
  const view = Object.hasOwn(VIEWS, name) ? name : "spec";
  try {
    return [view, decodeURIComponent(id)];
  } catch {
    return [view, ""]; // the address was cut short
  }
}

const steps = () => [...document.querySelectorAll(`#${route()[0]} [data-step]`)];

function show() {
  const [view, id] = route();
  for (const tab of document.querySelectorAll("[data-view]")) {
    select(`#${tab.dataset.view}`).hidden = tab.dataset.view !== view;
    tab.ariaCurrent = tab.dataset.view === view;
  }
  VIEWS[view](id);
  const item = itemById.get(id);
  const left = select("[data-step][aria-current=true]");
  const hadFocus = panel.contains(document.activeElement);
  panel.hidden = !item;
  panel.replaceChildren(item ? details(view, item) : "");
  panel.scrollTop = 0;
  if (left) left.ariaCurrent = null;
  if (item) point(id);
  if (hadFocus) (item ? panel : (left ?? select("main"))).focus();
}

function point(id) {
  const marks = [document.activeElement, ...steps()];
  const mark = marks.find((each) => each.dataset.step === id);
  if (!mark) return;
  mark.ariaCurrent = true;
  mark.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const all = steps();
  const focused = all.indexOf(document.activeElement);
  const here = focused >= 0 ? focused : all.findIndex((each) => each.ariaCurrent === "true");
  all[here + by]?.focus();
  all[here + by]?.click();
}

function search() {
  location.hash = address("matrix");
  show();
  select("#search").focus();
}

const KEYS = {
  "/": search,
  j: () => step(1),
  k: () => step(-1),
  Escape: () => (location.hash = address(route()[0])),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && event.target.id === "search") step(1);
  } else if (event.key === "Enter" && event.target.ariaCurrent === "true" && !panel.hidden) {
    panel.focus(); // else the rest of the view lies between an item and its details
  } else if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
}

const root = document.documentElement;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => root.classList.toggle("dark", systemDark.matches);

systemDark.addEventListener("change", followSystem);
select("#theme").addEventListener("click", () => root.classList.toggle("dark"));
select("#kind").addEventListener("input", () => resetFilters());
for (const name of ["#search", "#state", "#file"]) select(name).addEventListener("input", fillMatrix);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);

followSystem();
showHeader();
select("main").focus(); // so that the arrow keys scroll it
show();
