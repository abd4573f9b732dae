// The header, the switch between views, the keyboard and printing.

const VIEWS = { spec: specView, matrix: matrixView, problems: problemsView };
const panel = select("#details");
const main = select("main");
const root = document.documentElement;

function scoreCard([kind, { complete, total, percent }]) {
  const low = kind === "overall" && percent < data.minimum;
  const href = address({
    view: "matrix",
    kind: kind === "overall" ? "all" : kind,
    state: complete < total ? "not complete" : "",
  });
  return html("a", { class: low ? "score under" : "score", href },
    html("span", {}, KINDS[kind] ?? "Complete"),
    html("strong", {}, total ? `${percent}%` : "–"),
    html("progress", { value: total && percent, max: 100, "aria-hidden": true }),
    html("small", {}, `${count(complete)} of ${count(total)}`, low && `, under ${data.minimum}%`));
}

// Opening an item leaves its list as it is, so that the focus and the scroll stay too.
function redraw(element, content) {
  const shown = addressWith({ id: "" });
  if (element.dataset.shown === shown) return;
  element.dataset.shown = shown;
  refill(element, content());
  scrollToTop();
}

const stepTargets = () => [...document.querySelectorAll(`#${route.view} [data-step]`)];

function highlight(id) {
  const element = [document.activeElement, ...stepTargets()].find((each) => each.dataset.step === id);
  if (!element) return null;
  element.ariaCurrent = true;
  if (route.view === "spec") layOutAround(element);
  element.scrollIntoView({ block: "nearest" });
  return element;
}

function show() {
  route = readAddress();
  if (!Object.hasOwn(VIEWS, route.view)) route.view = "spec";
  const inPanel = panel.contains(document.activeElement);
  const left = select("[data-step][aria-current=true]");
  const item = itemById.get(route.id);
  if (left) left.ariaCurrent = null;
  panel.hidden = !item; // first, as the panel's width moves everything in the view
  for (const tab of document.querySelectorAll("[data-view]")) {
    select(`#${tab.dataset.view}`).hidden = tab.dataset.view !== route.view;
    tab.ariaCurrent = tab.dataset.view === route.view;
  }
  VIEWS[route.view].show();
  select(`[data-view=${route.view}]`).href = addressWith({ id: "" });
  refill(panel, item && details(item)).scrollTop = 0;
  const element = item && highlight(item.id);
  if (route.at || document.activeElement.matches("input, select")) return;
  if (item) (inPanel ? panel : (element ?? panel)).focus({ preventScroll: true });
  else if (inPanel && left?.checkVisibility()) left.focus();
  else if (inPanel || document.activeElement === document.body) main.focus({ preventScroll: true });
}

function step(by) {
  const ids = VIEWS[route.view].steps();
  const from = document.activeElement.dataset.step ?? route.id;
  const first = stepTargets()[0]?.dataset.step ?? ids[0];
  const id = ids.includes(from) ? ids[ids.indexOf(from) + by] : first;
  if (id === undefined) return;
  main.focus({ preventScroll: true });
  go({ id, page: "", file: route.view === "spec" ? "" : route.file });
}

function search() {
  history.pushState(null, "", select("[data-view=matrix]").href);
  show();
  select("#search").select();
  select("#search").focus();
}

const KEYS = { "/": search, j: () => step(1), k: () => step(-1), Escape: () => go({ id: "" }) };

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key !== "Enter" || event.target.id !== "search") return;
    event.preventDefault();
    step(1);
  } else if (event.key === "Enter" && event.target.dataset.step === route.id) {
    event.preventDefault();
    panel.focus(); // else the rest of the view lies between an item and its details
  } else if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
}

// The screen has one file or one page of rows. Paper gets the whole view, built apart.
function fillPaper() {
  const item = itemById.get(route.id);
  onPaper = true;
  refill(select("#paper"), VIEWS[route.view].paper(), item && html("aside", {}, details(item)));
  onPaper = false;
}

function listen() {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => root.classList.toggle("dark", systemDark.matches);
  followSystem();
  systemDark.addEventListener("change", followSystem);
  select("#theme").addEventListener("click", () => root.classList.toggle("dark"));
  select("#print").addEventListener("click", () => print());
  select("article").addEventListener("click", rememberLink);
  select(".filters").addEventListener("input", ({ target }) => {
    const cleared = target.id === "kind" ? { state: "", basis: "", file: "" } : {};
    const typing = target.id === "search" && Boolean(route.search); // one step of history for a search
    go({ ...cleared, [target.id]: target.value, id: "", page: "" }, { replace: typing });
  });
  // A link to where the page already is changes no address, and must still scroll there.
  addEventListener("click", ({ target }) => {
    if (target.closest("a[href^='#']")?.href === location.href) go({ at: route.at });
  });
  addEventListener("hashchange", show);
  addEventListener("keydown", onKey);
  addEventListener("beforeprint", fillPaper);
  addEventListener("afterprint", () => refill(select("#paper")));
}

select("#problem-count").textContent = failures.length ? count(failures.length) : "";
refill(select("#scores"), Object.entries(data.scores).map(scoreCard));
root.style.setProperty("--footer", `"${CSS.escape(select("#origin").dataset.footer)}"`);
history.scrollRestoration = "manual";
listen();
show();
loading.contentDocument.close();
loading.remove();
