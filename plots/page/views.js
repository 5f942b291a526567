// The parts of the page other than the charts. Text enters the page only as text nodes, by way of `element`.
const byId = (id) => document.getElementById(id);
const ROWS_A_PAGE = 100, MOST_FAILURES_SHOWN = 20;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const note = (text) => element("p", {className : "note"}, text);
const fill = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));
const facts = (pairs) =>
    element("dl", {},
            pairs.filter(([, value ]) => value)
                .flatMap(([ name, value ]) => [element("dt", {}, name), element("dd", {}, value)]));

// Seeds and bit ranges are names, although they look like numbers.
const tableCell = (value, column) =>
    value instanceof Node ? element("td", {}, value)
                          : element("td", {className : isNumber(String(value)) ? "number" : ""},
                                    column === "seed" ? value : shown(value));

function table(headers, lines) {
  const head =
      element("tr", {}, headers.map((header) => header instanceof Node ? header : element("th", {}, header)));
  const body = lines.map(
      (line) => line instanceof Node ? line : element("tr", {}, line.map((value) => tableCell(value))));
  return element("div", {className : "scrolls"},
                 element("table", {}, element("thead", {}, head), element("tbody", {}, body)));
}

function menu(label, name, options, chosen) {
  const items =
      options.map(([ value, text ]) => element("option", {value, selected : value === chosen}, text));
  return element("label", {}, `${label} `,
                 element("select",
                         {id : `menu-${name}`, onchange : ({target}) => change({[name] : target.value})},
                         items));
}
const measureMenu = (label, name, among, chosen) =>
    menu(label, name, among.map((measure) => [measure.column, measure.name]), chosen.column);

function showRuns() {
  document.title = `${data.runs.map((run) => run.name).join(", ")}: sortlab report`;
  fill("runs", data.runs.map(({name, about, hasSources}) => {
    const summary = [
      name, about.gpu || `the ${about.backend} backend, which takes no times`, about.date?.slice(0, 10),
      about.complete === "false" && "unfinished"
    ];
    return element(
        "details", {}, element("summary", {}, summary.filter(Boolean).join(" · ")), facts([
          ...Object.entries(about), [ "sources", hasSources && "uncommitted code is kept in sources/" ]
        ]));
  }));
}

function failureParts(row) {
  return [
    row.failure && element("pre", {}, row.failure.message),
    row.failure?.shrunk && element("pre", {}, row.failure.shrunk.replace(/^ +/gm, "")),
  ];
}

function showFailures() {
  const failed = allRows.filter((row) => row.status !== "ok");
  const first = [...failed ].sort((a, b) => Boolean(b.failure?.shrunk) - Boolean(a.failure?.shrunk));
  byId("failures").hidden = failed.length === 0;
  fill("failures", element("h2", {className : "bad"}, `${failed.length} failed`),
       first.slice(0, MOST_FAILURES_SHOWN)
           .map((row, i) => element(
                    "details", {open : i === 0 || Boolean(row.failure?.shrunk)},
                    element("summary", {},
                            `${row.series}: ${row.status}, at ${
                                caseInWords(row, [ "op", "key", "value", "rows", "n", "dist" ]).join(", ")}`),
                    failureParts(row), element("pre", {}, row.failure?.replay ?? replayCommand(row)))),
       failed.length > MOST_FAILURES_SHOWN && note("The table of cases has the others."));
}

// The chips are made once, so that they keep the focus and their place in a long list.
function makeSelectors() {
  const selector = (column) => {
    const values = valuesIn(allRows, column), name = `not.${column}`;
    if (values.every((value) => value === "" || isNumber(value)))
      values.sort(inOrder);
    const chip = (text, properties) => element("button", {className : "chip", ...properties}, text);
    const toggle = (value) => {
      const off = leftOut(column);
      change({[name] : [...off.delete(value) ? off : off.add(value) ], page : null});
    };
    return element(
        "div", {className : "selector"}, element("b", {}, column),
        element("div", {}, chip("all", {onclick : () => change({[name] : null, page : null})}),
                chip("none", {onclick : () => change({[name] : values, page : null})}),
                values.map((value) => chip(value === "" ? "n/a" : shown(value),
                                           {name : column, value, onclick : () => toggle(value)}))));
  };
  const MAIN =
      [ "run", "variant", "family", "op", "key", "value", "n", "dist", "input", "k", "status", "verdict" ];
  const others = SELECTORS.filter((column) => !MAIN.includes(column));
  fill("selectors", SELECTORS.filter((column) => MAIN.includes(column)).map(selector),
       others.length > 0 &&
           element("details", {open : others.some((column) => leftOut(column).size > 0)},
                   element("summary", {}, `More: ${others.join(", ")}`), others.map(selector)));
}

