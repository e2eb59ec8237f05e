-- ClickHouse is often built without this format. The bytes here are those of `capnp encode`.
INSERT INTO FUNCTION file('shop.capnp', RawBLOB) SELECT '@0xa1b2c3d4e5f60718; using Cxx = import "/capnp/c++.capnp"; $Cxx.namespace("shop"); struct Order { enum State { new @0; paid @1; } struct Item { name @0 :Text; count @1 :Int16; } id @0 :UInt64; urgent @1 :Bool = true; state @2 :State; weight @3 :Float32 = 1.5; items @4 :List(Item); flags @5 :List(Bool); grid @6 :List(List(Int8)); note :union { none @7 :Void; text @8 :Text; } place :group { x @9 :Int32 = -1; label @10 :Text = "home"; } raw @11 :Data; }';
INSERT INTO FUNCTION file('o', RawBLOB) SELECT unhex('000000001800000000000000030006000700000000000000010001000000e07f01000000fcffffff15000000270000002d000000190000002d00000016000000350000001a000000350000002a00000035000000120000000800000001000100ffff0000000000000900000012000000000000000000000005000000120000006100000000000000620000000000000005000000000000000500000012000000050000000200000001fe000000000000686900000000000073686f70000000007879000000000000000000000a0000000000000003000600080000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
SELECT replaceRegexpAll(structureToCapnProtoSchema('ID Nullable(Date), m Map(UUID, Array(Enum8(\'a\' = 4))), user_name String'), '^@.*?;|\\s+', ' ');
-->   struct Message { struct ID { union { value @0 : UInt16; null @1 : Void; } } id @0 : ID; struct M { struct Entry { key @0 : Data; enum Value { a @0; } value @1 : List(Value); } entries @0 : List(Entry); } m @1 : M; struct User { name @0 : Data; } user @2 : User; } 
SET format_schema = 'shop:Order';
SELECT * FROM file('o', CapnProto);
--> 7	0	paid	2.5	[('a',-1),('b',0)]	[1,0,1]	[[1,-2],[]]	hi	(3,'shop')	xy
--> 8	1	new	1.5	[]	[]	[]	\N	(-1,'home')	
SELECT toTypeName(state), toTypeName(note), toTypeName(grid) FROM file('o', CapnProto) LIMIT 1;
--> Enum8(\'new\' = 0, \'paid\' = 1)	Nullable(String)	Array(Array(Int8))
SELECT * FROM file('o', CapnProto, 'ID Int8, urgent Bool, state String, `items.name` Array(String), place_x Int64');
--> 7	false	paid	['a','b']	3
--> 8	true	new	[]	-1
INSERT INTO FUNCTION file('again', CapnProto) SELECT * FROM file('o', CapnProto) WHERE id = 7;
SELECT startsWith((SELECT * FROM file('o', RawBLOB)), raw_blob), length(raw_blob) FROM file('again', RawBLOB);
--> 1	200

-- Enums match by name, or by number if the names are others.
SELECT * FROM file('o', CapnProto, 'state Enum8(\'PAID\' = 0, \'New\' = 1)');
--> PAID
--> New
SELECT * FROM file('o', CapnProto, 'state Enum8(\'open\' = 0, \'done\' = 1)');
--> done
--> open
SELECT * FROM file('o', CapnProto, 'state Enum8(\'open\' = 0, \'done\' = 1)') SETTINGS format_capn_proto_enum_comparising_mode = 'by_names';
--> error UNKNOWN_ELEMENT_OF_ENUM

SELECT * FROM file('o', CapnProto, 'absent UInt8');
--> error THERE_IS_NO_COLUMN
SELECT * FROM file('o', CapnProto, 'items_count Array(UInt8)');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT -1 AS id FORMAT CapnProto;
--> error CANNOT_CONVERT_TYPE
SELECT NULL::Nullable(String) AS raw FORMAT CapnProto;
--> error CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT * FROM file('o', CapnProto) SETTINGS format_schema = 'shop:Absent';
--> error BAD_ARGUMENTS
-- A pointer that leads out of its message, and a segment that is too long.
SELECT * FROM format(CapnProto, unhex('0000000001000000' || 'FC00000001000000'));
--> error INCORRECT_DATA
SELECT * FROM format(CapnProto, unhex('00000000FFFFFFFF'));
--> error INCORRECT_DATA
SELECT 1 AS a SETTINGS format_schema_source = 'string', format_schema = 'struct {' FORMAT CapnProto;
--> error CANNOT_PARSE_CAPN_PROTO_SCHEMA
