-- A codec's width is spelled out.
CREATE TABLE packed (a UInt64 CODEC(Delta, LZ4), b Nullable(Int16) CODEC(Delta, LZ4), c Float32 CODEC(Gorilla), d UInt64 CODEC(Delta(2), LZ4), e DateTime CODEC(DoubleDelta)) ENGINE = MergeTree ORDER BY a;
DESCRIBE TABLE packed;
--> a	UInt64				Delta(8), LZ4	
--> b	Nullable(Int16)				Delta(2), LZ4	
--> c	Float32				Gorilla(4)	
--> d	UInt64				Delta(2), LZ4	
--> e	DateTime				DoubleDelta	

-- A Nested column that is not flattened keeps its name.
SET flatten_nested = 0;
CREATE TABLE whole (items Nested(size INT, label String)) ENGINE = MergeTree ORDER BY tuple();
SET flatten_nested = 1;
INSERT INTO whole VALUES ([(1, 'a')]);
ALTER TABLE whole ADD COLUMN extra UInt8;
DESCRIBE TABLE whole;
--> items	Nested(size Int32, label String)					
--> extra	UInt8					
SELECT * FROM whole;
--> [(1,'a')]	0
