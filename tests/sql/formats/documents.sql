SET output_format_write_statistics = 0;
CREATE TABLE crates (id UInt8, `full name` String, size Tuple(w UInt8, h Array(UInt8)), tags Map(String, Nullable(UInt8))) ENGINE = Memory;
INSERT INTO crates VALUES (1, 'a & <b>', (1, [2, 3]), {'x': NULL});

SELECT * FROM crates FORMAT XML;
--> <?xml version='1.0' encoding='UTF-8' ?>
--> <result>
--> 	<meta>
--> 		<columns>
--> 			<column>
--> 				<name>id</name>
--> 				<type>UInt8</type>
--> 			</column>
--> 			<column>
--> 				<name>full name</name>
--> 				<type>String</type>
--> 			</column>
--> 			<column>
--> 				<name>size</name>
--> 				<type>Tuple(w UInt8, h Array(UInt8))</type>
--> 			</column>
--> 			<column>
--> 				<name>tags</name>
--> 				<type>Map(String, Nullable(UInt8))</type>
--> 			</column>
--> 		</columns>
--> 	</meta>
--> 	<data>
--> 		<row>
--> 			<id>1</id>
--> 			<field>a &amp; &lt;b></field>
--> 			<size><tuple><elem>1</elem><elem><array><elem>2</elem><elem>3</elem></array></elem></tuple></size>
--> 			<tags><map><elem><key>x</key><value>\N</value></elem></map></tags>
--> 		</row>
--> 	</data>
--> 	<rows>1</rows>
--> </result>
SELECT id FROM crates GROUP BY id WITH TOTALS SETTINGS extremes = 1 FORMAT XML;
--> <?xml version='1.0' encoding='UTF-8' ?>
--> <result>
--> 	<meta>
--> 		<columns>
--> 			<column>
--> 				<name>id</name>
--> 				<type>UInt8</type>
--> 			</column>
--> 		</columns>
--> 	</meta>
--> 	<data>
--> 		<row>
--> 			<id>1</id>
--> 		</row>
--> 	</data>
--> 	<totals>
--> 		<id>0</id>
--> 	</totals>
--> 	<extremes>
--> 		<min>
--> 			<id>1</id>
--> 		</min>
--> 		<max>
--> 			<id>1</id>
--> 		</max>
--> 	</extremes>
--> 	<rows>1</rows>
--> </result>
-- differs: XML allows no ]]> in text
SELECT formatRow('CustomSeparated', ']]>') SETTINGS format_custom_escaping_rule = 'XML';
--> ]]&gt;\n
SELECT * FROM crates FORMAT PrettyJSONEachRow;
--> {
-->     "id": 1,
-->     "full name": "a & <b>",
-->     "size": {
-->         "w": 1,
-->         "h": [2,3]
-->     },
-->     "tags": {
-->         "x": null
-->     }
--> }
SELECT size, [[1], []] AS grid FROM crates FORMAT JSON;
--> {
--> 	"meta":
--> 	[
--> 		{
--> 			"name": "size",
--> 			"type": "Tuple(w UInt8, h Array(UInt8))"
--> 		},
--> 		{
--> 			"name": "grid",
--> 			"type": "Array(Array(UInt8))"
--> 		}
--> 	],
-->
--> 	"data":
--> 	[
--> 		{
--> 			"size": {
--> 				"w": 1,
--> 				"h": [2,3]
--> 			},
--> 			"grid": [
--> 				[1],
--> 				[]
--> 			]
--> 		}
--> 	],
-->
--> 	"rows": 1
--> }
SELECT id FROM crates GROUP BY id WITH TOTALS FORMAT JSONColumnsWithMetadata;
--> {
--> 	"meta":
--> 	[
--> 		{
--> 			"name": "id",
--> 			"type": "UInt8"
--> 		}
--> 	],
-->
--> 	"data":
--> 	{
--> 		"id": [1]
--> 	},
-->
--> 	"totals":
--> 	{
--> 		"id": 0
--> 	},
-->
--> 	"rows": 1
--> }
SELECT `full name`, id FROM crates FORMAT JSONObjectEachRow SETTINGS format_json_object_each_row_column_for_object_name = 'full name';
--> {
--> 	"a & <b>": {"id":1}
--> }
SELECT * FROM format(JSONObjectEachRow, '{"k": {"a": 1}, "l": {}}') SETTINGS format_json_object_each_row_column_for_object_name = 'key' FORMAT TSVWithNamesAndTypes;
--> key	a
--> String	Nullable(Int64)
--> k	1
--> l	\N
SELECT tags FROM crates FORMAT JSONEachRow SETTINGS output_format_json_map_as_array_of_tuples = 1;
--> {"tags":[{"keys":"x","values":null}]}
SELECT * FROM format(JSONEachRow, '`size.w` UInt8, `size.h` UInt8', '{"size": {"h": 2, "d": 3, "w": 1}}') SETTINGS input_format_import_nested_json = 1;
--> 1	2
SELECT id, `full name` FROM crates FORMAT LineAsStringWithNames;
--> id	full name
--> 1	a & <b>
SELECT `full name` FROM crates FORMAT Markdown SETTINGS output_format_markdown_escape_special_characters = 1;
--> | full name |
--> |:-|
--> | a \& \<b\> |
SELECT formatRow('JSONEachRow', toDate(id), id + 1 AS next), formatRowNoNewline('CSVWithNames', id) FROM crates;
--> {"toDate(id)":"1970-01-02","next":2}\n	"id"\n1
SELECT toDateTime64('2024-01-31 10:00:00.12', 6), toFixedString('a', 3) SETTINGS date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands = 1, output_format_trim_fixed_string = 1;
--> 2024-01-31 10:00:00.120	a

-- What a query reports of its own work
SET output_format_write_statistics = 1;
INSERT INTO FUNCTION file('events', JSONEachRowWithProgress) SELECT number AS n FROM numbers(2);
-- differs: progress is reported once, at the end
SELECT replaceRegexpAll(line, ',"read_bytes.*', '') FROM file('events', LineAsString);
--> {"meta":[{"name":"n","type":"UInt64"}]}
--> {"row":{"n":0}}
--> {"row":{"n":1}}
--> {"progress":{"read_rows":"2"
INSERT INTO FUNCTION file('document', JSON) SELECT number FROM numbers(3);
-- differs: ClickHouse counts no rows in a file's statistics
SELECT JSONExtractUInt(raw_blob, 'statistics', 'rows_read') FROM file('document', RawBLOB);
--> 3
SELECT * FROM format(JSONEachRow, 'a Nullable(Tuple(b UInt8))', '{"a": {"b": 1}} {"a": null}') SETTINGS allow_experimental_nullable_tuple_type = 1;
--> (1)
--> \N
