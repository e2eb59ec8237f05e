SELECT formatDateTime(toDateTime64('2021-01-03 16:05:06.12', 2, 'Asia/Kolkata'), '%a %b %c %C %D %e %f %F %g %G %h %j %M %p %Q %r %T %u %V %w %W %z %%');
--> Sun Jan 01 20 01/03/21 3 120000 2021-01-03 20 2020 04 003 January PM 1 04:05 PM 16:05:06 7 53 0 Sunday +0530 %
SELECT formatDateTimeInJodaSyntax(toDateTime64('2021-01-03 00:05:06.12', 2, 'Asia/Kolkata'), 'G yy yyyyy x w e EEEE D MMM dd a K h H k m ss SSSS zzzz ''o''''clock''');
--> AD 21 02021 2020 53 7 Sunday 3 Jan 03 AM 0 12 0 24 5 06 1200 Asia/Kolkata o\'clock
SELECT formatDateTime(toDateTime(90), '%M', 'UTC') SETTINGS formatdatetime_parsedatetime_m_is_month_name = 0;
--> 01
SELECT fromUnixTimestamp(86400), fromUnixTimestamp(86400, '%d/%m', 'UTC'), dateName('dayofyear', toDate('2024-12-31'));
--> 1970-01-02 00:00:00	02/01	366
SELECT formatDateTime(now(), 'ends in %');
--> error BAD_ARGUMENTS

SELECT parseDateTime('3 March 2021 07:08 PM', '%e %M %Y %I:%i %p'), parseDateTime('20210304', '%Y%m%d'), parseDateTime('2021 060', '%Y %j');
--> 2021-03-03 19:08:00	2021-03-04 00:00:00	2021-03-01 00:00:00
SELECT parseDateTime('2021-03-04 05:06:07 -0130', '%F %T %z', 'UTC'), parseDateTimeInJodaSyntax('2020-53-7', 'xxxx-ww-e');
--> 2021-03-04 06:36:07	2021-01-03 00:00:00
SELECT parseDateTimeOrNull('2021-02-29', '%F'), parseDateTimeOrNull('13 AM', '%I %p'), parseDateTimeOrZero('2021-01-01!', '%F');
--> \N	\N	1970-01-01 00:00:00
SELECT parseDateTime('yesterday', '%F');
--> error CANNOT_PARSE_DATETIME

SELECT parseDateTimeBestEffortOrNull(arrayJoin(['2021', '202103', '20210304', '20210304050607', '1614834367', '1614834367123',
    '4/3/21', '03/24/2021 5:06 pm', '4 March 2021', 'March 4, 2021 05:06', '04-Mar-2021', 'Thu, 04 Mar 2021 05:06:07 GMT',
    'Thu Mar 4 05:06:07 2021 +0100', '2021-03-04T05:06:07.89Z', '2021-03-04 05:06:07 MSK', '', 'no date']), 'UTC');
--> 2021-01-01 00:00:00
--> 2021-03-01 00:00:00
--> 2021-03-04 00:00:00
--> 2021-03-04 05:06:07
--> 2021-03-04 05:06:07
--> 2021-03-04 05:06:07
--> 2021-03-04 00:00:00
--> 2021-03-24 17:06:00
--> 2021-03-04 00:00:00
--> 2021-03-04 05:06:00
--> 2021-03-04 00:00:00
--> 2021-03-04 05:06:07
--> 2021-03-04 04:06:07
--> 2021-03-04 05:06:07
--> 2021-03-04 02:06:07
--> \N
--> \N
SELECT parseDateTimeBestEffortUS('4/3/2021'), parseDateTime64BestEffort('1614834367123456', 6, 'UTC');
--> 2021-04-03 00:00:00	2021-03-04 05:06:07.123456
SELECT parseDateTime('  5 Mar 2021', '%e %b %G'), parseDateTimeBestEffort('20210304+050607');
--> 2021-03-05 00:00:00	2021-03-04 05:06:07

-- A zone for each row.
SELECT toString(toDateTime(0), zone), formatDateTime(toDateTime(n), '%T', zone)
FROM values('n UInt8, zone Nullable(String)', (1, 'Asia/Tokyo'), (2, 'UTC'), (3, 'Asia/Tokyo'));
--> 1970-01-01 09:00:00	09:00:01
--> 1970-01-01 00:00:00	00:00:02
--> 1970-01-01 09:00:00	09:00:03
SELECT toString(toDateTime(0), arrayJoin(['UTC', 'Nowhere']));
--> error BAD_ARGUMENTS

-- Rows that share their text, and rows whose hours collide in the table that finds them.
SELECT formatDateTime(toDateTime(arrayJoin([0, 3599, 3600, 3686400, 1, 43200]), 'UTC') AS t, '%j %H'), formatDateTime(t, '%p'), formatDateTime(t, '%i');
--> 001 00	AM	00
--> 001 00	AM	59
--> 001 01	AM	00
--> 043 16	PM	00
--> 001 00	AM	00
--> 001 12	PM	00
SELECT parseDateTimeBestEffort('20210304+0506'), parseDateTimeInJodaSyntax('+21 09', 'xx ww'), parseDateTimeInJodaSyntax('3 AM 15', 'h a H');
--> 2021-03-03 18:54:00	2021-03-01 00:00:00	1970-01-01 15:00:00
