// Tables. A column has a `label`, a `cell` for each row, perhaps a `key` to sort by, and these marks:
// `text` (set to the left, and sorted upwards first), `wide` (takes the spare room), `minor` (not on a phone).

function columnClass(column) {
  return ["text", "wide", "minor"].filter((mark) => column[mark]).join(" ") || null;
}

function tableRows(columns, rows) {
  const cells = (row) => columns.map((column) => h("td", { class: columnClass(column) }, column.cell(row)));
  return rows.map((row) => h("tr", null, cells(row)));
}

function plainTable(columns, rows) {
  const heading = (column) => h("th", { scope: "col", class: columnClass(column) }, column.label);
  const head = h("thead", null, h("tr", null, columns.map(heading)));
  return h(".scroll", null, h("table.figures", null, head, h("tbody", null, tableRows(columns, rows))));
}

// What is unknown comes last in either direction.
function sortedBy(rows, key, descending) {
  const keyed = rows.map((row) => [key(row), row]);
  const sign = descending ? -1 : 1;
  const known = keyed.filter(([value]) => value != null).sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0));
  return known.concat(keyed.filter(([value]) => value == null)).map(([, row]) => row);
}

const sortName = (column) => column.label.toLowerCase().replaceAll(" ", "-");

// `state.sort` is a column's name, after "-" for descending. `onChange` hears what the reader makes of it.
function pagedTable(columns, rows, { noun, state, pageSize = 10, onChange = () => {} }) {
  const body = h("tbody");
  const position = h("span", { role: "status" });
  const turn = (text, by) =>
    h("button", { type: "button", click: () => show(state.page + by, true) }, text);
  const [back, forward] = [turn("Previous", -1), turn("Next", 1)];
  const headings = columns.map((column) => {
    const click = () => {
      const first = (column.text ? "" : "-") + sortName(column);
      const second = (column.text ? "-" : "") + sortName(column);
      state.sort = state.sort === first ? second : first;
      arrange(1);
    };
    const label = column.key ? h("button", { type: "button", click }, column.label) : column.label;
    return h("th", { scope: "col", class: columnClass(column), title: column.hint }, label);
  });
  const table = h("table.figures", null, h("thead", null, h("tr", null, headings)), body);
  const element = h("div", null, h(".scroll", null, table), h(".pager", null, position, back, forward));
  let sorted, kept, keeps = state.keeps ?? (() => true);

  function arrange(page) {
    const descending = state.sort.startsWith("-");
    const column = columns.find((each) => each.key && sortName(each) === state.sort.replace(/^-/, ""));
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    headings[columns.indexOf(column)]?.setAttribute("aria-sort", descending ? "descending" : "ascending");
    sorted = column ? sortedBy(rows, column.key, descending) : rows;
    kept = sorted.filter(keeps);
    show(page);
  }

  function show(page, turned) {
    const pages = Math.max(1, Math.ceil(kept.length / pageSize));
    state.page = Math.max(1, Math.min(pages, page));
    const start = (state.page - 1) * pageSize;
    const shown = kept.slice(start, start + pageSize);
    fill(body, tableRows(columns, shown));
    const range = pages > 1 ? `${count(start + 1)}–${count(start + shown.length)} of ` : "";
    position.textContent = kept.length ? range + counted(kept.length, noun) : `No ${noun} matches.`;
    back.hidden = forward.hidden = pages === 1;
    // Not `disabled`, which would take the keyboard's focus away.
    back.setAttribute("aria-disabled", state.page === 1);
    forward.setAttribute("aria-disabled", state.page === pages);
    if (turned && table.getBoundingClientRect().top < 0) table.scrollIntoView();
    if (element.isConnected) onChange(state);
  }

  element.keepOnly = (test) => {
    keeps = test;
    kept = sorted.filter(keeps);
    show(1);
  };
  arrange(state.page ?? 1);
  return element;
}

function numberColumn(label, key, more) {
  return { label, key, cell: (row) => count(key(row)), ...more };
}

const COLUMN = {
  name: { label: "Name", text: true, wide: true, key: (item) => item.name.toLowerCase(), cell: nameCell },
  status: { label: "Status", text: true, key: (item) => item.status, cell: (item) => statusPill(item.status) },
  format: { label: "Format", text: true, minor: true, key: (item) => item.format, cell: (item) => item.format },
  triples: numberColumn("Triples", (item) => item.triples),
  links: numberColumn("Links", (item) => item.links, { minor: true, hint: "Links to what is described elsewhere" }),
  errors: numberColumn("Errors", (item) => item.errors, { minor: true }),
  distributions: numberColumn("Distributions", (item) => item.distributions, { minor: true }),
  duplicated: {
    label: "Held elsewhere",
    hint: "The share of its ground triples that others hold too",
    minor: true,
    key: (item) => item.duplicated,
    cell: (item) => shareCell(item.duplicated, "shared"),
  },
  freshness: {
    label: "Freshness",
    minor: true,
    key: (item) => item.freshness,
    cell: (item) => freshnessCell(item.freshness),
  },
};

const DISTRIBUTION_COLUMNS = ["name", "status", "format", "triples", "duplicated", "links", "errors", "freshness"]
  .map((name) => COLUMN[name]);
const DATASET_COLUMNS = ["name", "distributions", "triples", "duplicated", "links", "freshness"]
  .map((name) => COLUMN[name]);
