// Queries, and the making of elements. Data enters the page only as text nodes, never as markup.

const ROW_FORMAT = "JSONCompactStringsEachRowWithNamesAndTypes";
const MOST_ROWS = 1000;
const MOST_CHARACTERS = 1 << 24;

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

/** An attribute whose value is a function is an event's listener. */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const note = (text) => html("p", { class: "note" }, text);

export const isNumeric = (type) => /^(\w+\()*(U?Int\d|Float|Decimal)/.test(type) && !/Array|Map|Tuple|Func/.test(type);
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const rowCount = (count) => `${compact(count)} ${Number(count) === 1 ? "row" : "rows"}`;
export const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 2 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`);

export function table({ names, types, rows }) {
  const align = types.map((type) => (isNumeric(type) ? { class: "number" } : {}));
  const head = names.map((name, i) => html("th", align[i], name, html("small", {}, types[i])));
  const line = (row) => html("tr", {}, ...row.map((cell, i) => html("td", align[i], cell)));
  return html("table", {}, html("thead", {}, html("tr", {}, ...head)), html("tbody", {}, ...rows.map(line)));
}

/** Reads a body until it ends or has more than `mostLines`. Leaving early cancels the query. */
async function readText(response, mostLines) {
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let text = "";
  try {
    for (let lines = 0; lines <= mostLines && text.length < MOST_CHARACTERS;) {
      const { done, value } = await reader.read();
      if (done) return { text, isWhole: true };
      const piece = decoder.decode(value, { stream: true });
      text += piece;
      lines += piece.split("\n").length - 1;
    }
  } catch (error) {
    // An error after the first rows is written into the body, which is then cut off.
    const report = text.split(`${response.headers.get("X-ClickHouse-Exception-Tag")}\r\n`)[1];
    throw report ? new Error(report.replace(/\n\d+ $/, "")) : error;
  }
  await reader.cancel();
  return { text, isWhole: false };
}

/** Gives `names`, `types` and `rows` as strings, or `text` for a statement with a FORMAT or no result. */
export async function query(sql, { parameters, signal, mostRows = MOST_ROWS } = {}) {
  const credentials = new TextEncoder().encode(`${byId("user").value || "default"}:${byId("password").value}`);
  const response = await fetch(`./?${new URLSearchParams({ default_format: ROW_FORMAT, ...parameters })}`, {
    method: "POST",
    headers: { Authorization: `Basic ${btoa(String.fromCharCode(...credentials))}` },
    body: sql,
    signal,
  });
  const { text, isWhole } = await readText(response, mostRows + 2);
  if (!response.ok) throw new Error(text);
  const summary = JSON.parse(response.headers.get("X-ClickHouse-Summary") ?? "{}");
  if (response.headers.get("X-ClickHouse-Format") !== ROW_FORMAT) return { text, isWhole, summary };
  const lines = text.split("\n").slice(0, -1);
  const [names, types, ...rows] = lines.slice(0, mostRows + 2).map((line) => JSON.parse(line));
  return { names, types, rows, isWhole, summary };
}

/** Fills a panel with the elements that `make` gives, or with its error. */
export async function show(panel, make) {
  try {
    panel.replaceChildren(...[await make()].flat());
  } catch (error) {
    panel.replaceChildren(
      error.name === "AbortError" ? note("Stopped.") : html("pre", { role: "alert" }, error.message),
    );
  }
}
