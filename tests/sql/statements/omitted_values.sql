-- A value that an input leaves out takes its column's DEFAULT. An empty one stays empty.
CREATE TABLE gaps (id UInt8, list Array(UInt8) DEFAULT [id, 7], tags Map(String, UInt8) DEFAULT map('k', 1), pair Tuple(UInt8, String) DEFAULT (3, 'p'), maybe Nullable(UInt8) DEFAULT 5, word String DEFAULT 'w') ENGINE = Memory;
INSERT INTO gaps FORMAT JSONEachRow {"id":1} {"id":2,"list":[],"tags":{},"pair":[0,""],"maybe":null,"word":""} {"id":3,"list":null,"tags":null,"pair":null,"maybe":0,"word":null};
INSERT INTO gaps FORMAT JSONCompactEachRowWithNames ["id","list"] [4,[]];
INSERT INTO gaps VALUES (5, DEFAULT, DEFAULT, DEFAULT, NULL, NULL);
SELECT * FROM gaps ORDER BY id;
--> 1	[1,7]	{'k':1}	(3,'p')	5	w
--> 2	[]	{}	(0,'')	\N	
--> 3	[3,7]	{'k':1}	(3,'p')	0	w
--> 4	[]	{'k':1}	(3,'p')	5	w
--> 5	[5,7]	{'k':1}	(3,'p')	\N	w
TRUNCATE TABLE gaps;

INSERT INTO FUNCTION file('gaps.lines', LineAsString, 'line String') VALUES ('id,list,maybe,word'), ('1,,,'), ('2,"[]",\\N,""'), ('3,\\N,0,\\N');
INSERT INTO gaps FROM INFILE 'gaps.lines' FORMAT CSVWithNames;
INSERT INTO FUNCTION file('gaps.tskv', TSKV) SELECT 4 AS id, NULL::Nullable(UInt8) AS maybe;
INSERT INTO gaps FROM INFILE 'gaps.tskv' FORMAT TSKV;
INSERT INTO FUNCTION file('gaps.native', Native) SELECT toUInt8(5 + number) AS id, if(number = 0, NULL, '') AS word FROM numbers(2);
INSERT INTO gaps FROM INFILE 'gaps.native' FORMAT Native;
INSERT INTO FUNCTION file('gaps.parquet', Parquet) SELECT toUInt8(7 + number) AS id, if(number = 0, NULL, '') AS word FROM numbers(2);
INSERT INTO gaps FROM INFILE 'gaps.parquet' FORMAT Parquet;
SELECT * FROM gaps ORDER BY id;
--> 1	[1,7]	{'k':1}	(3,'p')	5	w
--> 2	[]	{'k':1}	(3,'p')	\N	
--> 3	[3,7]	{'k':1}	(3,'p')	0	w
--> 4	[4,7]	{'k':1}	(3,'p')	\N	w
--> 5	[5,7]	{'k':1}	(3,'p')	5	w
--> 6	[6,7]	{'k':1}	(3,'p')	5	
--> 7	[7,7]	{'k':1}	(3,'p')	5	w
--> 8	[8,7]	{'k':1}	(3,'p')	5	
TRUNCATE TABLE gaps;

-- RowBinary has the columns' own types, DEFAULT or not.
INSERT INTO FUNCTION file('gaps.bin', RowBinary) SELECT 9 AS id, 'given' AS word;
INSERT INTO gaps (id, word) FROM INFILE 'gaps.bin' FORMAT RowBinary;
SELECT * FROM gaps;
--> 9	[9,7]	{'k':1}	(3,'p')	5	given
