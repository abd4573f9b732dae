// A unit, its tests and its code, with each side in the state of its worst relation.

const TONES = ["fail", "open", "good"];

function withClaims(id) {
  return [id, ...(claimsById().get(id) ?? []).flatMap((claim) => withClaims(claim.id))];
}

function withEnclosing(unit) {
  return [unit.id, ...(unit.within ? withEnclosing(itemById.get(unit.within)) : [])];
}

function worstBetween(type, sources, targets) {
  const wanted = new Set(targets);
  const found = sources
    .flatMap((id) => relationsById().get(id) ?? [])
    .filter((each) => each.type === type && each.state !== "retired")
    .filter((each) => wanted.has(idOf(each.ends[1])));
  return found.sort((a, b) => TONES.indexOf(toneOf(a)) - TONES.indexOf(toneOf(b)))[0];
}

function side(type, relation, [x1, y1, x2, y2], [x, y, anchor]) {
  const tone = relation ? toneOf(relation) : "none";
  return svg("g", { class: `side ${tone}`, "data-type": type },
    svg("line", { x1, y1, x2, y2 }),
    svg("text", { x, y, "text-anchor": anchor, class: "type" }, type),
    svg("text", { x, y: y + 15, "text-anchor": anchor }, relation?.state ?? "none"));
}

function corner(x, y, label, present) {
  return svg("g", { class: present ? "corner" : "corner empty" },
    svg("rect", { x: x - 54, y: y - 15, width: 108, height: 30, rx: 15 }),
    svg("text", { x, y: y + 4.5, "text-anchor": "middle" }, label));
}

function triangle(unit) {
  const tests = unit.tests.map(idOf);
  const code = unit.code.map(idOf);
  const inside = withClaims(unit.id);
  const sides = {
    verifies: worstBetween("verifies", tests, inside),
    implements: worstBetween("implements", code, [...inside, ...withEnclosing(unit)]),
    tests: worstBetween("tests", tests, code),
  };
  const label = Object.entries(sides).map(([type, each]) => `${type}: ${each?.state ?? "none"}`);
  return svg("svg", { class: "triangle", viewBox: "0 0 360 156", role: "img", "aria-label": label },
    side("verifies", sides.verifies, [180, 20, 70, 128], [112, 58, "end"]),
    side("implements", sides.implements, [180, 20, 290, 128], [248, 58, "start"]),
    side("tests", sides.tests, [70, 128, 290, 128], [180, 103, "middle"]),
    corner(180, 20, words(unit.role), true),
    corner(70, 128, counted(tests.length, "test"), tests.length),
    corner(290, 128, counted(code.length, "definition"), code.length));
}
