// What the reader has chosen. It lives in the fragment of the page's address, so that a link restores it.
const state = () => new URLSearchParams(location.hash.slice(1));

// Each change is a value, a list of values, or null to go back to the default.
function change(changes) {
  const next = state();
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values ?? []].flat())
      next.append(name, value);
  }
  history.replaceState(null, "", `#${next}`);
  dispatchEvent(new Event("hashchange"));
}

const SELECTORS =
    varying(allRows, [ "run", "variant", "family", "sweep", ...CASE_COLUMNS, "status", "verdict" ]);
const leftOut = (column) => new Set(state().getAll(`not.${column}`));

function selectedRows() {
  const filters =
      SELECTORS.map((column) => [column, leftOut(column)]).filter(([, values ]) => values.size > 0);
  return allRows.filter((row) => filters.every(([ column, values ]) => !values.has(cell(row, column))));
}

function chosenMeasure(name, among, usual) {
  const named = (column) => among.find((measure) => measure.column === column);
  return named(state().get(name)) ?? named(usual) ?? among[0];
}

const COSTS = MEASURES.filter((measure) => measure.isCost);
const X_AXES = [...new Set([ "n", ...varying(allRows, CASE_COLUMNS) ]) ];
const chosenCost = () => chosenMeasure("cost", COSTS);
const chosenY = () =>
    chosenMeasure("y", MEASURES, varying(allRows, CASE_COLUMNS).length > 2 ? "speedup" : "time_us");
const chosenX = () => X_AXES.find((column) => column === state().get("x")) ?? X_AXES[0];
