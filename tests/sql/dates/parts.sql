CREATE TABLE moments (t DateTime('UTC')) ENGINE = Memory;
INSERT INTO moments VALUES ('1999-12-31 23:59:59'), ('2016-01-03 05:44:10'), ('2024-12-30 18:30:00'), ('2100-03-01 00:00:00');
SELECT toYear(t), toQuarter(t), toMonth(t), toDayOfMonth(t), toDayOfYear(t), toHour(t), toMinute(t), toSecond(t) FROM moments;
--> 1999	4	12	31	365	23	59	59
--> 2016	1	1	3	3	5	44	10
--> 2024	4	12	30	365	18	30	0
--> 2100	1	3	1	60	0	0	0
SELECT toYYYYMMDDhhmmss(t, 'Asia/Kathmandu'), toMinute(t, 'Asia/Kathmandu'), toYYYYMMDD(t, 'Etc/GMT+12'), toHour(t, 'America/Denver') FROM moments;
--> 20000101054459	44	19991231	16
--> 20160103112910	29	20160102	22
--> 20241231001500	15	20241230	11
--> 21000301054500	45	21000228	17
SELECT toDayOfWeek(t), toDayOfWeek(t, 1), toDayOfWeek(t, 2), toDayOfWeek(t, 3), toISOYear(t), toISOWeek(t) FROM moments;
--> 5	4	5	6	1999	52
--> 7	6	0	1	2015	53
--> 1	0	1	2	2025	1
--> 1	0	1	2	2100	9
SELECT toWeek(t), toWeek(t, 1), toWeek(t, 2), toWeek(t, 3), toWeek(t, 4), toWeek(t, 5), toWeek(t, 6), toWeek(t, 7), toWeek(t, 8), toWeek(t, 9) FROM moments;
--> 52	52	52	52	52	52	52	52	1	1
--> 1	0	1	53	1	0	1	52	2	1
--> 52	53	52	1	53	53	1	53	1	1
--> 9	9	9	9	9	9	9	9	10	10
SELECT toYearWeek(t), toYearWeek(t, 1), toYearWeek(t, 9), toRelativeWeekNum(t), toRelativeMonthNum(t), toRelativeHourNum(t) FROM moments;
--> 199952	199952	200001	1565	24000	262967
--> 201601	201553	201601	2400	24193	403277
--> 202452	202501	202501	2870	24300	482106
--> 210009	210009	210010	6792	25203	1140984
SELECT toStartOfYear(t), toStartOfISOYear(t), toStartOfQuarter(t), toLastDayOfMonth(t), toMonday(t), toStartOfWeek(t), toLastDayOfWeek(t, 1) FROM moments;
--> 1999-01-01	1999-01-04	1999-10-01	1999-12-31	1999-12-27	1999-12-26	2000-01-02
--> 2016-01-01	2014-12-29	2016-01-01	2016-01-31	2015-12-28	2016-01-03	2016-01-03
--> 2024-01-01	2024-12-30	2024-10-01	2024-12-31	2024-12-30	2024-12-29	2025-01-05
--> 2100-01-01	2100-01-04	2100-01-01	2100-03-31	2100-03-01	2100-02-28	2100-03-07
SELECT toStartOfDay(t, 'Asia/Kolkata'), toStartOfHour(t, 'Asia/Kolkata'), toStartOfFifteenMinutes(t), dateTrunc('minute', t) FROM moments;
--> 2000-01-01 00:00:00	2000-01-01 05:00:00	1999-12-31 23:45:00	1999-12-31 23:59:00
--> 2016-01-03 00:00:00	2016-01-03 11:00:00	2016-01-03 05:30:00	2016-01-03 05:44:00
--> 2024-12-31 00:00:00	2024-12-31 00:00:00	2024-12-30 18:30:00	2024-12-30 18:30:00
--> 2100-03-01 00:00:00	2100-03-01 05:00:00	2100-03-01 00:00:00	2100-03-01 00:00:00
SELECT toStartOfInterval(t, INTERVAL 7 SECOND), toStartOfInterval(t, INTERVAL 5 HOUR), toStartOfInterval(t, INTERVAL 10 DAY) FROM moments;
--> 1999-12-31 23:59:55	1999-12-31 20:00:00	1999-12-25 00:00:00
--> 2016-01-03 05:44:06	2016-01-03 05:00:00	2015-12-31 00:00:00
--> 2024-12-30 18:29:55	2024-12-30 15:00:00	2024-12-23 00:00:00
--> 2100-02-28 23:59:57	2100-03-01 00:00:00	2100-02-28 00:00:00
SELECT toStartOfInterval(t, INTERVAL 3 WEEK), toStartOfInterval(t, INTERVAL 7 MONTH), toStartOfInterval(t, INTERVAL 3 YEAR) FROM moments;
--> 1999-12-20	1999-10-01	1998-01-01
--> 2015-12-14	2015-07-01	2016-01-01
--> 2024-12-23	2024-11-01	2022-01-01
--> 2100-02-15	2100-02-01	2100-01-01
SELECT toStartOfInterval(t, INTERVAL 100 MINUTE, toDateTime('1999-01-01 00:00:07', 'UTC')) FROM moments;
--> 1999-12-31 22:20:07
--> 2016-01-03 04:20:07
--> 2024-12-30 18:20:07
--> 2100-02-28 23:00:07
SELECT toDateTime64('1969-12-31 23:59:58.765432', 6, 'UTC') AS t, toSecond(t), toMillisecond(t), toStartOfSecond(t), dateTrunc('hour', t);
--> 1969-12-31 23:59:58.765432	58	765	1969-12-31 23:59:58.000000	1969-12-31 23:00:00
SELECT toStartOfInterval(now(), INTERVAL 0 DAY);
--> error ARGUMENT_OUT_OF_BOUND
SELECT toHour(today());
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT dateTrunc('fortnight', now());
--> error BAD_ARGUMENTS

-- A period that starts in the hour that the clocks skipped.
SELECT toStartOfInterval(toDateTime('2024-03-31 03:30:00', 'Europe/Berlin'), INTERVAL 2 HOUR);
--> 2024-03-31 03:00:00
