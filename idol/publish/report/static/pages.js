// The page of one distribution, and of one dataset.

// A dataset's page draws on the pages of so many of its distributions.
const OPENED = 12;

function notFound(level) {
  return [
    h("h1", null, `No such ${level}`),
    h("p.lead", null, "It may have left the catalogue since this address was made. ",
      h("a", { href: `#/${level}s` }, `Search the ${level}s`), "."),
  ];
}

const joined = (elements) => elements.flatMap((element, number) => (number ? [", ", element] : [element]));

async function distributionPage(id) {
  const [datasets, distributions] = await loadLists();
  const item = distributions.get(id);
  if (!item) return notFound("distribution");
  const page = await item.details();
  const owners = (item.datasets ?? []).map((key) => datasets.get(key)).filter(Boolean);
  const terms = page.terms ?? {};
  const tone = { failed: ".bad", not_rdf: ".bad", partial: "" }[item.status] ?? ".quiet";
  const ofAll = (shown, all) => (shown.length < all ? `, for the first ${shown.length} of ${count(all)}` : "");
  return [
    pageHead("Distribution", item, h("p", null, statusPill(item.status), " ", outsideLink(item.url)), facts([
      ["Graph", item.graph && outsideLink(item.graph)],
      ["Title", item.title],
      [owners.length > 1 ? "Datasets" : "Dataset", owners.length > 0 && joined(owners.map(pageLink))],
      ["Listed by", page.sources?.join(", ")],
      ["Format", [item.format, ...(page.containers ?? []).toReversed()].filter(Boolean).join(" in ")],
    ])),
    page.reason && h(`p.banner${tone}`, null, h("strong", null, `${capitalised(STATUSES[item.status].label)}: `), page.reason),
    page.kept && h("p.banner", null, h("strong", null, `As of ${page.kept_since ? day(page.kept_since) : "an earlier run"}: `), page.kept),
    item.triples > 0 && headlineTiles(item, `${count(page.distinct_triples)} distinct`),
    page.problems && card("Parse errors and repairs", problemsNote(item, page), problemsTable(page.problems)),
    await listingsCard(page.listings, datasets),
    partnersCard(item, page, distributions),
    linkCards(item, page, distributions),
    pair(freshnessCard(item, page), historyCard(page)),
    item.triples > 0 && h(".masonry", null,
      statisticsCard(item, page),
      termsCard("Vocabularies", terms.vocabularies, "Uses of their predicates and classes."),
      termsCard("Predicates", terms.predicates, `Triples with each${ofAll(terms.predicates, page.predicates)}.`),
      termsCard("Classes", terms.classes, `Instances of each${ofAll(terms.classes, page.classes)}.`),
      termsCard("Hosts of subjects", terms.subject_fqdns, "Triples about each.", String),
      termsCard("Hosts of objects", terms.object_fqdns, "Triples that point to each.", String),
      termsCard("Languages", terms.languages, "Triples with a literal in each.", String)),
  ];
}

function headlineTiles(item, remark) {
  return tiles([
    ["Triples", count(item.triples), remark],
    ["Held elsewhere", percent(item.duplicated), `${count(item.unique_triples)} ground triples are unique`],
    ["Links out", count(item.links), item.links == null && "counted for the whole dataset"],
    ["Freshness", percent(item.freshness), item.freshness == null ? "unknown" : isStale(item) && "stale"],
  ]);
}

function statisticsCard(item, page) {
  const counts = ["subjects", "entities", "predicates", "objects", "literals", "classes", "blank_nodes"];
  return card("Statistics", note("All but the triples as read count distinct things."), h(".counts", null, facts([
    ["Triples as read", count(item.triples)],
    ["Distinct triples", count(page.distinct_triples)],
    ["Ground triples", count(item.ground)],
    ...counts.map((name) => [capitalised(name.replace("_", " ")), count(page[name])]),
    ["As downloaded", size(page.body_bytes)],
    ["As N-Triples", size(page.nt_bytes)],
  ])));
}

// What each registry says of it, with what its dataset says.
async function listingsCard(listings, datasets) {
  if (!listings) return null;
  const record = async (listing) => {
    const dataset = datasets.get(listing.dataset);
    const { licence_grade: licence, information, provenance, faults = [] } = await dataset.details();
    return h("div", null, h("h3", null, pageLink(dataset), ` in ${dataset.source}`),
      grades({ ...listing, licence, information, provenance }, [...(listing.faults ?? []), ...faults]));
  };
  return h("section.card.grades", null, h("h2", null, "Metadata"), await Promise.all(listings.map(record)));
}

