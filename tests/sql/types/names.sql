SELECT toTypeName(1::DOUBLE), toTypeName(1::bigint), toTypeName(CAST(1 AS INT UNSIGNED)), toTypeName('a'::VARCHAR(20));
--> Float64	Int64	UInt32	String
SELECT toTypeName(1::Decimal), toTypeName(1::NUMERIC(12, 3)), toTypeName(1::Decimal64(4)), toTypeName('a'::BINARY(2));
--> Decimal(10, 0)	Decimal(12, 3)	Decimal(18, 4)	FixedString(2)
SELECT toTypeName(1::TIMESTAMP), toTypeName(1::DateTime(4)), toTypeName(1::DateTime64), toTypeName(1::DateTime(0, 'UTC'));
--> DateTime	DateTime64(4)	DateTime64(3)	DateTime(\'UTC\')
SELECT toTypeName('low'::Enum('low', 'high')), toTypeName('low'::Enum('low' = 127, 'high'));
--> Enum8(\'low\' = 1, \'high\' = 2)	Enum16(\'low\' = 127, \'high\' = 128)
SELECT toTypeName(CAST(map(), 'Map(LowCardinality(String), Array(Nullable(BOOLEAN)))'));
--> Map(LowCardinality(String), Array(Nullable(Bool)))
SELECT CAST(1, 'Strng');
--> error UNKNOWN_TYPE
SELECT CAST(1, 'Nullable(Array(Int8))');
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT CAST(1, 'Decimal(5, 6)');
--> error ARGUMENT_OUT_OF_BOUND
SELECT CAST(1, 'DateTime(\'Mars/Olympus\')');
--> error BAD_ARGUMENTS
SELECT CAST('a', 'Enum8(\'a\' = 128)');
--> error ARGUMENT_OUT_OF_BOUND
SELECT CAST((1, 2), 'Tuple(a Int8, a Int8)');
--> error DUPLICATE_COLUMN

-- Common types.
SELECT toTypeName([1, -1]), toTypeName([1::UInt32, 1::Int8]), toTypeName([1::Int16, 1::Float32]), toTypeName([1::Int32, 1::Float32]);
--> Array(Int16)	Array(Int64)	Array(Float32)	Array(Float64)
SELECT toTypeName([1::Decimal32(2), 1::UInt32]), toTypeName([1::Decimal32(2), 1::Decimal64(5)]);
--> Array(Decimal(18, 2))	Array(Decimal(18, 5))
SELECT toTypeName([toDate(1), toDate32(2)]), toTypeName([toDate(1), toDateTime(2, 'UTC')]), toTypeName([toDate32(1), toDateTime(3)]);
--> Array(Date32)	Array(DateTime(\'UTC\'))	Array(DateTime64(0))
SELECT toTypeName([[1], [], [NULL]]), toTypeName([(1, 'a'), (-1, NULL)]), toTypeName(['a'::FixedString(1), 'bc']);
--> Array(Array(Nullable(UInt8)))	Array(Tuple(Int16, Nullable(String)))	Array(String)

-- A large literal takes a sign where it must.
SELECT if(number = 0, 5000000000, -1) AS x, toTypeName(x), if(number = 0, [5000000000], [-1]) FROM numbers(2);
--> 5000000000	Int64	[5000000000]
--> -1	Int64	[-1]
