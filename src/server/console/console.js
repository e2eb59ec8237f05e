// The page: the editor, the tabs, the schema browser and the list of running queries.

import { drawChart } from "./chart.js";
import { CodeJar } from "./codejar.js";
import { byId, compact, duration, html, note, query, rowCount, show, table } from "./common.js";
import { drawPipeline } from "./pipeline.js";

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const quoted = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replace(/[`\\]/g, "\\$&")}\``);

function highlight(element) {
  // Lines that were not typed or pasted, such as dictated ones, arrive as elements.
  if (element.querySelector("div")) element.textContent = element.innerText;
  Prism.highlightElement(element);
}

const editor = CodeJar(byId("editor"), highlight, { tab: "    ", addClosing: false });
const tabs = [...document.querySelectorAll("[role=tab]")];
/** The editor's statements share a session, so SET, USE and temporary tables last. */
const session = { session_id: newId(), session_timeout: 3600 };
/** The last statement, with its `sql`, `result` and `analysis`. */
let last = {};
/** Aborts the editor's statement while one runs. */
let stopper = null;
let openPanel;

async function runInSession(sql) {
  if (stopper) throw new Error("Another statement is running.");
  stopper = new AbortController();
  byId("run").textContent = "Stop";
  try {
    return await query(sql, { parameters: session, signal: stopper.signal });
  } finally {
    stopper = null;
    byId("run").textContent = "Run";
  }
}

function summarize({ rows, isWhole, summary }, milliseconds) {
  if (!isWhole) return rows ? `Only the first ${rows.length} rows are shown` : "Only the start is shown";
  const read = summary.read_rows > 1 ? ` · read ${rowCount(summary.read_rows)}` : "";
  return `${rows ? rowCount(rows.length) : "Done"} in ${duration(milliseconds)}${read}`;
}

async function run() {
  if (stopper) return;
  const selection = getSelection();
  const sql = (byId("editor").contains(selection.anchorNode) && selection.toString()) || byId("editor").innerText;
  const start = performance.now();
  last = { sql };
  byId("status").value = "Running…";
  await show(byId("result"), async () => {
    const result = (last.result = await runInSession(sql).finally(() => (byId("status").value = "")));
    byId("status").value = summarize(result, performance.now() - start);
    return result.rows ? table(result) : html("pre", {}, result.text);
  });
  open(last.result?.rows && openPanel !== "running" ? openPanel : "result");
  if (last.result?.text === "") loadSchema();
}

async function analyze() {
  if (!last.result?.rows) return note("Run a SELECT, and this tab will run it again to measure its pipeline.");
  byId("pipeline").replaceChildren(note("Measuring…"));
  last.analysis ??= JSON.parse((await runInSession(`EXPLAIN ANALYZE json = 1 ${last.sql}`)).rows[0][0]);
  return drawPipeline(last.analysis);
}

async function listRunning() {
  const id = newId();
  const { names, types, rows } = await query(
    `SELECT query_id, user, round(elapsed, 1) AS seconds, read_rows, formatReadableSize(memory_usage) AS memory, query
     FROM system.processes WHERE query_id != {id:String} ORDER BY elapsed DESC`,
    { parameters: { query_id: id, param_id: id } },
  );
  if (!rows.length) return note("Nothing is running.");
  const kill = (victim) => async () => {
    await query(`KILL QUERY WHERE query_id = '${victim.replace(/['\\]/g, "\\$&")}'`);
    return listRunning();
  };
  const withButton = ([victim, ...rest]) => [
    html("button", { title: victim, click: () => show(byId("running"), kill(victim)) }, "Kill"),
    ...rest,
  ];
  return table({ names: names.with(0, ""), types: types.with(0, ""), rows: rows.map(withButton) });
}

function open(id) {
  openPanel = id;
  for (const tab of tabs) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    tab.ariaSelected = !panel.hidden;
  }
  const make = { chart: () => drawChart(last.result ?? {}, byId("chart")), pipeline: analyze, running: listRunning }[
    id
  ];
  if (make) show(byId(id), make);
}

function tableEntry([database, name, rows]) {
  const columns = html("div");
  const listColumns = async () => {
    const described = await query(`DESCRIBE TABLE ${quoted(database)}.${quoted(name)}`);
    return described.rows.map(([column, type]) => html("p", { title: type }, column, html("small", {}, type)));
  };
  const preview = () => {
    editor.updateCode(`SELECT * FROM ${quoted(database)}.${quoted(name)} LIMIT 100`);
    run();
  };
  const summary = html("summary", {}, name, html("small", {}, rows && compact(rows)));
  const button = html("button", { click: preview }, "Show rows");
  return html("details", { toggle: () => show(columns, listColumns) }, summary, columns, button);
}

function loadSchema() {
  show(byId("schema"), async () => {
    const sql = `SELECT database, name, ifNull(toString(total_rows), '') FROM system.tables WHERE NOT is_temporary
                 ORDER BY lower(database) IN ('system', 'information_schema'), database, name`;
    const { rows } = await query(sql, { mostRows: Infinity });
    return [...Map.groupBy(rows, ([database]) => database)].map(([database, tables], index) =>
      html("details", index ? {} : { open: "" }, html("summary", {}, database), ...tables.map(tableEntry)),
    );
  });
}

for (const tab of tabs) tab.addEventListener("click", () => open(tab.getAttribute("aria-controls")));
byId("run").addEventListener("click", () => (stopper ? stopper.abort() : run()));
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  loadSchema();
});
// It captures, so that the editor does not take the key for a new line.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  },
  { capture: true },
);
addEventListener("resize", () => openPanel === "chart" && open("chart"));
// The list holds still while a button in it is being pressed.
setInterval(() => !document.hidden && byId("running").matches(":not([hidden], :active)") && open("running"), 1000);

open("result");
loadSchema();
byId("editor").focus();
