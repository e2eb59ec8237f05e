-- Rows that cross the borders between threads' blocks, with line breaks in quotes, and some longer than a block.
CREATE TABLE written ENGINE = Memory AS
SELECT number AS id, repeat(['a,b', '"\n1,"', '\\\t\'', '}\n{', '),('][number % 5 + 1], if(number % 9001 = 0, 150000, cityHash64(number) % 12)) AS text, [number, 1] AS list
FROM numbers(30000);
CREATE VIEW checked AS
SELECT count(), sum(cityHash64(id, text, list)) = (SELECT sum(cityHash64(id, text, list)) FROM written)
FROM file({format:String}, {format:String}, 'id UInt64, text String, list Array(UInt64)');
SET format_template_row_format = '${id:Escaped}: ${text:CSV} ${list:Quoted}', format_custom_escaping_rule = 'Quoted', format_custom_result_after_delimiter = 'end';

INSERT INTO FUNCTION file('CSV', CSV) SELECT * FROM written;
SELECT * FROM checked(format = 'CSV');
--> 30000	1

INSERT INTO FUNCTION file('TSV', TSV) SELECT * FROM written;
SELECT * FROM checked(format = 'TSV');
--> 30000	1

INSERT INTO FUNCTION file('TSKV', TSKV) SELECT * FROM written;
SELECT * FROM checked(format = 'TSKV');
--> 30000	1

INSERT INTO FUNCTION file('Values', Values) SELECT * FROM written;
SELECT * FROM checked(format = 'Values');
--> 30000	1

INSERT INTO FUNCTION file('JSONEachRow', JSONEachRow) SELECT * FROM written;
SELECT * FROM checked(format = 'JSONEachRow');
--> 30000	1

INSERT INTO FUNCTION file('PrettyJSONEachRow', PrettyJSONEachRow) SELECT * FROM written;
SELECT * FROM checked(format = 'PrettyJSONEachRow');
--> 30000	1

INSERT INTO FUNCTION file('JSON', JSON) SELECT * FROM written;
SELECT * FROM checked(format = 'JSON');
--> 30000	1

INSERT INTO FUNCTION file('JSONCompact', JSONCompact) SELECT * FROM written;
SELECT * FROM checked(format = 'JSONCompact');
--> 30000	1

INSERT INTO FUNCTION file('JSONObjectEachRow', JSONObjectEachRow) SELECT * FROM written;
SELECT * FROM checked(format = 'JSONObjectEachRow');
--> 30000	1

INSERT INTO FUNCTION file('Template', Template) SELECT * FROM written;
SELECT * FROM checked(format = 'Template');
--> 30000	1

INSERT INTO FUNCTION file('CustomSeparatedWithNames', CustomSeparatedWithNames) SELECT * FROM written;
SELECT * FROM checked(format = 'CustomSeparatedWithNames');
--> 30000	1

-- One thread keeps the order, and compressed input is cut in the same way.
INSERT INTO FUNCTION file('sorted.csv.gz') SELECT * FROM written ORDER BY id;
SELECT groupArray(c1) = range(30000) FROM file('sorted.csv.gz') SETTINGS max_threads = 1;
--> 1

-- A quote in the middle of a field opens nothing.
INSERT INTO FUNCTION file('disks.csv', RawBLOB) SELECT repeat('1,5" disk\n2,"a\nb"\n', 50000);
SELECT c2, count() FROM file('disks.csv') GROUP BY c2 ORDER BY c2;
--> 5" disk	50000
--> a\nb	50000
