CREATE TABLE readings (level UInt8, day Date, price Decimal(4, 2), tags Array(Int8)) ENGINE = Memory;
-- differs: a value that does not fit its column is refused
INSERT INTO readings (level) SELECT 254 + number FROM numbers(3);
--> error CANNOT_CONVERT_TYPE
-- differs: a value that does not fit its column is refused
INSERT INTO readings (day) SELECT toDate32('1969-12-31');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: a value that does not fit its column is refused
INSERT INTO readings (price) SELECT 100;
--> error DECIMAL_OVERFLOW
-- differs: a value that does not fit its column is refused
INSERT INTO readings (tags) SELECT [1, 128];
--> error CANNOT_CONVERT_TYPE
-- differs: the float keeps its last digit
INSERT INTO readings SELECT 255, '2149-06-06', 99.99, [-128];
-- differs: the refused rows are absent
SELECT * FROM readings;
--> 255	2149-06-06	99.99	[-128]

-- differs: an impossible date is not a date
SELECT toDateOrNull('2023-02-29'), toDateOrNull('1969-12-31'), toDateTimeOrNull('2023-01-01 24:00:00');
--> \N	\N	\N
-- differs: an impossible date is not a date
SELECT makeDate(2023, 4, 31);
--> error ARGUMENT_OUT_OF_BOUND
-- differs: a float converts as the decimal that it prints as
SELECT toDecimal32(x, 2), toDecimal128(toFloat32(x), 20), toDateTime64(x, 2, 'UTC') FROM values('x Float64', 0.29, 8.2);
--> 0.29	0.29	1970-01-01 00:00:00.29
--> 8.2	8.2	1970-01-01 00:00:08.20
-- differs: results widen
SELECT toStartOfYear(toDate32('1931-07-04')), toMonday(toDateTime64('1931-07-04', 0)), toRelativeDayNum(toDate32('1969-12-30'));
--> 1931-01-01	1931-06-29	-2
-- differs: results are not clamped
SELECT subtractYears(toDate('1975-01-01'), 10);
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: results are not clamped
SELECT addMonths(toDate32('2000-01-01'), 9223372036854775807);
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
