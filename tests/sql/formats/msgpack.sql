INSERT INTO FUNCTION file('a', MsgPack) SELECT 200, -3, 1.0, 'a', NULL::Nullable(Int8), [1, 2], (1, 'b'), map('k', 1), toDate('1970-01-03'), toDecimal32(-1.5, 2), toUUID('00112233-4455-6677-8899-aabbccddeeff');
SELECT hex(*) FROM file('a', RawBLOB);
--> CCC8FDCB3FF0000000000000C40161C09201029201C4016281C4016B0102D1FF6AD80200112233445566778899AABBCCDDEEFF
INSERT INTO FUNCTION file('b', MsgPack) SELECT toUUID('00112233-4455-6677-8899-aabbccddeeff') SETTINGS output_format_msgpack_uuid_representation = 'str';
INSERT INTO FUNCTION file('b', MsgPack) SELECT toUUID('00112233-4455-6677-8899-aabbccddeeff') SETTINGS output_format_msgpack_uuid_representation = 'bin';
SELECT * FROM file('b', MsgPack, 'u UUID');
--> 00112233-4455-6677-8899-aabbccddeeff
--> 00112233-4455-6677-8899-aabbccddeeff

-- Every width of integer, string and array.
SELECT groupArray(n) FROM format(MsgPack, 'n Int64', unhex('7FE0CCFFCDFFFFCEFFFFFFFFCF7FFFFFFFFFFFFFFFD080D18000D280000000D38000000000000000'));
--> [127,-32,255,65535,4294967295,9223372036854775807,-128,-32768,-2147483648,-9223372036854775808]
SELECT groupArray(s) FROM format(MsgPack, 's String', unhex('A161D90162DA000163DB0000000164C40165C5000166C60000000167'));
--> ['a','b','c','d','e','f','g']
SELECT groupArray(a) FROM format(MsgPack, 'a Array(UInt8)', unhex('90DC000101DD0000000102'));
--> [[],[1],[2]]

-- Inference needs the number of columns.
SELECT *, * APPLY toTypeName FROM format(MsgPack, unhex('01A16191C081A16B01' || 'C0A1629102' || '80')) SETTINGS input_format_msgpack_number_of_columns = 4;
--> 1	a	[NULL]	{'k':1}	Nullable(Int64)	Nullable(String)	Array(Nullable(Int64))	Map(String, Nullable(Int64))
--> \N	b	[2]	{}	Nullable(Int64)	Nullable(String)	Array(Nullable(Int64))	Map(String, Nullable(Int64))
SELECT * FROM format(MsgPack, unhex('01'));
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
-- differs: the type holds every value
SELECT c1, toTypeName(c1) FROM format(MsgPack, unhex('CFFFFFFFFFFFFFFFFF')) SETTINGS input_format_msgpack_number_of_columns = 1;
--> 18446744073709551615	Nullable(UInt64)

SELECT * FROM format(MsgPack, 'n UInt8', unhex('9101'));
--> error ILLEGAL_COLUMN
SELECT * FROM format(MsgPack, 'a Array(UInt8)', unhex('01'));
--> error ILLEGAL_COLUMN
-- differs: a value that does not fit is refused
SELECT * FROM format(MsgPack, 'n UInt8', unhex('CD012C'));
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: as above
SELECT * FROM format(MsgPack, 'n UInt8', unhex('CA3FC00000'));
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: JavaScript writes whole floats as integers
SELECT * FROM format(MsgPack, 'x Float64', unhex('02'));
--> 2
-- differs: every format has one code for data that ends too soon
SELECT * FROM format(MsgPack, 'a Array(UInt8)', unhex('DDFFFFFFFF01'));
--> error CANNOT_READ_ALL_DATA
-- differs: nesting has a limit
SELECT * FROM format(MsgPack, repeat('\x91', 100000) || '\x01') SETTINGS input_format_msgpack_number_of_columns = 1;
--> error TOO_DEEP_RECURSION
