INSERT INTO FUNCTION file('sales/year={_partition_id}/data.csv', CSVWithNames) PARTITION BY 2020 + n % 3
SELECT number AS n FROM numbers(30000);
SELECT year, toTypeName(year), count(), min(n) FROM file('sales/*/*.csv') GROUP BY year ORDER BY year;
--> 2020	Int64	10000	0
--> 2021	Int64	10000	1
--> 2022	Int64	10000	2
SELECT * FROM file('sales/**.csv') ORDER BY n LIMIT 1;
--> 0	2020
SELECT * FROM file('sales/*/*.csv') ORDER BY n LIMIT 1 SETTINGS use_hive_partitioning = 0;
--> 0
-- With a structure, a folder's column is virtual unless it is listed.
SELECT *, year FROM file('sales/*/*.csv', CSVWithNames, 'n UInt16') ORDER BY n LIMIT 1;
--> 0	2020
SELECT *, toTypeName(year) FROM file('sales/*/*.csv', CSVWithNames, 'year String, n UInt16') ORDER BY n LIMIT 1;
--> 2020	0	String

-- A file whose folder or name is ruled out is never opened.
INSERT INTO FUNCTION file('sales/year=2023/bad.csv.gz', RawBLOB, 'b String', 'none') VALUES ('not gzip');
SELECT count() FROM file('sales/*/*');
--> error CANNOT_DECOMPRESS
SELECT count() FROM file('sales/*/*') WHERE year < 2022;
--> 20000
SELECT count() FROM file('sales/*/*') WHERE year % 2 = 0 AND n < 6;
--> 4
SELECT count() FROM file('sales/*/*') WHERE year IN (SELECT 2021);
--> 10000
SELECT count() FROM file('sales/*/*') WHERE _file LIKE 'data%';
--> 30000

-- differs: a value never leaves its folder, and reads back as it was
INSERT INTO FUNCTION file('odd/k={_partition_id}/v.tsv', TSV) PARTITION BY k
SELECT arrayJoin(['../../up', '.', '', 'a/b', '50%', '*', 'New York', NULL]) AS k;
SELECT k, c1, splitByChar('/', _path)[-2] FROM file('odd/*/v.tsv', TSV, 'c1 Nullable(String)') ORDER BY k;
--> 		k=
--> *	*	k=%2A
--> .	.	k=%2E
--> ../../up	../../up	k=%2E.%2F..%2Fup
--> 50%	50%	k=50%25
--> New York	New York	k=New York
--> a/b	a/b	k=a%2Fb
--> \N	\N	k=__HIVE_DEFAULT_PARTITION__
-- differs: likewise
INSERT INTO FUNCTION file('bare/{_partition_id}/v.csv') PARTITION BY k SELECT arrayJoin(['..', '']) AS k;
SELECT arraySort(groupArray(splitByChar('/', _path)[-2])) FROM file('bare/*/v.csv', CSV, 'k String');
--> ['%2E.','__EMPTY__']
-- differs: leading zeros are kept
INSERT INTO FUNCTION file('codes/zip=01234/day=2024-02-29/a.csv') SELECT 1;
SELECT zip, toTypeName(day) FROM file('codes/*/*/a.csv');
--> 01234	Date

-- differs: a failed write leaves no partition
INSERT INTO FUNCTION file('failed/{_partition_id}.csv') PARTITION BY n % 2
SELECT number + throwIf(number = 90000) AS n FROM numbers(100000);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
SELECT count() FROM file('failed/*', CSV, 'n UInt64');
--> 0
-- differs: the placeholder is not taken for a name
INSERT INTO FUNCTION file('{_partition_id}.csv') SELECT 1;
--> error BAD_ARGUMENTS

-- differs: an engine over a path is read as it is written
CREATE TABLE visits (city String, n UInt8) ENGINE = File(CSV, 'visits/city={_partition_id}/v.csv') PARTITION BY city;
INSERT INTO visits VALUES ('Oslo', 1), ('Rome', 2);
INSERT INTO visits VALUES ('Lima', 3), ('Oslo', 4);
SELECT city, sum(n) FROM visits GROUP BY city ORDER BY city;
--> Lima	3
--> Oslo	5
--> Rome	2
-- differs: files can be partitioned by folder too
CREATE TABLE lake (day Date, city String, n UInt8) ENGINE = File(CSV, 'lake', partition_strategy = 'hive')
PARTITION BY (day, city);
INSERT INTO lake VALUES ('2024-01-01', 'Oslo', 1), ('2024-01-02', 'Oslo', 2);
INSERT INTO lake VALUES ('2024-01-02', 'Oslo', 3);
SELECT * FROM lake WHERE day = '2024-01-02' ORDER BY n;
--> 2024-01-02	Oslo	2
--> 2024-01-02	Oslo	3
SELECT * FROM 'lake/**.csv' ORDER BY c1 LIMIT 1;
--> 1	2024-01-01	Oslo
