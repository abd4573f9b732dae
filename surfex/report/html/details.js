// The side panel: all that is known of one item.

const place = (item) => `${item.file}:${item.line}`;

function part(title, things, render) {
  if (!things.length) return null;
  const list = html("ul");
  return [html("h3", {}, title), list, inBatches(list, things, render, 20)];
}

function relationLine(view, relation) {
  const [source, target] = endIds(relation);
  return html("li", {},
    html("p", {},
      badge(relation.state, toneOf(relation)), " ",
      link(view, source, shortName(source)), ` ${relation.type} `, link(view, target)),
    html("p", { class: "muted" }, relation.message || `by ${relation.basis}`),
    command(relation.fix));
}

function findingLine(view, finding) {
  return html("li", {},
    html("p", {}, badge(finding.flag, finding.fails ? "fail" : "open"), " ", link(view, finding.id)),
    html("p", { class: "muted" }, finding.message),
    command(finding.fix));
}

function source(view, id, index) {
  const item = itemById.get(id);
  if (!item) return html("li", {}, link(view, id), " does not exist now");
  return html("li", {},
    html("details", index < 2 ? { open: "" } : {},
      html("summary", {}, html("span", { class: "id" }, shortName(id)), " ",
        html("span", { class: "muted" }, place(item))),
      item.text && html("pre", {}, item.text)));
}

function entryLine(entry) {
  const { recording, by, at } = stamps[entry.stamp];
  const { fingerprint, trusted, commit } = data.signatures[recording];
  const subject = endIds(entry).map(shortName).join(` ${entry.type} `);
  const action = entry.ends.length > 1 ? entry.op : `${entry.op} ${words(entry.type)}`;
  return html("li", { class: entry.inForce ? "entry in-force" : "entry" },
    html("p", {}, html("strong", {}, `${action}, ${entry.basis}`), !entry.inForce && " (superseded)"),
    html("p", { class: "id" }, subject),
    entry.note && html("blockquote", {}, entry.note),
    html("p", { class: "muted" }, `${by}, ${at}`),
    html("p", { class: trusted ? "muted" : "unlisted", title: fingerprint },
      `signed by ${trusted ? "" : "the unlisted key "}${fingerprint.slice(0, 19)}…, `,
      `recording ${recording.slice(0, 8)}, `,
      commit ? `commit ${commit.slice(0, 8)}` : "in no commit here"));
}

function details(view, item) {
  const ids = item.kind === "spec" ? withClaims(item.id) : [item.id];
  const about = (index) => [...new Set(ids.flatMap((id) => index().get(id) ?? []))];
  const tied = about(relationsById);
  const sources = (title, refs) => part(title, refs.map(idOf), (id, index) => source(view, id, index));
  return html("div", {},
    html("a", { class: "close", href: address(view), "aria-label": "Close the details" }, "×"),
    html("h2", { class: "id" }, item.id),
    html("p", { class: "muted" }, badge(item.state, item.tone), ` ${words(item.role)} at `,
      item.kind === "spec" ? link("spec", item.id, place(item)) : place(item)),
    item.kind === "spec" && triangle(item),
    item.text && (item.kind !== "spec" || view !== "spec") &&
      html("pre", { class: item.kind }, item.text),
    part("Needs attention", tied.filter((each) => each.fix), (each) => relationLine(view, each)),
    part("Findings", about(findingsById), (finding) => findingLine(view, finding)),
    part("Incomplete because", item.lacks, (lack) => html("li", { class: "muted" }, lack)),
    sources("Code", item.code),
    sources("Tests", item.tests),
    part("Settled", tied.filter((each) => !each.fix), (each) => relationLine(view, each)),
    part("Signed history", about(entriesById).sort((a, b) => b.stamp - a.stamp), entryLine));
}
