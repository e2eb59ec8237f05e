// Plots a result's numeric columns against its first: as lines over numbers or times, and otherwise as bars.

import { compact, html, isNumeric, note } from "./common.js";

const COLOURS = ["#1f7fb8", "#e0782c", "#3a9d6b", "#a463c7", "#d04f63", "#8a8f2a"];

const number = (text) => (Number.isFinite(Number(text)) ? Number(text) : null);
/** Times are read and drawn as UTC, so that they appear as the server wrote them. */
const seconds = (text) => number(Date.parse(`${text.replace(" ", "T")}${text.includes(" ") ? "Z" : ""}`) / 1000);

export function drawChart({ names = [], types, rows }, panel) {
  const plotted = [...names.keys()].filter((i) => i > 0 && isNumeric(types[i]));
  if (!plotted.length || !rows.length) return note("A chart needs a result with a numeric column after its first.");

  const isTime = /^(Nullable\()?Date/.test(types[0]);
  const isLine = isTime || isNumeric(types[0]);
  const place = isTime ? seconds : number;
  const points = rows
    .map((row, i) => ({ x: isLine ? place(row[0]) : i, row }))
    .filter(({ x }) => x !== null)
    .sort((a, b) => a.x - b.x);

  const style = getComputedStyle(panel);
  const grid = { stroke: style.getPropertyValue("--line"), width: 1 };
  const axis = { stroke: style.getPropertyValue("--faint"), grid, ticks: grid };
  const label = (x) => rows[x]?.[0] ?? "";
  const barsOf = (slot) => {
    const width = 0.8 / plotted.length;
    const x0 = { unit: 1, values: () => points.map(({ x }) => x - 0.4 + slot * width) };
    return uPlot.paths.bars({ disp: { x0, size: { unit: 1, values: () => [width] } } });
  };
  const options = {
    width: panel.clientWidth - 32,
    height: Math.max(panel.clientHeight - 72, 200),
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
    scales: isLine
      ? { x: { time: isTime } }
      : {
          x: { time: false, range: [-0.5, rows.length - 0.5] },
          y: { range: (_, least, most) => uPlot.rangeNum(Math.min(least, 0), Math.max(most, 0), 0.1, true) },
        },
    axes: [
      isLine ? axis : { ...axis, grid: { show: false }, values: (_, xs) => xs.map(label) },
      { ...axis, values: (_, ys) => ys.map(compact) },
    ],
    series: [
      { label: names[0], ...(isLine ? {} : { value: (_, x) => label(x) }) },
      ...plotted.map((column, slot) => {
        const colour = COLOURS[slot % COLOURS.length];
        const bars = { fill: colour, width: 0, points: { show: false }, paths: barsOf(slot) };
        return { label: names[column], stroke: colour, width: 2, ...(isLine ? {} : bars) };
      }),
    ],
  };
  const holder = html("div", { class: "plot" });
  new uPlot(
    options,
    [points.map(({ x }) => x), ...plotted.map((i) => points.map(({ row }) => number(row[i])))],
    holder,
  );
  return holder;
}
