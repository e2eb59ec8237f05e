-- Enough rows for several frames.
INSERT INTO FUNCTION file('n.csv.xz') SELECT number, repeat('x', 90) FROM numbers(50000)
SETTINGS output_format_compression_level = 1;
INSERT INTO FUNCTION file('n.csv.bz2') SELECT c1 FROM 'n.csv.xz';
INSERT INTO FUNCTION file('n.csv.br') SELECT * FROM 'n.csv.bz2';
INSERT INTO FUNCTION file('n.csv.deflate') SELECT * FROM 'n.csv.br';
INSERT INTO FUNCTION file('plain', CSV, 'n UInt32', 'gzip') SELECT * FROM 'n.csv.deflate';
SELECT count(), sum(n) FROM file('plain', CSV, 'n UInt32', 'gzip');
--> 50000	1249975000
SELECT count() FROM file('plain', CSV, auto, 'gz');
--> 50000
SELECT count() FROM file('plain', CSV, 'n UInt32', 'zstd');
--> error CANNOT_DECOMPRESS
SELECT count() FROM file('plain', CSV, 'n UInt32', 'xz');
--> error CANNOT_DECOMPRESS
SELECT count() FROM file('plain', CSV, 'n UInt32', 'bz2');
--> error CANNOT_DECOMPRESS
SELECT count() FROM file('plain', CSV, 'n UInt32', 'rar');
--> error NOT_IMPLEMENTED

INSERT INTO FUNCTION file('n.csv.bz2') SELECT 7;
SELECT count() FROM 'n.csv.bz2';
--> 50001
-- differs: other programs would not read past the first Brotli stream
INSERT INTO FUNCTION file('n.csv.br') SELECT 7;
--> error CANNOT_APPEND_TO_FILE

INSERT INTO FUNCTION file('cut.csv.xz', RawBLOB, 'b String', 'none')
SELECT substring(b, 1, 300) FROM file('n.csv.xz', RawBLOB, 'b String', 'none');
SELECT count() FROM file('cut.csv.xz', CSV, 'n UInt32, s String');
--> error CANNOT_DECOMPRESS

SELECT 1, 'a' INTO OUTFILE 'part1' COMPRESSION 'zstd' LEVEL 19 FORMAT CSV;
SELECT 2, 'b' INTO OUTFILE 'part2' COMPRESSION 'zstd' FORMAT CSV;
SELECT 3 INTO OUTFILE 'part3' COMPRESSION 'gzip' LEVEL 19;
--> error BAD_ARGUMENTS
SELECT 4 INTO OUTFILE 'shown.tsv' AND STDOUT;
--> 4
SELECT * FROM 'shown.tsv';
--> 4
CREATE TABLE parts (n UInt8, s String) ENGINE = Memory;
INSERT INTO parts FROM INFILE 'part*' COMPRESSION 'zstd' FORMAT CSV;
SELECT * FROM parts ORDER BY n;
--> 1	a
--> 2	b