function showSelectors() {
  const off = new Map(SELECTORS.map((column) => [column, leftOut(column)]));
  for (const chip of document.querySelectorAll(".chip[name]"))
    chip.setAttribute("aria-pressed", !off.get(chip.name).has(chip.value));
}

function showVerdicts(rows) {
  const [before, after] = data.runs.map((run) => run.name);
  const judged = rows.filter((row) => row.verdict && (row.run === after || row.verdict === "only in ref"));
  byId("verdicts").hidden = false;
  fill("verdicts", element("h2", {}, "Before and after"),
       note(`These are the verdicts of sortlab compare, with ${before} as ref and ${
           after} as new. A ratio is the new time over the old.`),
       table([ "verdict", "cases", "mean ratio" ],
             [...groupBy(judged, (row) => row.verdict) ].map(([ verdict, own ]) => {
               const ratios = own.map((row) => row.ratio).filter(Boolean);
               return [ verdict, own.length, ratios.length > 0 ? geometricMean(ratios) : "" ];
             })));
}

function showRanking(rows) {
  const cost = chosenCost(), onlyShared = state().has("shared");
  if (!cost)
    return fill("ranking", note("These runs have neither times nor counts of comparisons."));
  const ranks = ranking(rows, cost.column, onlyShared), hasSpeedups = ranks.some((rank) => rank.speedup);
  const bar = ({series, mean}) =>
      element("span", {}, `${mean.toFixed(2)}×`, element("span", {
                className : "bar",
                style : `width: ${10 * mean / ranks.at(-1).mean}rem; background: ${colourOf(series)}`
              }));
  const times = (ratio) => ratio ? `${ratio.toFixed(2)}×` : "";
  fill(
      "ranking", measureMenu("Rank by", "cost", COSTS, cost),
      element("label", {}, element("input", {
                type : "checkbox",
                id : "shared",
                checked : onlyShared,
                onchange : () => change({shared : onlyShared ? null : 1})
              }),
              " only the cases that every selected variant ran"),
      note(
          "Each cost is divided by the lowest among the selected variants in the same case, so 1.00× is the best. Means are geometric."),
      ranks.length === 0
          ? note("No case is left in this selection.")
          : table(
                [
                  "variant", "mean", "cases", "best in", "worst",
                  ...hasSpeedups ? [ "speedup over the baseline" ] : []
                ],
                ranks.map((rank) => [rank.series, bar(rank), rank.cases, rank.wins, times(rank.worst),
                                     ...hasSpeedups ? [ times(rank.speedup) ] : []])));
}

function showChartOptions() {
  fill(
      "chart-options", MEASURES.length > 0 && measureMenu("Show", "y", MEASURES, chosenY()),
      menu("against", "x", X_AXES.map((column) => [column, column]), chosenX()),
      note(
          "A point is the geometric mean of a variant's selected cases there. Its whisker joins the means of the ends of their 95% intervals."));
}

