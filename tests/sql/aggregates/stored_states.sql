-- The bytes of states are a storage format. Version 0.1.0 wrote these, from three rows. Each is merged twice.
-- differs: the bytes are Millrace's own
SELECT anyMerge(CAST(unhex('0101FEFF'), 'AggregateFunction(any, Int16)')) FROM numbers(2);
--> -2
-- differs: the bytes are Millrace's own
SELECT sumCountMerge(CAST(unhex('01FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF03000000000000000000000000000000'), 'AggregateFunction(sumCount, Int16)')) FROM numbers(2);
--> (-2,6)
-- differs: the bytes are Millrace's own
SELECT sumCountMerge(CAST(unhex('01000000000000D0BF0000000000000840'), 'AggregateFunction(sumCount, Float64)')) FROM numbers(2);
--> (-0.5,6)
-- differs: the bytes are Millrace's own
SELECT groupArrayLastMerge(2)(CAST(unhex('0104FFFF0200'), 'AggregateFunction(groupArrayLast(2), Int16)')) FROM numbers(2);
--> [-1,2]
-- differs: the bytes are Millrace's own
SELECT groupArraySortedMerge(2)(CAST(unhex('0104FEFFFFFF'), 'AggregateFunction(groupArraySorted(2), Int16)')) FROM numbers(2);
--> [-2,-2]
-- differs: the bytes are Millrace's own
SELECT groupArraySortedMerge(2)(CAST(unhex('0108000000BF000080BE'), 'AggregateFunction(groupArraySorted(2), Float32)')) FROM numbers(2);
--> [-0.5,-0.5]
-- differs: the bytes are Millrace's own
SELECT groupArraySampleMerge(9)(CAST(unhex('0106013001310132'), 'AggregateFunction(groupArraySample(9), String)')) FROM numbers(2);
--> ['0','1','2','0','1','2']
-- differs: the bytes are Millrace's own
SELECT singleValueOrNullMerge(CAST(unhex('010401300131'), 'AggregateFunction(singleValueOrNull, String)')) FROM numbers(2);
--> \N
-- differs: the bytes are Millrace's own
SELECT groupArrayMovingSumMerge(2)(CAST(unhex('0130FEFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF02000000000000000000000000000000'), 'AggregateFunction(groupArrayMovingSum(2), Int16)')) FROM numbers(2);
--> [-2,-3,1,0,-3,1]
-- differs: the bytes are Millrace's own
SELECT deltaSumTimestampMerge(CAST(unhex('016000000000000000000000000000000000FEFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF01000000000000000000000000000000FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF0200000000000000000000000000000002000000000000000000000000000000'), 'AggregateFunction(deltaSumTimestamp, Int16, UInt8)')) FROM numbers(2);
--> 4
-- differs: the bytes are Millrace's own
SELECT quantilesExactWeightedMerge(0, 1)(CAST(unhex('0148FEFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF0200000000000000FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF0200000000000000020000000000000000000000000000000200000000000000'), 'AggregateFunction(quantilesExactWeighted(0, 1), Int16, UInt8)')) FROM numbers(2);
--> [-2,2]
-- differs: the bytes are Millrace's own
SELECT quantileBFloat16Merge(CAST(unhex('013000000000000000C00100000000000000000000000000F0BF010000000000000000000000000000400100000000000000'), 'AggregateFunction(quantileBFloat16, Int16)')) FROM numbers(2);
--> -1
-- differs: the bytes are Millrace's own
SELECT quantileTimingWeightedMerge(CAST(unhex('010600000000010001000200020000'), 'AggregateFunction(quantileTimingWeighted, UInt64, UInt8)')) FROM numbers(2);
--> 1
-- differs: the bytes are Millrace's own
SELECT varPopStableMerge(CAST(unhex('010000000000000840000000000000004000000000000000400000000000000040000000000000F03F000000000000F03F'), 'AggregateFunction(varPopStable, UInt64)')) FROM numbers(2);
--> 0.6666666666666666
-- differs: the bytes are Millrace's own
SELECT uniqUpToMerge(5)(CAST(unhex('01039DE30677E8BD4B6931103A13693198CDB9B0D292D735C6D4'), 'AggregateFunction(uniqUpTo(5), Int16)')) FROM numbers(2);
--> 3
-- differs: the bytes are Millrace's own
SELECT uniqExactMerge(CAST(unhex('0103FEFFFFFF0200'), 'AggregateFunction(uniqExact, Int16)')) FROM numbers(2);
--> 3
-- differs: the bytes are Millrace's own
SELECT sumMapMerge(CAST(unhex('0102000102000000000000000100000000000000'), 'AggregateFunction(sumMap, Array(UInt8), Array(UInt64))')) FROM numbers(2);
--> ([0,1],[4,2])
-- differs: the bytes are Millrace's own
SELECT groupBitmapMerge(CAST(unhex('010203000000000000000001000000000000000200000000000000'), 'AggregateFunction(groupBitmap, UInt8)')) FROM numbers(2);
--> 3
