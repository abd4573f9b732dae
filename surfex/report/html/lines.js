// One relation, finding, change or entry, as the details and the problems list it.

// What a basis means, for a reader who has not read the manual.
const BASES = {
  verifies: {
    evidence: "test runs showed that it fails without this behaviour",
    review: "a person read the test against the text",
    judgement: "a person judged that the test still fits the reworded text",
    baseline: "the test was taken on trust when Surfex was adopted",
  },
  implements: {
    evidence: "a validated test ran this code and passed",
    review: "a person read the test that runs this code",
    baseline: "a test that was taken on trust ran this code and passed",
  },
};
const DIFF_TONES = { "+": "good", "-": "fail", "@": "none" };

const when = (at) => at.replace("T", " ").replace("Z", " UTC");

function toneOf(relation) {
  if (relation.state === "retired") return "none";
  return relation.fails ? "fail" : relation.state === "current" ? "good" : "open";
}

function recordedBy({ stamp }) {
  const { recording, by, at } = stamps[stamp];
  const { trusted, commit } = data.recordings[recording];
  return muted(html("bdi", {}, by), `, ${when(at)}, `,
    commit ? `commit ${commit.slice(0, 8)}` : "not in any commit in this clone",
    !trusted && html("span", { class: "unlisted" }, ", with a key that is not listed"));
}

const quoted = (note) => note && html("blockquote", { dir: "auto" }, note);
const joined = (nodes) => nodes.map((node, index) => [index > 0 && ", ", node]);

// How the relation's entry came about, through which tests, and who recorded it.
function provenance(entry) {
  const meaning = BASES[entry.type]?.[entry.basis];
  let how = `Validated by ${entry.basis}${meaning ? `: ${meaning}` : ""}.`;
  if (entry.basis === "proposed") how = "Proposed, and not validated.";
  if (entry.op === "retire") how = `Retired ${entry.basis === "judgement" ? "by hand" : "because the files changed"}.`;
  const tests = entry.tests.map(idOf).map((id) => link(id, shortName(id)));
  const expected = entry.items.map(idOf).map((name) => html("span", { class: "id" }, name));
  const sentence = (start, things) => things.length && muted(start, joined(things));
  return [
    muted(how),
    sentence("Through ", tests),
    sentence("Its expected values are in ", expected),
    quoted(entry.note),
    recordedBy(entry),
  ];
}

function conflictSide(side, index) {
  return html("div", { class: "conflict-side" },
    html("p", {}, html("strong", {}, `Side ${index + 1}`)),
    provenance(entries()[side.entry]),
    muted(`At ${side.versions}`),
    command(side.fix));
}

function placeOf(id) {
  return itemById.has(id) ? place(itemById.get(id)) : "does not exist now";
}

function relationLine(relation) {
  const [source, target] = endIds(relation);
  return html("li", {},
    html("p", {},
      badge(relation.state, toneOf(relation)), " ",
      link(source, shortName(source)), ` ${words(relation.type)} `, link(target)),
    html("p", { class: "place" }, `${placeOf(source)} → ${placeOf(target)}`),
    relation.message && html("p", {}, relation.message),
    relation.sides.length ? relation.sides.map(conflictSide) : provenance(entries()[relation.tip]),
    command(relation.fix));
}

function findingLine(finding) {
  return html("li", {},
    html("p", {}, badge(finding.flag, finding.fails ? "fail" : "open"), " ", link(finding.id)),
    finding.location && html("p", { class: "place" }, place(finding.location)),
    html("p", {}, finding.message),
    command(finding.fix));
}

function diff(lines) {
  const tinted = (line) => html("span", { class: DIFF_TONES[line[0]] ?? "" }, `${line}\n`);
  return lines.length && html("pre", { class: "diff" }, lines.map(tinted));
}

function changeLine(change) {
  return html("li", {},
    html("p", {}, link(idOf(change.subject), change.name), ` ${change.summary}`),
    change.edits.map((edit) => [muted(`${edit.place}  ${edit.caption}`), diff(edit.diff)]),
    command(change.fix));
}

function entryLine(entry) {
  const { recording } = stamps[entry.stamp];
  const subject = endIds(entry).map(shortName).join(` ${words(entry.type)} `);
  const action = entry.ends.length > 1 ? entry.op : `${entry.op} ${words(entry.type)}`;
  return html("li", { class: entry.inForce ? "entry in-force" : "entry" },
    html("p", {}, html("strong", {}, `${action}, ${entry.basis}`), !entry.inForce && " (superseded)"),
    html("p", { class: "id" }, subject),
    quoted(entry.note),
    recordedBy(entry),
    muted(`recording ${recording.slice(0, 12)}, signed by ${data.recordings[recording].fingerprint}`));
}

// In one line: the basis of an entry, who recorded it and on which day.
function briefly(entry) {
  if (entry.basis === "proposed") return "not validated";
  const { by, at } = stamps[entry.stamp];
  const basis = entry.type === "inspection" ? "inspection" : entry.basis;
  return [`${basis}, `, html("bdi", {}, by.replace(/ <.*>$/, "")), `, ${at.slice(0, 10)}`];
}

// The entries in force behind a unit, a test or a definition, each with the id at its other end.
function proofsOf(item) {
  const ids = item.kind === "spec" ? withClaims(item.id) : [item.id];
  const type = item.kind === "code" ? "implements" : "verifies";
  return filedUnder(relationsById, ids)
    .filter((relation) => relation.type === type && relation.state !== "retired")
    .map((relation) => ({
      id: endIds(relation)[item.kind === "spec" ? 0 : 1],
      entry: entries()[relation.tip],
      state: relation.state,
    }));
}

const inspectionOf = (item) => (item.inspection === null ? null : entries()[item.inspection]);

function proofNote({ entry, state }) {
  const lapsed = !["current", "proposed"].includes(state) && `${state}; was `;
  return html("small", {}, lapsed, briefly(entry));
}
