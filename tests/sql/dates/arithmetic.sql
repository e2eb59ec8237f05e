SELECT addMonths(toDate('2024-01-31'), number), subtractYears(toDate('2024-02-29'), number), addHours(toDate('2024-01-31'), number) FROM numbers(3);
--> 2024-01-31	2024-02-29	2024-01-31 00:00:00
--> 2024-02-29	2023-02-28	2024-01-31 01:00:00
--> 2024-03-31	2022-02-28	2024-01-31 02:00:00
SELECT addMilliseconds(toDateTime(0, 'UTC'), 1500), addDays('2024-02-28', 2), addWeeks(toDateTime64('1950-01-01 01:02:03.4', 1), -1);
--> 1970-01-01 00:00:01.500	2024-03-01 00:00:00.000	1949-12-25 01:02:03.4
SELECT toDate('2024-01-30') + (INTERVAL 1 DAY, INTERVAL 1 MONTH), addInterval(addInterval(INTERVAL 1 DAY, INTERVAL 1 YEAR), INTERVAL 2 YEAR);
--> 2024-02-29	(1,3)
SELECT dateDiff('year', a, b), age('year', a, b), dateDiff('month', a, b), age('month', a, b), age('month', b, a), dateDiff('week', a, b),
    age('day', a, b), dateDiff('hour', a, b), age('hour', a, b), dateDiff('ms', a, b)
FROM (SELECT toDateTime64('2021-11-30 12:30:00.5', 1) AS a, toDateTime('2023-01-30 12:30:00') AS b);
--> 2	1	14	13	-13	61	425	10224	10223	36806399500

-- The clocks go forward, and back.
SELECT toDateTime('2023-03-25 12:00:00', 'Europe/Paris') AS t, addDays(t, 1), addHours(t, 24), timezoneOffset(addDays(t, 1));
--> 2023-03-25 12:00:00	2023-03-26 12:00:00	2023-03-26 13:00:00	7200
SELECT toDateTime('2023-03-26 02:30:00', 'Europe/Paris'), toUnixTimestamp('2023-10-29 02:30:00', 'Europe/Paris');
--> 2023-03-26 01:30:00	1698539400
SELECT toDateTime(1698539400 + number * 3600, 'Europe/Paris') AS t, toUInt32(toStartOfHour(t)), toUInt32(toStartOfDay(t)) FROM numbers(3);
--> 2023-10-29 02:30:00	1698537600	1698530400
--> 2023-10-29 02:30:00	1698541200	1698530400
--> 2023-10-29 03:30:00	1698544800	1698530400
SELECT toStartOfDay(toDateTime('2018-11-04 12:00:00', 'America/Sao_Paulo'));
--> 2018-11-04 01:00:00
SELECT toTimezone(toDateTime64('2250-07-01 00:00:00', 0, 'UTC'), 'America/New_York');
--> 2250-06-30 20:00:00
SELECT toDateTime(0), timezone(), toUnixTimestamp(toDateTime('1970-01-02')) SETTINGS session_timezone = 'Asia/Tokyo';
--> 1970-01-01 09:00:00	Asia/Tokyo	54000

SELECT makeDate(2024, 300), makeDateTime64(2024, 1, 2, 3, 4, 5, 6, 2, 'UTC'), changeMonth(toDate('2024-01-15'), 6), YYYYMMDDToDate32(19111111);
--> 2024-10-26	2024-01-02 03:04:05.06	2024-06-15	1911-11-11
SELECT fromUnixTimestamp64Micro(-1, 'UTC') AS t, toUnixTimestamp64Nano(t), toUnixTimestamp64Milli(t);
--> 1969-12-31 23:59:59.999999	-1000	0
SELECT timeSlots(toDateTime(1000 + 50 * number, 'UTC'), toUInt32(70 * number), 60) FROM numbers(3);
--> ['1970-01-01 00:16:00']
--> ['1970-01-01 00:17:00','1970-01-01 00:18:00']
--> ['1970-01-01 00:18:00','1970-01-01 00:19:00','1970-01-01 00:20:00']
SELECT length(timeSlots(toDateTime(7, 'UTC'), toUInt32(1000 * number), 10)) FROM numbers(3);
--> 1
--> 101
--> 201
SELECT timeSlots(toDateTime64('2024-05-16 10:00:00.250', 3, 'UTC'), toDecimal64(0.5, 1), toDecimal64(0.2, 1));
--> ['2024-05-16 10:00:00.200','2024-05-16 10:00:00.400','2024-05-16 10:00:00.600']
SELECT timeSlots(toDateTime(1010, 'UTC'), toUInt32(10 * number), 20) FROM numbers(6);
--> ['1970-01-01 00:16:40']
--> ['1970-01-01 00:16:40','1970-01-01 00:17:00']
--> ['1970-01-01 00:16:40','1970-01-01 00:17:00']
--> ['1970-01-01 00:16:40','1970-01-01 00:17:00','1970-01-01 00:17:20']
--> ['1970-01-01 00:16:40','1970-01-01 00:17:00','1970-01-01 00:17:20']
--> ['1970-01-01 00:16:40','1970-01-01 00:17:00','1970-01-01 00:17:20','1970-01-01 00:17:40']
