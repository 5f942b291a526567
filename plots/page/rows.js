// The runs as one list of rows, and what is computed from them. A row maps the columns of results.csv to
// their text.
const data = JSON.parse(document.getElementById("data").textContent);

function records([ header = [], ...lines ]) {
  return lines.map((line) => Object.fromEntries(header.map((column, i) => [column.toLowerCase(), line[i]])));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [ item ]);
  }
  return groups;
}

function rowsOf(run) {
  const byRow = (table) =>
      groupBy(records(table), (record) => `${record.case ?? record.row} ${record.variant}`);
  const [samples, kernels, failures] = [ run.samples, run.kernels, run.failures ].map(byRow);
  return records(run.results).map((row, i) => Object.assign(row, {
    run : run.name,
    source : run,
    caseId : run.cases[i],
    series : data.runs.length > 1 ? `${row.variant} (${run.name})` : row.variant,
    timings : samples.get(`${i + 1} ${row.variant}`)?.[0],
    kernels : kernels.get(`${row.case} ${row.variant}`) ?? [],
    failure : failures.get(`${row.case} ${row.variant}`)?.at(-1),
  }));
}

const rowsByRun = data.runs.map(rowsOf);
for (const [before, after, verdict, ratio, low, high] of data.verdicts)
  for (const row of [rowsByRun[0][before], rowsByRun[1][after]].filter(Boolean))
    Object.assign(row, {verdict}, ratio > 0 && {ratio, ratio_lo : low, ratio_hi : high});
const allRows = rowsByRun.flat().filter((row) => row.status !== "unsupported");
allRows.forEach((row, id) => row.id = id);

const cell = (row, column) => String(row[column] ?? "");
const isNumber = (text) => text !== "" && Number.isFinite(Number(text));
const inOrder = (a, b) => isNumber(a) && isNumber(b) ? a - b : a.localeCompare(b, "en", {numeric : true});
const valuesIn = (rows, column) => [...new Set(rows.map((row) => cell(row, column)))];
const varying = (rows, columns) => columns.filter((column) => valuesIn(rows, column).length > 1);
const geometricMean = (numbers) =>
    Math.exp(numbers.reduce((sum, x) => sum + Math.log(x), 0) / numbers.length);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

const CASE_COLUMNS = [...data.axes.map((axis) => axis.column), "input", "input_column", "shuffle" ];
const MEASURES = [
  {column : "time_us", name : "GPU time, µs", isCost : true, interval : [ "time_lo_us", "time_hi_us" ]},
  {column : "wall_us", name : "wall time, µs", isCost : true},
  {column : "comparisons", name : "comparisons", isCost : true},
  {column : "speedup", name : "speedup over the baseline", interval : [ "speedup_lo", "speedup_hi" ]},
  {column : "gkeys_per_s", name : "billion keys a second"},
  {column : "scratch_bytes", name : "scratch bytes"},
].filter(({column}) => allRows.some((row) => row[column] > 0));

const measured = (rows, column) => rows.filter((row) => row.status === "ok" && row[column] > 0);

// Each variant's cost over that of the best selected variant in the same case, as a geometric mean.
function ranking(rows, column, onlyShared) {
  const all = measured(rows, column), count = valuesIn(all, "series").length;
  const cases = [...groupBy(all, (row) => row.caseId).values() ].filter(
      (rivals) => !onlyShared || valuesIn(rivals, "series").length === count);
  const entries = cases.flatMap((rivals) => {
    const best = least(rivals.map((row) => Number(row[column])));
    return rivals.map((row) => ({row, ratio : row[column] / best}));
  });
  return [...groupBy(entries, (entry) => entry.row.series) ]
      .map(([ series, own ]) => {
        const speedups = own.map((entry) => Number(entry.row.speedup)).filter((speedup) => speedup > 0);
        return {
          series,
          cases : own.length,
          mean : geometricMean(own.map((entry) => entry.ratio)),
          wins : own.filter((entry) => entry.ratio === 1).length,
          worst : 1 / least(own.map((entry) => 1 / entry.ratio)),
          speedup : speedups.length > 0 ? geometricMean(speedups) : "",
        };
      })
      .sort((a, b) => a.mean - b.mean || b.cases - a.cases);
}

const forShell = (word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

// The options that say where a run's variants came from, as its own command had them.
function loadOptions(command) {
  const words = command.match(/('[^']*'|\\.|[^\s'\\])+/g) ?? [];
  const values = words.map((word) => word.replace(/'([^']*)'|\\(.)/g, "$1$2"));
  const isWanted = (word) => /^--(load|like|allow|offsets|format|header)(=|$)/.test(word ?? "");
  return values.filter((word, i) =>
                           isWanted(word) || (isWanted(values[i - 1]) && !values[i - 1].includes("=")));
}

function replayCommand(row) {
  const {about} = row.source,
        fromFile = (column) => ["dist", "segments"].includes(column) && row[column] === "file";
  const axes = data.axes.filter(
      ({column, usual}) => row[column] && (row[column] !== usual || column === "n") && !fromFile(column));
  return [
    "sortlab",
    row.status === "ok" ? "run" : "verify",
    "--backend",
    about.backend,
    ...about.backend === "ptx" ? [ "--arch", `sm_${about.architecture}` ] : [],
    "--variant",
    row.variant,
    ...loadOptions(about.command ?? ""),
    ...(row.input ? row.input.split(row.op === "merge" ? " " : undefined) : [])
        .flatMap((file) => ["--input", file]),
    ...row.input_column ? [ "--column", row.input_column ] : [],
    ...row.shuffle === "yes" ? [ "--shuffle" ] : [],
    ...axes.flatMap(({column, option}) => [`--${option}`, row[column]]),
  ].map((word) => forShell(String(word)))
      .join(" ");
}
