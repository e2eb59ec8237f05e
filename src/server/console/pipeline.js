// Draws what `EXPLAIN ANALYZE json = 1` reports, from the sources down to the result.

import { compact, duration, note, rowCount, svg } from "./common.js";

const WIDTH = 330;
const HEIGHT = 44;
const PADDING = 10;

function drawProcessor(processor, { x, y }, totalTime) {
  const { name, count, step, rows_in, rows_out, time_ns, bottleneck } = processor;
  const share = time_ns / totalTime;
  const text = (kind, isRight, line, content) =>
    svg(
      "text",
      { class: kind, x: isRight ? WIDTH - PADDING : PADDING, y: line, "text-anchor": isRight ? "end" : "start" },
      content,
    );
  const rows = rows_in && rows_out ? `${compact(rows_in)} → ${rowCount(rows_out)}` : rowCount(rows_in || rows_out);
  return svg(
    "g",
    {
      class: bottleneck ? "processor bottleneck" : "processor",
      transform: `translate(${x - WIDTH / 2} ${y - HEIGHT / 2})`,
    },
    svg(
      "title",
      {},
      `Step: ${step || "output"}\nBytes out: ${compact(processor.bytes_out)}\nMemory: ${compact(processor.memory)}`,
    ),
    svg("rect", { class: "box", width: WIDTH, height: HEIGHT, rx: 6 }),
    svg("rect", { class: "share", width: WIDTH * share, height: HEIGHT, rx: 6 }),
    text("name", false, 18, count > 1 ? `${name} × ${count}` : name),
    text("time", true, 18, duration(time_ns / 1e6)),
    text("detail", false, 35, rows),
    text("detail part", true, 35, `${bottleneck ? "bottleneck · " : ""}${Math.round(share * 100)}%`),
  );
}

export function drawPipeline({ processors, edges, rows, elapsed_ns }) {
  const graph = new dagre.graphlib.Graph().setGraph({ ranksep: 18, nodesep: 28, marginx: 2, marginy: 2 });
  processors.forEach((_, index) => graph.setNode(index, { width: WIDTH, height: HEIGHT }));
  for (const edge of edges) graph.setEdge(edge.from, edge.to, { ...edge });
  dagre.layout(graph);

  const totalTime = processors.reduce((sum, { time_ns }) => sum + time_ns, 1);
  const lines = graph.edges().map((key) => {
    const edge = graph.edge(key);
    // An edge is thicker for more rows, and dashed if it carries only a signal.
    const look = { class: edge.rows ? "edge" : "edge signal", "stroke-width": 1.25 + Math.log10(1 + edge.rows) / 2 };
    const points = edge.points.map(({ x, y }) => `${x},${y}`).join(" ");
    return svg("polyline", { ...look, points }, svg("title", {}, `${rowCount(edge.rows)}, streams: ${edge.streams}`));
  });
  const boxes = processors.map((processor, index) => drawProcessor(processor, graph.node(index), totalTime));
  const { width, height } = graph.graph();
  return [
    note(`${rowCount(rows)} in ${duration(elapsed_ns / 1e6)}. Rows flow downwards, and times are summed over threads.`),
    svg("svg", { width, height }, ...lines, ...boxes),
  ];
}
