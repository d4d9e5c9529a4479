// Freshness: in all, per portal, the stalest, and the weekly rhythm.

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

async function freshnessView() {
  const [timeline, distributions] = await Promise.all([load(manifest.timeline), loadList("distribution")]);
  const { known, stale, mean, overdue, bases } = summary.freshness;
  const judged = [...distributions.values()].filter((item) => item.freshness != null);
  const colours = ["good", "main", "other", "pale"];
  return [
    h("h1", null, "Freshness"),
    h("p.lead", null, "The chance that a resource, at the rate at which it changes, goes as long without a change as ",
      `it now has. Below ${percent(STALE_BELOW).replace(".0", "")} it is stale.`),
    known ? [
      tiles([
        ["Mean freshness", percent(mean)],
        ["Stale", count(stale), `${percent(stale / known)} of those known`],
        ["Overdue", count(overdue), "by their declared frequency"],
        ["Known for", count(known), `of ${counted(summary.distributions, "distribution")}`],
      ]),
      pair(
        card("Distributions by freshness", freshnessHistogram(judged)),
        card("The evidence", note("What each estimate rests on, the best first."), breakdown(
          Object.entries(BASES).map(([basis, label], number) => [bases[basis], colours[number], label]))),
      ),
    ] : h("p.card.empty", null, "There are too few dates so far. Each run with the same store adds to the history."),
    timeline.portals.length > 0 && card("Portals", portalsTable(timeline.portals)),
    stale > 0 && card("The stalest", stalestTable(judged.filter(isStale))),
    rhythmCard(timeline.sources),
  ];
}

function freshnessHistogram(items) {
  const bins = d3.range(10).map((tenth) => ({
    label: `${10 * tenth}–${10 * tenth + 10}%`,
    parts: [[0, "bad", "stale"], [0, "good", "fresh"]],
  }));
  for (const item of items) bins[Math.min(9, Math.floor(10 * item.freshness))].parts[isStale(item) ? 0 : 1][0]++;
  return columnChart("Distributions by freshness", bins);
}

function portalsTable(portals) {
  const name = (portal) => h(".named", null, h("span.name", null, portal.title || lastStep(portal.url)),
    h("span.place", null, `${portal.source} · `, outsideLink(portal.url)));
  const columns = [
    { label: "Portal", text: true, wide: true, key: (portal) => (portal.title || lastStep(portal.url)).toLowerCase(), cell: name },
    numberColumn("Resources", (portal) => portal.resources, { minor: true }),
    numberColumn("Known", (portal) => portal.freshness_known, { minor: true }),
    numberColumn("Stale", (portal) => portal.stale),
    numberColumn("Overdue", (portal) => portal.overdue, { minor: true }),
    { ...COLUMN.freshness, minor: false },
  ];
  return pagedTable(columns, portals, { noun: "portal", state: { sort: "-resources" } });
}

function stalestTable(items) {
  const columns = [
    COLUMN.name,
    { label: "Last change", key: (item) => item.last_modified, cell: (item) => day(item.last_modified) },
    { label: "Estimated from", text: true, minor: true, cell: (item) => BASES[item.freshness_basis] },
    { ...COLUMN.freshness, minor: false },
  ];
  const oldestFirst = sortedBy(items, (item) => item.last_modified);
  return pagedTable(columns, oldestFirst, { noun: "stale distribution", state: { sort: "freshness" } });
}

function rhythmCard(sources) {
  if (!sources.length) return null;
  const busiest = sortedBy(sources, (each) => each.changes.events + each.creations.events, true);
  const state = { source: busiest[0].source, events: "changes" };
  const body = h("div");
  const draw = (change) => {
    Object.assign(state, change);
    fill(body, rhythmCharts(sources.find((each) => each.source === state.source)[state.events], state.events));
  };
  draw();
  const controls = h(".controls", null,
    sources.length > 1 &&
      menu("Source", busiest.map((each) => [each.source, each.source]), state.source, (source) => draw({ source })),
    choice("Events", [["changes", "Changes"], ["creations", "Creations"]], state.events, (events) => draw({ events })));
  return h("section.card", null, h(".heading", null, h("h2", null, "The weekly rhythm"), controls), body);
}

function rhythmCharts({ events, reason, weekdays, week }, noun) {
  if (!weekdays.length) return note(`Not yet known: it ${reason}.`);
  const bins = weekdays.map((rate, number) => ({ label: WEEKDAYS[number], parts: [[rate, "main", `${noun} a day`]] }));
  return [
    note(`From ${count(events)} ${noun}, in UTC: an average day`, week && ", and an average hour with its fitted curve", "."),
    h(week ? ".rhythm" : "div", null,
      columnChart(`${capitalised(noun)} on an average weekday`, bins, { whole: false }),
      week && weekChart(week, noun)),
  ];
}

function weekChart({ rates, fitted }, noun) {
  return chart(`${capitalised(noun)} in each hour of an average week`, (svg, width) => {
    const height = 200, left = 44;
    const x = d3.scale.linear().domain([0, rates.length]).range([left, width]);
    const y = d3.scale.linear().domain([0, d3.max([...rates, ...fitted]) || 1]).nice(4).range([height - 24, 18]);
    valueAxis(svg, y, left, width, false);
    svg.append("g").selectAll("rect").data(d3.range(rates.length)).enter().append("rect")
      .attr({ class: "fill-step-1", x, width: Math.max(1, x(1) - x(0) - 1) })
      .attr({ y: (hour) => y(rates[hour]), height: (hour) => y(0) - y(rates[hour]) })
      .call(withTooltip, (hour) => [`${WEEKDAYS[Math.floor(hour / 24)]} ${hour % 24}:00`, `${short(rates[hour])} ${noun}`]);
    const line = d3.svg.line().x((_, hour) => x(hour + 0.5)).y((rate) => y(Math.max(0, rate)));
    svg.append("path").attr({ class: "curve", d: line(fitted) });
    svg.append("g").selectAll("text").data(WEEKDAYS).enter().append("text")
      .attr({ class: "middle", x: (_, number) => x(24 * number + 12), y: height - 6 }).text(String);
    return height;
  });
}