async function datasetPage(id) {
  const [datasets, distributions] = await loadLists();
  const item = datasets.get(id);
  if (!item) return notFound("dataset");
  const family = withSubsets(item, datasets);
  const own = [...distributions.values()].filter((each) => each.datasets?.some((key) => family.has(key)));
  const subsets = [...datasets.values()].filter((each) => each.parent === id);
  const [page, vocabularies, errors] = await Promise.all([item.details(), vocabulariesCard(own), errorsCard(own)]);
  const parent = datasets.get(item.parent);
  const list = (title, columns, rows, noun) =>
    rows.length > 0 && card(title, pagedTable(columns, rows, { noun, state: { sort: "-triples" } }));
  return [
    pageHead(parent ? "Subset" : "Dataset", item, page.description && h("p.description", null, page.description), facts([
      ["Part of", parent && pageLink(parent)],
      ["Listed by", [item.source, " · ", outsideLink(page.repository)]],
      ["Home page", page.landing_page && outsideLink(page.landing_page)],
      ...["publisher", "creator", "licence"].map((name) => [capitalised(name), page[name] && outsideLink(page[name])]),
      ["Keywords", page.keywords?.join(", ")],
      ["Issued", day(page.issued)],
      ["Modified", day(page.modified)],
      ["Updated", page.frequency && outsideLink(page.frequency)],
    ])),
    item.triples > 0 && headlineTiles(item, `in ${counted(item.distributions, "distribution")}`),
    list("Distributions", DISTRIBUTION_COLUMNS, own, "distribution"),
    list("Subsets", DATASET_COLUMNS, subsets, "subset"),
    errors,
    await datasetGradesCard(item, page, own),
    partnersCard(item, page, datasets),
    linkCards(item, page, datasets),
    pair(vocabularies, datasetFreshnessCard(own)),
  ];
}

function withSubsets(dataset, datasets) {
  const family = new Set([dataset.id]);
  for (let known = 0; known < family.size; ) {
    known = family.size;
    for (const each of datasets.values()) if (family.has(each.parent)) family.add(each.id);
  }
  return family;
}

async function opened(distributions, key) {
  const chosen = sortedBy(distributions.filter(key), key, true).slice(0, OPENED);
  return Promise.all(chosen.map(async (item) => [item, await item.details()]));
}

async function vocabulariesCard(distributions) {
  const pages = await opened(distributions, (item) => item.triples);
  const uses = new Map();
  for (const [iri, number] of pages.flatMap(([, page]) => page.terms?.vocabularies ?? [])) {
    uses.set(iri, (uses.get(iri) ?? 0) + number);
  }
  const within = distributions.filter((item) => item.triples).length > OPENED ? `, in its ${OPENED} largest distributions` : "";
  return termsCard("Vocabularies", sortedBy([...uses], ([, number]) => number, true).slice(0, 12),
    `Uses of their predicates and classes${within}.`);
}

async function errorsCard(distributions) {
  const pages = await opened(distributions, (item) => item.errors);
  const section = ([item, page]) =>
    page.problems && [h("h3", null, pageLink(item)), problemsNote(item, page), problemsTable(page.problems)];
  return pages.length > 0 && card("Parse errors and repairs", pages.map(section));
}

async function datasetGradesCard(item, page, distributions) {
  if (!page.information) return null;
  // Those that were not read whole are the likeliest to be listed wrongly.
  const pages = await opened(distributions, (each) => (each.status === "ok" ? 1 : each.status === "skipped" ? 0 : 2));
  const ofFiles = pages.flatMap(([each, { listings = [] }]) =>
    listings.filter((listing) => listing.dataset === item.id)
      .flatMap((listing) => listing.faults ?? []).map((fault) => `file ${each.name}: ${fault}`));
  const unusable = page.unusable_links ? [`${counted(page.unusable_links, "resource")} without a usable address`] : [];
  return h("section.card.grades", null, h("h2", null, "Metadata"),
    grades({ ...page, licence: page.licence_grade }, [...(page.faults ?? []), ...unusable, ...ofFiles]));
}

function datasetFreshnessCard(distributions) {
  const dated = sortedBy(distributions.filter((item) => item.last_modified), (item) => item.last_modified, true);
  const known = distributions.filter((item) => item.freshness != null);
  const line = (item) => h("li", null, h("time", null, day(item.last_modified)), h("div", null, pageLink(item), " changed"));
  return card(
    "Freshness and history",
    note(known.length
      ? `${count(known.filter(isStale).length)} stale, of ${counted(known.length, "distribution")} that can be judged.`
      : "Freshness is unknown: there are too few dates to estimate how often it changes."),
    dated.length > 0 && h("ol.history", null, dated.slice(0, 10).map(line)),
  );
}
