// The charts, drawn by plotly.js. It reads some HTML tags in its labels, so every name passes through
// `literal`.
const literal = (text) => String(text).replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);

const COLOURS =
    [ "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f42c1", "#8c564b", "#444444" ];
const SYMBOLS = [ "circle", "square", "diamond", "triangle-up", "cross", "x", "star" ];
const SERIES = valuesIn(allRows, "series");
const colourOf = (series) => COLOURS[SERIES.indexOf(series) % COLOURS.length];
const markerOf = (series) =>
    ({color : colourOf(series), symbol : SYMBOLS[SERIES.indexOf(series) % SYMBOLS.length]});

function shown(value) {
  if (!isNumber(String(value)))
    return String(value);
  const number = Number(value), digits = Number.isInteger(number) || number >= 1000
                                             ? {maximumFractionDigits : 0}
                                             : {maximumSignificantDigits : 4};
  return number.toLocaleString("en", digits);
}

const caseInWords = (row, columns) =>
    columns.filter((column) => row[column]).map((column) => `${column} ${row[column]}`);

function plot(target, traces, xaxis, yaxis) {
  const layout = {
    xaxis : {automargin : true, ...xaxis},
    yaxis : {automargin : true, minorloglabels : "complete", exponentformat : "none", ...yaxis},
    margin : {l : 10, r : 10, t : 10, b : 10},
    legend : {orientation : "h", yanchor : "bottom", y : 1.01, itemclick : false, itemdoubleclick : false},
    hovermode : "closest",
    dragmode : false,
  };
  return Plotly.react(target, traces, layout, {responsive : true, displayModeBar : false});
}

// A point stands for all of a variant's selected cases with that x.
function trendOf(series, rows, x, y) {
  const groups = [...groupBy(rows, (row) => cell(row, x)) ].sort(([ a ], [ b ]) => inOrder(a, b));
  const means = (column) =>
      groups.map(([, own ]) => geometricMean(own.map((row) => row[column] || row[y.column])));
  const [middle, low, high] = [ y.column, ...y.interval ?? [ y.column, y.column ] ].map(means);
  return {
    name : literal(series),
    x : groups.map(([ value ]) => literal(value)),
    y : middle,
    error_y : {
      visible : Boolean(y.interval),
      array : high.map((end, i) => end - middle[i]),
      arrayminus : low.map((end, i) => middle[i] - end),
      thickness : 1,
      width : 2,
    },
    text : groups.map(
        ([ value, own ], i) => [series,
                                `${x} ${shown(value)}`,
                                `${y.name}: ${shown(middle[i])}${
                                    y.interval ? ` (${shown(low[i])} to ${shown(high[i])})` : ""}`,
                                own.length > 1 ? `geometric mean of ${own.length} cases` : "one case",
  ].map(literal).join("<br>")),
    hoverinfo : "text",
    mode : groups.every(([ value ]) => isNumber(value)) ? "lines+markers" : "markers",
    marker : markerOf(series),
    line : {width : 1.5, color : colourOf(series)},
    showlegend : true,
  };
}

function drawTrend(rows) {
  const x = chosenX(), y = chosenY(), points = measured(rows, y.column).filter((row) => row[x]);
  const traces =
      [...groupBy(points, (row) => row.series) ].map(([ series, own ]) => trendOf(series, own, x, y));
  const type = points.every((row) => row[x] > 0) ? "log" : "category";
  plot("trend", traces, {title : {text : x}, type}, {title : {text : y.name}, type : "log"});
}

// A logarithmic axis has no zero, so that scratch is drawn on a scale of log(1 + bytes for each item).
function drawScratch(rows) {
  const cost = chosenCost(), columns = varying(rows, CASE_COLUMNS),
        ticks = [ 0, 1, 2, 4, 8, 16, 32, 64, 256, 1024 ];
  const perItem = (row, column) => row[column] / Math.max(1, row.n * (row.rows || 1));
  const traces = [...groupBy(measured(rows, cost.column), (row) => row.series) ].map(
      ([ series, own ]) => ({
        name : literal(series),
        x : own.map((row) => Math.log1p(perItem(row, "scratch_bytes"))),
        y : own.map((row) => perItem(row, cost.column)),
        customdata : own.map((row) => row.id),
        text : own.map(
            (row) => [series, ...caseInWords(row, columns), `${cost.name}: ${shown(row[cost.column])}`,
                      `scratch bytes: ${shown(row.scratch_bytes)}`]
                         .map(literal)
                         .join("<br>")),
        hoverinfo : "text",
        mode : "markers",
        marker : {...markerOf(series), size : 5, opacity : 0.7},
        showlegend : true,
      }));
  const xaxis = {
    title : {text : "scratch bytes for each item"},
    tickvals : ticks.map(Math.log1p),
    ticktext : ticks
  };
  plot("scratch", traces, xaxis, {title : {text : `${cost.name}, for each item`}, type : "log"})
      .then((chart) => {
        chart.removeAllListeners("plotly_click");
        chart.on("plotly_click", ({points}) => change({row : points[0].customdata}));
      });
}

function drawSamples(target, row) {
  const y = row.timings.gpu_us.split(" ").map(Number), x = y.map((_, i) => i + 1);
  plot(target, [ {x, y, mode : "markers", marker : markerOf(row.series)} ], {title : {text : "round"}},
       {title : {text : "GPU time, µs"}});
}

// The tables are shown before plotly.js has loaded. The chart with a point for each case waits until it is in
// view.
let scratchWatcher;
function drawCharts() {
  if (!window.Plotly)
    return;
  const rows = selectedRows(), samples = document.getElementById("samples");
  if (samples)
    drawSamples(samples, allRows[state().get("row")]);
  if (MEASURES.length > 0)
    drawTrend(rows);
  scratchWatcher?.disconnect();
  scratchWatcher = new IntersectionObserver((entries, watcher) => {
    if (entries.some((entry) => entry.isIntersecting) && COSTS.length > 0) {
      watcher.disconnect();
      drawScratch(rows);
    }
  }, {rootMargin : "200px"});
  scratchWatcher.observe(document.getElementById("scratch"));
}
