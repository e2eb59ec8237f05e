CREATE TABLE crates (id UInt8, label String, sizes Array(UInt8), weight Nullable(Float64), place Tuple(aisle UInt8, bay String)) ENGINE = Memory;
INSERT INTO crates VALUES (1, 'a "b"\t/', [1, 2], 0.5, (3, 'x')), (2, 'größe', [], NULL, (4, 'y'));
SELECT * FROM crates ORDER BY id FORMAT TSVWithNamesAndTypes;
--> id	label	sizes	weight	place
--> UInt8	String	Array(UInt8)	Nullable(Float64)	Tuple(aisle UInt8, bay String)
--> 1	a "b"\t/	[1,2]	0.5	(3,'x')
--> 2	größe	[]	\N	(4,'y')
SELECT * FROM crates ORDER BY id FORMAT TSVRaw;
--> 1	a "b"	/	[1,2]	0.5	(3,'x')
--> 2	größe	[]	\N	(4,'y')
SELECT * FROM crates ORDER BY id FORMAT CSVWithNames;
--> "id","label","sizes","weight","place.aisle","place.bay"
--> 1,"a ""b""	/","[1,2]",0.5,3,"x"
--> 2,"größe","[]",\N,4,"y"
SELECT id, label FROM crates ORDER BY id SETTINGS format_csv_delimiter = ';' FORMAT CSV;
--> 1;"a ""b""	/"
--> 2;"größe"
SELECT * FROM crates ORDER BY id FORMAT JSONEachRow;
--> {"id":1,"label":"a \"b\"\t\/","sizes":[1,2],"weight":0.5,"place":{"aisle":3,"bay":"x"}}
--> {"id":2,"label":"größe","sizes":[],"weight":null,"place":{"aisle":4,"bay":"y"}}
SELECT id FROM crates ORDER BY id SETTINGS output_format_json_array_of_rows = 1 FORMAT JSONEachRow;
--> [
--> {"id":1},
--> {"id":2}
--> ]
SELECT * FROM crates ORDER BY id FORMAT JSONCompactEachRowWithNames;
--> ["id", "label", "sizes", "weight", "place"]
--> [1, "a \"b\"\t\/", [1,2], 0.5, {"aisle":3,"bay":"x"}]
--> [2, "größe", [], null, {"aisle":4,"bay":"y"}]
SELECT * FROM crates ORDER BY id FORMAT JSONStringsEachRow;
--> {"id":"1","label":"a \"b\"\t\/","sizes":"[1,2]","weight":"0.5","place":"(3,'x')"}
--> {"id":"2","label":"größe","sizes":"[]","weight":"ᴺᵁᴸᴸ","place":"(4,'y')"}
SELECT id, weight FROM crates ORDER BY id FORMAT JSONColumns;
--> {
--> 	"id": [1, 2],
--> 	"weight": [0.5, null]
--> }
SELECT id, weight FROM crates ORDER BY id FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"id":1,"weight":0.5},
--> 	"row_2": {"id":2,"weight":null}
--> }
SELECT * FROM crates ORDER BY id FORMAT TSKV;
--> id=1	label=a "b"\t/	sizes=[1,2]	weight=0.5	place=(3,'x')
--> id=2	label=größe	sizes=[]	weight=\N	place=(4,'y')
SELECT id, sizes, weight FROM crates ORDER BY id FORMAT Markdown;
--> | id | sizes | weight |
--> |-:|:-|-:|
--> | 1 | [1,2] | 0.5 |
--> | 2 | [] | \N |
SELECT id, label FROM crates ORDER BY id SETTINGS format_custom_escaping_rule = 'Quoted', format_custom_field_delimiter = ' & ' FORMAT CustomSeparatedWithNames;
--> 'id' & 'label'
--> 1 & 'a "b"\t/'
--> 2 & 'größe'
SELECT formatRow('Values', id, label, weight) FROM crates ORDER BY id;
--> (1,\'a "b"\\t/\',0.5)
--> (2,\'größe\',NULL)
SELECT * FROM crates FORMAT Null;

-- Totals and extremes
SELECT id, count() AS n FROM crates GROUP BY id WITH TOTALS ORDER BY id SETTINGS extremes = 1 FORMAT CSV;
--> 1,1
--> 2,1
-->
--> 0,2
-->
--> 1,1
--> 2,1
SELECT id, count() AS n FROM crates GROUP BY id WITH TOTALS ORDER BY id FORMAT PrettyCompact;
-->    ┌─id─┬─n─┐
--> 1. │  1 │ 1 │
--> 2. │  2 │ 1 │
-->    └────┴───┘
-->
--> Totals:
-->    ┌─id─┬─n─┐
--> 1. │  0 │ 2 │
-->    └────┴───┘
SELECT id, count() AS n FROM crates GROUP BY id WITH TOTALS ORDER BY id FORMAT Vertical;
--> Row 1:
--> ──────
--> id: 1
--> n:  1
-->
--> Row 2:
--> ──────
--> id: 2
--> n:  1
-->
-->
--> Totals:
--> ───────
--> id: 0
--> n:  2
SET output_format_write_statistics = 0;
SELECT id > 0 AS any, count() AS n FROM crates GROUP BY any WITH TOTALS ORDER BY any LIMIT 1 FORMAT JSONCompact;
--> {
--> 	"meta":
--> 	[
--> 		{
--> 			"name": "any",
--> 			"type": "UInt8"
--> 		},
--> 		{
--> 			"name": "n",
--> 			"type": "UInt64"
--> 		}
--> 	],
-->
--> 	"data":
--> 	[
--> 		[1, 2]
--> 	],
-->
--> 	"totals": [0, 2],
-->
--> 	"rows": 1,
-->
--> 	"rows_before_limit_at_least": 1
--> }

-- For people
SELECT id, sizes, weight FROM crates ORDER BY id FORMAT Pretty;
-->    ┏━━━━┳━━━━━━━┳━━━━━━━━┓
-->    ┃ id ┃ sizes ┃ weight ┃
-->    ┡━━━━╇━━━━━━━╇━━━━━━━━┩
--> 1. │  1 │ [1,2] │    0.5 │
-->    ├────┼───────┼────────┤
--> 2. │  2 │ []    │   ᴺᵁᴸᴸ │
-->    └────┴───────┴────────┘
SELECT 2500000 AS amount FORMAT PrettyCompact;
-->    ┌──amount─┐
--> 1. │ 2500000 │ -- 2.50 million
-->    └─────────┘
SELECT '表\nfive.' AS text, 25 AS amount FORMAT PrettyCompact;
-->    ┌─text──┬─amount─┐
--> 1. │ 表   ↴│     25 │
-->    │↳five. │        │
-->    └───────┴────────┘
SELECT concat('a long expression', ', cut in the middle') FORMAT Vertical;
--> Row 1:
--> ──────
--> concat('a lo⋯he middle'): a long expression, cut in the middle
SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 'e\nf' AS e FORMAT PrettyCompact;
--> Row 1:
--> ──────
--> a: 1
--> b: 2
--> c: 3
--> d: 4
--> e: e
--> f

SELECT 1 FORMAT Absent;
--> error UNKNOWN_FORMAT
SELECT 1 FORMAT Regexp;
--> error FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT

-- Numbers at the borders of their groups of eight digits
SELECT arrayJoin([0, -1, 99999999, 100000000, -10000000000000001, -9223372036854775808]), 18446744073709551615 FORMAT CSV;
--> 0,18446744073709551615
--> -1,18446744073709551615
--> 99999999,18446744073709551615
--> 100000000,18446744073709551615
--> -10000000000000001,18446744073709551615
--> -9223372036854775808,18446744073709551615
SELECT toDecimal64('-0.05', 2), toDecimal64('10', 8), toDecimal128('184467440737.09551615', 8), toDecimal64('0.000000001', 9), toDecimal32(7, 0);
--> -0.05	10	184467440737.09551615	0.000000001	7
SELECT toDecimal64('1.5', 8), toDecimal32(7, 0) SETTINGS output_format_decimal_trailing_zeros = 1;
--> 1.50000000	7