function showCases(rows) {
  const results =
      [ "verdict", "ratio", "time_us", "speedup", "comparisons", "scratch_bytes", "path", "route" ];
  const columns = [
    ...varying(rows, [ "run" ]), "variant", ...varying(rows, [ "status", ...CASE_COLUMNS ]),
    ...results.filter((column) => rows.some((row) => row[column]))
  ];
  const by = state().get("sort"), sign = state().has("down") ? -1 : 1;
  const emptyLast = (a, b) => (a === "") - (b === "") || sign * inOrder(a, b);
  const sorted = [...rows ].sort((a, b) => columns.includes(by) ? emptyLast(cell(a, by), cell(b, by))
                                                                : (a.status === "ok") - (b.status === "ok"));
  const pages = Math.max(1, Math.ceil(rows.length / ROWS_A_PAGE));
  const page = Math.min(pages, Math.max(1, parseInt(state().get("page")) || 1));
  const header = (column) => element(
      "th", column === by && {ariaSort : sign > 0 ? "ascending" : "descending"},
      element("button", {
        id : `sort-${column}`,
        onclick : () => change({sort : column, down : column === by && sign > 0 ? 1 : null, page : null})
      },
              column));
  const line = (row) => element("tr", {
    className : row.status === "ok" ? "link" : "link bad",
    tabIndex : 0,
    onclick : () => change({row : row.id}),
    onkeyup : ({key}) => key === "Enter" && change({row : row.id})
  },
                                columns.map((column) => tableCell(cell(row, column), column)));
  const turn = (text, to) => element(
      "button", {id : text, disabled : to < 1 || to > pages, onclick : () => change({page : to})}, text);
  fill("cases", note("Click a heading to sort by it, and a row for its samples, kernels and command."),
       element("p", {}, turn("previous", page - 1), ` page ${page} of ${pages}, ${shown(rows.length)} rows `,
               turn("next", page + 1)),
       table(columns.map(header), sorted.slice((page - 1) * ROWS_A_PAGE, page * ROWS_A_PAGE).map(line)));
}

function showDetails() {
  const dialog = byId("details"), row = allRows[parseInt(state().get("row"))];
  if (!row) {
    dialog.close();
    return fill("details");
  }
  const within = (column, low, high) =>
      row[column] && `${shown(row[column])} (95% interval ${shown(row[low])} to ${shown(row[high])})`;
  const kernelColumns = [
    "kernel", "blocks", "threads", "registers", "shared_bytes", "time_us", "share", "instructions",
    "bank_conflicts"
  ].filter((column) => row.kernels.some((kernel) => kernel[column]));
  fill(
      "details", element("button", {onclick : () => change({row : null})}, "Close"),
      element("h3", {}, `${row.series}: ${row.status}`), failureParts(row), facts([
        [
          "case",
          caseInWords(
              row, CASE_COLUMNS.filter(
                       (column) => row[column] !== data.axes.find((axis) => axis.column === column)?.usual ||
                                   [ "op", "key", "n", "dist" ].includes(column)))
              .join(", ")
        ],
        ...["path", "route", "habits", "verdict"].map((column) => [column, row[column]]),
        [ "new over old", within("ratio", "ratio_lo", "ratio_hi") ],
        [ "GPU time, µs", within("time_us", "time_lo_us", "time_hi_us") ],
        [ "speedup", row.speedup && `${within("speedup", "speedup_lo", "speedup_hi")} over ${row.baseline}` ],
        [ "copy floor, µs", shown(cell(row, "floor_us")) ],
        [ "comparisons", shown(cell(row, "comparisons")) ],
        [ "scratch bytes", shown(cell(row, "scratch_bytes")) ],
        [ "samples, µs", row.timings?.gpu_us ],
      ]),
      row.timings && element("div", {id : "samples", className : "chart"}),
      row.kernels.length > 0 &&
          [
            element("h3", {}, "Kernels"),
            table(kernelColumns, row.kernels.map((kernel) => kernelColumns.map((column) => kernel[column])))
          ],
      element("h3", {}, "To replay it"),
      element("pre", {id : "replay"}, row.failure?.replay ?? replayCommand(row)));
  if (!dialog.open)
    dialog.showModal();
}

function show() {
  const rows = selectedRows(), focused = document.activeElement?.id;
  showSelectors();
  if (data.runs.length === 2)
    showVerdicts(rows);
  showRanking(rows);
  showChartOptions();
  showCases(rows);
  showDetails();
  drawCharts();
  byId(focused)?.focus({preventScroll : true});
}

showRuns();
showFailures();
makeSelectors();
show();
addEventListener("hashchange", show);
byId("details").addEventListener("cancel", () => change({row : null}));
