// The lists of all datasets and all distributions. Their state is in the address.

const isStale = (item) => item.freshness != null && item.freshness < STALE_BELOW;
const COMMON_FILTERS = [
  ["duplicated", "With duplicates", (item) => item.duplicated > 0],
  ["stale", "Stale", isStale],
];
const FILTERS = {
  dataset: [["whole", "Without subsets", (item) => !item.parent], ...COMMON_FILTERS],
  distribution: [
    ...Object.entries(STATUSES).map(([status, { label }]) =>
      [status, capitalised(label), (item) => item.status === status]),
    ["errors", "With parse errors", (item) => item.errors > 0],
    ...COMMON_FILTERS,
  ],
};

// A distribution is also found by the titles and sources of its datasets.
function searchedText(item, datasets) {
  if (item.searched === undefined) {
    const own = item.level === "dataset"
      ? [item.name, item.source]
      : [item.url, item.url.includes("%") && decoded(item.url), item.graph, item.title, item.format,
        ...(item.datasets ?? []).map((id) => datasets.has(id) && searchedText(datasets.get(id)))];
    item.searched = own.filter(Boolean).join("\n").toLowerCase();
  }
  return item.searched;
}

async function listView(level, options) {
  const [datasets, items] = await Promise.all([loadList("dataset"), loadList(level)]);
  let query = options.get("q") ?? "";
  let show = options.get("show") ?? "";
  const test = () => {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const isShown = FILTERS[level].find(([name]) => name === show)?.[2] ?? (() => true);
    return (item) => isShown(item) && words.every((word) => searchedText(item, datasets).includes(word));
  };
  const table = pagedTable(level === "dataset" ? DATASET_COLUMNS : DISTRIBUTION_COLUMNS, [...items.values()], {
    noun: level,
    pageSize: 50,
    state: { sort: options.get("sort") ?? "-triples", page: parseInt(options.get("page")) || 1, keeps: test() },
    onChange: ({ sort, page }) =>
      rememberOptions({ q: query, show, sort: sort !== "-triples" && sort, page: page > 1 && page }),
  });
  const search = h("input", {
    type: "search",
    value: query,
    "aria-label": `Search the ${level}s`,
    placeholder: level === "dataset" ? "Search titles and sources" : "Search URLs, titles, datasets and formats",
    input: () => {
      query = search.value;
      table.keepOnly(test());
    },
  });
  const filters = [["", `All ${level}s`], ...FILTERS[level]];
  const filter = menu("Show", filters, show, (value) => {
    show = value;
    table.keepOnly(test());
  });
  return [h("h1", null, `${capitalised(level)}s`), h("section.card", null, h(".search", null, search, filter), table)];
}
