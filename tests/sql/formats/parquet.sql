SET output_format_parquet_row_group_size = 50000, output_format_parquet_compression_method = 'snappy';
INSERT INTO FUNCTION file('rows.parquet') SELECT number AS id, if(number % 7 = 0, NULL, number % 5) AS coded, if(number % 3 = 0, NULL, repeat(hex(sipHash64(number)), 3)) AS distinct_text, range(number % 4) AS list, if(number = 70000, nan, 1) AS ratio FROM numbers(120000);
SELECT count(), sum(id), count(coded), sum(coded), sum(cityHash64(distinct_text)), sum(arraySum(list)) FROM 'rows.parquet';
--> 120000	7199940000	102857	205714	4087318310784090422	120000

-- Filters pass over row groups, pages and parts of pages.
SELECT id, coded, left(distinct_text, 8), list FROM 'rows.parquet' WHERE id IN (3, 45001, 49999, 119999) ORDER BY id;
--> 3	3	\N	[0,1,2]
--> 45001	1	BA5295D8	[0]
--> 49999	4	9E9FE0A0	[0,1,2]
--> 119999	4	CE8D0852	[0,1,2]
SELECT count(), sum(id) FROM 'rows.parquet' WHERE coded = 4 AND distinct_text LIKE 'AB%';
--> 56	3762779
SELECT count() FROM 'rows.parquet' WHERE coded IS NULL AND id >= 100000;
--> 2857
-- differs: statistics leave NaN out, so they do not prune floats
SELECT id FROM 'rows.parquet' WHERE ratio != 1;
--> 70000
SELECT id FROM 'rows.parquet' ORDER BY id DESC LIMIT 2;
--> 119999
--> 119998

-- The dictionary fills up within a row group, and the rows that match come after that.
SELECT id FROM 'rows.parquet' WHERE distinct_text = repeat(hex(sipHash64(49999::UInt64)), 3);
--> 49999
SELECT id FROM 'rows.parquet' WHERE id % 49998 = 49997 ORDER BY id;
--> 49997
--> 99995

-- A structure picks columns by name and converts them.
SELECT * FROM file('rows.parquet', Parquet, 'coded UInt8, absent String, id String') WHERE id = '7';
--> 0		7
SELECT count() FROM file('rows.parquet', Parquet, 'coded UInt8') WHERE coded = 0;
--> 37714
-- differs: a value that does not fit is refused
SELECT sum(id) FROM file('rows.parquet', Parquet, 'id UInt8');
--> error CANNOT_CONVERT_TYPE

INSERT INTO FUNCTION file('types.parquet') SELECT true AS a, -1::Int8 AS b, 1.5::Decimal(30, 2) AS c, toDate('2024-01-31') AS d, toDateTime(1, 'UTC') AS e, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS f, map('k', [NULL, 1]) AS g;
SELECT *, * APPLY toTypeName FROM 'types.parquet';
--> true	-1	1.5	2024-01-31	1970-01-01 00:00:01.000	00112233-4455-6677-8899-aabbccddeeff	{'k':[NULL,1]}	Bool	Int8	Decimal(30, 2)	Date32	DateTime64(3, \'UTC\')	UUID	Map(String, Array(Nullable(UInt8)))

-- Written by DuckDB, with the delta and byte stream split encodings.
SELECT * FROM format(Parquet, base64Decode('UEFSMRUAFSgVLCwVEhUKFQYVBgAAFEwCAAAAEgGAEAgJAA4AAAAAAAAAABUAFaYDFU4sFRIVChUGFQYAANMBHCEAAABBtgEAcgEAGIAQCAYCBgUNJAggmcoNCv4BAP4BAFYBABUAFZwBFTwsFRIVEhUGFQYAAE4YAgAAABIBANYBAEDQ4Ojw9Pj8AAA/Pz8/Pz8/QBUAFUwVRiwVEhUMFQYVBgAAJiwCAAAAEgGAEAgJBAARAUR2MHYxdjJ2M3Y0djV2NnY3djgVABUQFRQsFRIVABUGFQYAAAgcAgAAABIBVQEVBBlsNQAYDWR1Y2tkYl9zY2hlbWEVCgAVAiUCGAFhJSIAFQQlAhgBYiUkABUKJQIYAWMAFQwlAhgBcyUAABUAJQIYAXQAFhIZHBlcJgAcFQIZFQoZGAFhFQIWEhZKFk4mCDwYBDgAAAAYBAAAAAAWACgEOAAAABgEAAAAABERAAAAJgAcFQQZFQoZGAFiFQIWEhbKAxZyJlY8GAhAAAAAAAAAABgIAQAAAAAAAAAWBigIQAAAAAAAAAAYCAEAAAAAAAAAEREAAAAmABwVChkVEhkYAWMVAhYSFsABFmAmyAE8GAgAAAAAAAAAQBgIAAAAAAAAAAAWACgIAAAAAAAAAEAYCAAAAAAAAAAAEREAAAAmABwVDBkVDBkYAXMVAhYSFm4WaCaoAjwYAnY4GAJ2MBYAKAJ2OBgCdjAREQAAACYAHBUAGRUAGRgBdBUCFhIWMhY2JpADPBgBARgBABYAKAEBGAEAEREAAAAW9AYWEiYIFr4DACglRHVja0RCIHZlcnNpb24gdjEuNS4xIChidWlsZCA3ZGJiMmU2KRlcHAAAHAAAHAAAHAAAHAAAAK8BAABQQVIx'));
--> 0	\N	0	v0	true
--> 7	1	0.25	v1	false
--> 14	4	0.5	v2	true
--> 21	\N	0.75	v3	false
--> 28	16	1	v4	true
--> 35	25	1.25	v5	false
--> 42	\N	1.5	v6	true
--> 49	49	1.75	v7	false
--> 56	64	2	v8	true
-- differs: the code names the cause
SELECT * FROM format(Parquet, 'PAR1 and no more');
--> error INCORRECT_DATA
-- The second row, [2, 3, 4], lies in three pages, as older writers let it.
SELECT * FROM format(Parquet, unhex(concat(
    '504152311500152815282c1504150015061506000002000000030002000000030301000000020000001500152015202c15021500150615',
    '060000020000000301020000000301030000001500152015202c1502150015061506000002000000030102000000030104000000150219',
    '2c48017315020015022504180161001604191c191c26001c150219250006191801611500160816ce0116ce012608000016ce0116040000',
    '3a00000050415231')));
--> [1]
--> [2,3,4]
