// The cards that the pages of datasets and distributions have in common.

const RELATIONS = {
  identical: ["identical", "shared"],
  contained_in: ["holds all of this", "shared"],
  contains: ["is part of this", "main"],
  near_duplicate: ["nearly the same", "shared"],
  overlapping: ["overlaps", "quiet"],
};

// Lists of `[id, …]`, with the item in place of its id.
function resolved(entries = [], items) {
  return entries.filter(([id]) => items.has(id)).map(([id, ...rest]) => [items.get(id), ...rest]);
}

function partnersCard(item, page, items) {
  if (item.duplicated == null) return null;
  const partners = resolved(page.partners, items);
  const repeated = item.ground - item.unique_triples;
  const columns = [
    { label: "Largest partners", text: true, wide: true, cell: ([other]) => nameCell(other) },
    { label: "Relation", text: true, cell: ([, , relation]) => pill(...RELATIONS[relation]) },
    { label: "Shared triples", minor: true, cell: ([, shared]) => count(shared) },
    { label: "Of this", cell: ([, shared]) => shareCell(shared / item.ground, "shared") },
    { label: "Of the partner", minor: true, cell: ([other, shared]) => shareCell(ratio(shared, other.ground), "shared") },
  ];
  return card(
    "Duplicates",
    note(repeated
      ? `${count(repeated)} of its ${counted(item.ground, "ground triple")} are held elsewhere too.`
      : "None of its ground triples is held elsewhere.",
    page.mirrors && ` It is one of ${count(page.mirrors)} identical copies.`,
    page.duplicate_share > 0 && ` Between its own distributions, ${percent(page.duplicate_share)} are repeats.`),
    partners.length > 0 && plainTable(columns, partners),
  );
}

function linkCards(item, page, items) {
  if (item.links == null) return null;
  const list = (entries) =>
    entries && ranking(resolved(entries, items).map(([other, links]) => [nameCell(other), links]));
  const dangling = page.dangling_links > 0 &&
    ` Dangling, with an object on a harvested host that nothing describes: ${count(page.dangling_links)}.`;
  const outgoing = item.links ? `${counted(item.links, "link")} to what is described elsewhere.` : "It links to no other.";
  const incoming = page.linked_from ? `From ${counted(page.linked_from, item.level)}.` : "No other links to it.";
  return pair(
    card("Links out", note(outgoing, dangling), list(page.targets)),
    card("Links in", note(incoming), list(page.origins)),
  );
}

function termsCard(title, terms, remark, label = (term) => outsideLink(term, shortTerm(term))) {
  if (!terms?.length) return null;
  return card(title, note(remark), ranking(terms.map(([term, triples]) => [label(term), triples])));
}

function problemsTable(problems) {
  const what = ({ message, member, snippet }) =>
    [member && h(".note", null, member), h("div", null, message), snippet && h("code", null, snippet)];
  const columns = [
    { label: "Line", cell: ({ line }) => count(line) },
    { label: "Problem", text: true, wide: true, cell: what },
  ];
  return h(".problems", null, plainTable(columns, problems));
}

function problemsNote(item, page) {
  const found = [
    item.errors > 0 && `${counted(item.errors, "error")}, by which statements were lost`,
    page.repairs > 0 && `${counted(page.repairs, "fault")} that could be mended`,
  ].filter(Boolean).join("; ");
  const isCut = item.errors + page.repairs > page.problems.length;
  return note(found && `${found}.`, isCut && " These are the first.");
}

function pageHead(kind, item, ...more) {
  return h(".page-head", null, h("p.kind", null, kind), h("h1", null, item.name), more);
}
