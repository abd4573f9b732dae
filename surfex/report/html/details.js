// The side panel: all that is known of one item.

const STATES = {
  backlog: "It had no test when Surfex was set up. It needs one once it is edited.",
  deferred: "It is not built yet.",
  context: "It is the text around requirements, and is not counted as one.",
  classed: "It requires nothing, so it needs no test.",
};

function listSection(title, things, render) {
  return things.length ? [html("h3", {}, title), list(things, render)] : null;
}

// A footprint is a list of numbers in `data.parts`, with runs written as in "0-3,7".
function partNumbers(footprint) {
  return footprint.split(",").flatMap((run) => {
    const [first, last = first] = run.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

function footprint(test) {
  if (!test.footprint) return muted("No footprint is recorded for this version of the test.");
  const changed = new Set(test.changedParts);
  const numbers = partNumbers(test.footprint).sort((a, b) => changed.has(b) - changed.has(a));
  const line = (number) => {
    const [name, ref] = data.parts[number];
    return html("li", {},
      ref === null ? html("span", { class: "id" }, name) : link(idOf(ref), name),
      changed.has(number) && [" ", badge("changed", "fail")]);
  };
  const since = changed.size ? `, ${count(changed.size)} changed since it passed` : "";
  const summary = `Footprint: ${counted(numbers.length, "part")}${since}`;
  return html("div", { class: "footprint" }, folded(summary, changed.size, list(numbers, line)));
}

// The tests whose footprint holds this definition.
function dependentTests(code) {
  const number = data.parts.findIndex(([, ref]) => ref !== null && idOf(ref) === code.id);
  if (number < 0) return [];
  return items.filter((item) => item.footprint && partNumbers(item.footprint).includes(number));
}

function testLine(test) {
  return html("li", {}, badge(test.state, test.tone), " ", link(test.id, shortName(test.id)));
}

function source(id, index) {
  const item = itemById.get(id);
  if (!item) return html("li", {}, link(id), " does not exist now");
  const summary = [html("span", { class: "id" }, shortName(id)), " ",
    html("span", { class: "place" }, place(item))];
  return html("li", {},
    folded(summary, index < 2, item.text && html("pre", {}, item.text),
      item.kind === "test" && footprint(item)));
}

function inspectionLine(entry) {
  const inspected = entry.items.map(idOf).map((id) => link(id));
  return html("li", {},
    muted("Validated by inspection: a person checked what no test can show."),
    inspected.length && muted("Inspected ", joined(inspected)),
    quoted(entry.note),
    recordedBy(entry));
}

function ownText(item) {
  if (item.kind === "spec") return html("div", { class: "prose own", tabindex: 0 }, unitText(item));
  return item.text && html("pre", {}, item.text);
}

function details(item) {
  const isUnit = item.kind === "spec";
  const ids = isUnit ? withClaims(item.id) : [item.id];
  const tests = isUnit ? item.tests.map(idOf) : ids;
  // A claim with no code of its own has that of the unit around it.
  const codeOwner = item.codeOf === null ? [] : [idOf(item.codeOf)];
  const inherited = filedUnder(relationsById, codeOwner).filter((each) => each.type === "implements");
  const related = [...new Set([...filedUnder(relationsById, ids), ...inherited])];
  const ofTests = filedUnder(findingsById, tests).filter((each) => data.testFlags.includes(each.flag));
  const findings = new Set([...filedUnder(findingsById, ids), ...ofTests]);
  const changes = new Set([...filedUnder(changesById, [...ids, ...codeOwner]), ...filedUnder(changesByDueTest, tests)]);
  const settled = related.filter((each) => !each.fix);
  const inSpec = address({ view: "spec", id: item.id });
  return html("div", { class: "lines" },
    html("a", { class: "close", href: addressWith({ id: "" }), "aria-label": "Close the details" }, "×"),
    html("h2", { class: "id" }, item.id),
    muted(badge(item.state, item.tone), ` ${words(item.role)} at `,
      isUnit ? html("a", { class: "id", href: inSpec }, place(item)) : place(item)),
    STATES[item.state] && muted(STATES[item.state]),
    item.remark && muted(item.remark),
    ownText(item),
    isUnit && triangle(item),
    item.kind === "test" && footprint(item),
    listSection("Needs attention", [...related.filter((each) => each.fix), ...findings], problemLine),
    listSection("What changed", [...changes], changeLine),
    listSection("Incomplete because", item.lacks, (lack) => html("li", { class: "muted" }, lack)),
    listSection("Inspection", [inspectionOf(item)].filter(Boolean), inspectionLine),
    listSection("Rests on", settled.filter((each) => each.state !== "retired"), relationLine),
    listSection("Code", item.code.map(idOf), source),
    listSection("Tests", item.tests.map(idOf), source),
    item.kind === "code" && listSection("In the footprint of", dependentTests(item), testLine),
    listSection("Retired", settled.filter((each) => each.state === "retired"), relationLine),
    listSection("Signed history", filedUnder(entriesById, ids).sort((a, b) => b.stamp - a.stamp), entryLine),
    !data.wholeHistory && muted("Old superseded entries are left out: `git surfex history` has them all."));
}
