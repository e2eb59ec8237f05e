#!/usr/bin/env python3
"""Draws the README's chart from the results of a run: each engine's total hot time on each suite.

./dev bench wide path/to/suite.toml --json results.json
./dev bench chart results.json wide='Sorts, windows, arrays and text' suite='Another suite' > docs/speed.svg
"""

import argparse
import json
from html import escape
from pathlib import Path

ENGINES = {"millrace": "Millrace", "clickhouse": "ClickHouse", "duckdb": "DuckDB"}
WIDTH, LEFT, LONGEST_BAR = 720, 96, 470
BAR, ROW, HEADING, GAP = 14, 20, 24, 14
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.heading { font-weight: 600 }
.ground { fill: #fff }
.bar { fill: #afb8c1 }
.millrace { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .ground { fill: #0d1117 }
  .bar { fill: #57606a }
  .millrace { fill: #4493f8 }
}
"""


def totals(queries: dict[str, dict[str, float]]) -> tuple[dict[str, float], int]:
    """Each engine's seconds for the queries that all of them answered, and how many those are."""
    names = [name for name in ENGINES if any(name in times for times in queries.values())]
    shared = [times for times in queries.values() if all(name in times for name in names)]
    return {name: sum(times[name] for times in shared) for name in names}, len(shared)


def draw(suites: dict[str, dict[str, dict[str, float]]]) -> str:
    shapes, y = [], 0
    for title, queries in suites.items():
        seconds, count = totals(queries)
        y += HEADING
        shapes.append(f'<text class="heading" x="12" y="{y - 4}">{escape(title)}: total time of {count} queries</text>')
        for name, taken in seconds.items():
            y += ROW
            length = LONGEST_BAR * taken / max(seconds.values())
            label = f"{taken:.2f} s" + ("" if name == "millrace" else f", {taken / seconds['millrace']:.1f}x as long")
            shapes += [
                f'<text x="12" y="{y - 3}">{ENGINES[name]}</text>',
                f'<rect class="bar {name}" x="{LEFT}" y="{y - BAR}" width="{length:.1f}" height="{BAR}" rx="2"/>',
                f'<text x="{LEFT + length + 8:.1f}" y="{y - 3}">{label}</text>',
            ]
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}">',
            "<title>The time that each engine takes. Shorter is better.</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="ground" width="{WIDTH}" height="{y}"/>',
            *shapes,
            "</svg>",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="what `./dev bench --json` wrote")
    parser.add_argument("suites", nargs="*", metavar="SUITE=TITLE", help="what to draw; by default every suite")
    options = parser.parse_args()
    results = {
        name: suite["queries"] for name, suite in json.loads(options.results.read_text()).items() if "queries" in suite
    }
    titles = {name: title or name for name, _, title in (item.partition("=") for item in options.suites or results)}
    if unknown := titles.keys() - results.keys():
        parser.error(f"the results have no suite {', '.join(unknown)}")
    print(draw({title: results[name] for name, title in titles.items()}))


if __name__ == "__main__":
    main()
