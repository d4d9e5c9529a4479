// Addresses are #/VIEW?OPTIONS, #/dataset/ID and #/distribution/ID.

const main = document.getElementById("main");
const reportTitle = document.title;
const VIEWS = new Map([
  ["datasets", (options) => listView("dataset", options)],
  ["distributions", (options) => listView("distribution", options)],
  ["dataset", (_, id) => datasetPage(id)],
  ["distribution", (_, id) => distributionPage(id)],
  ["metadata", metadataView],
  ["freshness", freshnessView],
  ["changes", changesView],
]);
let visits = 0;

// Keeps a view's state in the address, without a new step of the history.
function rememberOptions(options) {
  const query = String(new URLSearchParams(Object.entries(options).filter(([, value]) => value)));
  const path = location.hash.split("?")[0] || "#/";
  try {
    history.replaceState(null, "", query ? `${path}?${query}` : path);
  } catch {
    // Browsers limit how often this may be done, and the view does not depend on it.
  }
}

async function visit() {
  const number = ++visits;
  const [, name = "", id, query] = location.hash.match(/^#\/(\w*)\/?(\w*)\??(.*)/) ?? [];
  const options = new URLSearchParams(query);
  const holder = VIEWS.has(name) ? "view" : name === "sources" ? name : "overview";
  main.setAttribute("aria-busy", true);
  if (number === 1) reveal(holder, name);
  let content;
  try {
    content = await { view: VIEWS.get(name), overview: overviewCharts, sources: drawSources }[holder](options, id);
  } catch (error) {
    content = h("p.banner.bad", { role: "alert" }, error.message);
    console.error(error);
  }
  // The reader has moved on meanwhile.
  if (number !== visits) return;
  if (content) fill(document.getElementById(holder === "overview" ? "overview-charts" : "view"), content);
  reveal(holder, name);
  main.setAttribute("aria-busy", false);
  if (number > 1) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
}

function reveal(holder, name) {
  hideTooltip();
  for (const each of main.querySelectorAll(":scope > div")) each.hidden = each.id !== holder;
  const addresses = holder === "overview" ? ["#/"] : [`#/${name}`, `#/${name}s`];
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", addresses.includes(link.hash) && "page");
  }
  const heading = holder !== "overview" && document.querySelector(`#${holder} h1`);
  document.title = heading ? `${heading.textContent} · ${reportTitle}` : reportTitle;
}

document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") hideTooltip();
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  const search = document.querySelector("#view:not([hidden]) input");
  if (search) return search.focus();
  history.pushState(null, "", "#/distributions");
  visit().then(() => document.querySelector("#view input")?.focus());
});
addEventListener("hashchange", visit);
visit();
