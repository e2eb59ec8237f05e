SELECT number FROM numbers(5) SETTINGS output_format_pretty_max_rows = 3 FORMAT Pretty;
-->    ┏━━━━━━━━┓
-->    ┃ number ┃
-->    ┡━━━━━━━━┩
--> 1. │      0 │
-->    ├────────┤
--> 2. │      1 │
-->    ├────────┤
-->    ─ ─ ─ ─ ─ 
-->    ├────────┤
--> 5. │      4 │
-->    └────────┘
--> Showed 3 out of 5 rows.
SELECT number FROM numbers(4) SETTINGS max_block_size = 2, output_format_pretty_max_rows = 3, output_format_pretty_squash_consecutive_ms = 0 FORMAT PrettyCompact;
-->    ┌─number─┐
--> 1. │      0 │
--> 2. │      1 │
-->    └────────┘
-->    ┌─number─┐
--> 3. │      2 │
-->    └────────┘
--> Showed 3 out of 4 rows.
SELECT number FROM numbers(4) SETTINGS max_block_size = 2, output_format_pretty_squash_consecutive_ms = 0 FORMAT PrettyCompactMonoBlock;
-->    ┌─number─┐
--> 1. │      0 │
--> 2. │      1 │
--> 3. │      2 │
--> 4. │      3 │
-->    └────────┘
SELECT 'abcdefgh\nb' AS x, 12 AS y SETTINGS output_format_pretty_max_value_width = 4, output_format_pretty_grid_charset = 'ASCII' FORMAT Pretty;
-->    +------+----+
-->    | x    |  y |
-->    +------+----+
--> 1. | abcd~\| 12 |
-->    |>b    |    |
-->    +------+----+
SELECT 'ends\n' AS x, 'a\tb' AS y FORMAT PrettyCompact;
-->    ┌─x────┬─y─────┐
--> 1. │ ends↴│ a	b  │
-->    └──────┴───────┘
SELECT 'a\nb' AS x SETTINGS output_format_pretty_multiline_fields = 0 FORMAT PrettyCompact;
-->    ┌─x──┐
--> 1. │ a
--> b │
-->    └────┘
SELECT (1, 'a')::Tuple(n Int8, s String) AS pair FORMAT PrettyCompact;
-->    ┌─pair───────┐
--> 1. │ {         ↴│
-->    │↳  "n": 1, ↴│
-->    │↳  "s": "a"↴│
-->    │↳}          │
-->    └────────────┘
SELECT 1e24 AS large, 18446744073709551615 AS hash FORMAT Vertical;
--> Row 1:
--> ──────
--> large: 1e24 -- 1.00 septillion
--> hash:  18446744073709551615
