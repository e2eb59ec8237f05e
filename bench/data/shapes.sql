-- The tables of the `shapes` suite, which Millrace and ClickHouse each make for themselves.
-- suite.py fills in the seed and the scale.
CREATE FUNCTION h AS (key, salt) -> intHash64(intHash64(key) + salt + 1000 * $seed);
CREATE FUNCTION pick AS (key, salt, n) -> h(key, salt) % n;
-- 0..n-1, where value k is about k+1 times rarer than value 0.
CREATE FUNCTION zipf AS (key, salt, n) -> toUInt64(pow(n + 1, pick(key, salt, 1000003) / 1000003)) - 1;
CREATE FUNCTION word AS (key, salt, n) ->
    substring(translate(hex(h(zipf(key, salt, n), 0)), '0123456789ABCDEF', 'etaoinshrdlucmpg'), 1, 3 + zipf(key, salt, n) % 7);

-- In no order, with skewed keys and NULLs.
CREATE TABLE events ENGINE = MergeTree ORDER BY tuple() AS SELECT
    h(number, 1) AS id,
    toDateTime64('2024-01-01', 3, 'UTC') + toIntervalMillisecond(pick(number, 2, 31536000000)) AS at,
    toUInt32(intHash32(zipf(number, 3, 500000))) AS account,
    if(pick(number, 4, 10) < 9, 7, toUInt32(pick(number, 5, 1000000))) AS tenant,
    toLowCardinality(word(number, 6, 200)) AS country,
    CAST(toInt8(1 + zipf(number, 7, 4)), 'Enum8(\'view\' = 1, \'click\' = 2, \'buy\' = 3, \'refund\' = 4)') AS kind,
    pick(number, 8, 1000000007) / 1000003 AS score,
    toDecimal64(pick(number, 9, 100000), 2) / 100 AS amount,
    if(pick(number, 10, 10) < 3, NULL, toInt32(pick(number, 11, 100000)) - 500) AS delay,
    if(pick(number, 12, 100) < 95, NULL, pick(number, 13, 100000) / 8) AS bonus,
    if(pick(number, 14, 2) = 0, NULL, word(number, 15, 50000)) AS campaign,
    toIPv4(toUInt32(h(zipf(number, 16, 300000), 0))) AS address,
    reinterpretAsUUID(sipHash128(pick(number, 17, 400000))) AS visit
FROM numbers(toUInt64(3000000 * $scale));

CREATE TABLE accounts ENGINE = MergeTree ORDER BY tuple() AS SELECT
    toUInt32(intHash32(number)) AS account,
    concat(word(number, 20, 5000), '.', toString(number), '@', word(number, 21, 300), '.example') AS email,
    if(pick(number, 22, 5) = 0, NULL, toUInt8(pick(number, 23, 6))) AS plan
FROM numbers(toUInt64(400000 * $scale));

-- Long strings, and strings that never repeat.
CREATE TABLE documents ENGINE = MergeTree ORDER BY id AS SELECT
    number AS id,
    lower(hex(sipHash128(number))) AS digest,
    arrayStringConcat(arrayMap(i -> word(number * 1000 + i, 30, 30000), range(10 + pick(number, 31, 100))), ' ') AS body,
    concat('{"user":{"name":"', word(number, 32, 9000), '","age":', toString(pick(number, 33, 90)), '},"sizes":',
           toString(range(pick(number, 34, 9))), ',"price":', toString(pick(number, 35, 9999) / 4), '}') AS payload
FROM numbers(toUInt64(150000 * $scale));

CREATE TABLE baskets ENGINE = MergeTree ORDER BY id AS SELECT
    number AS id,
    arrayMap(i -> toUInt32(zipf(number * 100 + i, 40, 100000)), range(pick(number, 41, 17))) AS items,
    arrayMap(i -> toFloat64(pick(number * 100 + i, 42, 4000)) / 4, range(pick(number, 41, 17))) AS prices,
    arrayMap(i -> word(number * 100 + i, 43, 2000), range(pick(number, 44, 7))) AS tags,
    mapFromArrays(arrayMap(i -> concat('key', toString(i * 2 + pick(number, 45, 2))), range(pick(number, 46, 7))),
                  arrayMap(i -> pick(number * 100 + i, 47, 1000), range(pick(number, 46, 7)))) AS labels,
    arrayMap(i -> toFloat32(pick(number * 100 + i, 48, 256) / 256), range(16)) AS embedding
FROM numbers(toUInt64(500000 * $scale));

-- Wide rows.
CREATE TABLE readings ENGINE = MergeTree ORDER BY (device, at) AS SELECT
    toUInt16(number % 500) AS device, toDateTime(1700000000 + intDiv(number, 500) * 60, 'UTC') AS at,
    word(number % 500, 50, 40) AS site, toString(h(number, 51)) AS batch,
    pick(number, 100, 9) AS m0, pick(number, 101, 999) / 8 AS m1, pick(number, 102, 99999) AS m2,
    pick(number, 103, 9999999) / 8 AS m3, pick(number, 104, 9) AS m4, pick(number, 105, 999) / 8 AS m5,
    pick(number, 106, 99999) AS m6, pick(number, 107, 9999999) / 8 AS m7, pick(number, 108, 9) AS m8,
    pick(number, 109, 999) / 8 AS m9, pick(number, 110, 99999) AS m10, pick(number, 111, 9999999) / 8 AS m11,
    pick(number, 112, 9) AS m12, pick(number, 113, 999) / 8 AS m13, pick(number, 114, 99999) AS m14,
    pick(number, 115, 9999999) / 8 AS m15, pick(number, 116, 9) AS m16, pick(number, 117, 999) / 8 AS m17,
    pick(number, 118, 99999) AS m18, pick(number, 119, 9999999) / 8 AS m19, pick(number, 120, 9) AS m20,
    pick(number, 121, 999) / 8 AS m21, pick(number, 122, 99999) AS m22, pick(number, 123, 9999999) / 8 AS m23,
    pick(number, 124, 9) AS m24, pick(number, 125, 999) / 8 AS m25, pick(number, 126, 99999) AS m26,
    pick(number, 127, 9999999) / 8 AS m27, pick(number, 128, 9) AS m28, pick(number, 129, 999) / 8 AS m29,
    pick(number, 130, 99999) AS m30, pick(number, 131, 9999999) / 8 AS m31, pick(number, 132, 9) AS m32,
    pick(number, 133, 999) / 8 AS m33, pick(number, 134, 99999) AS m34, pick(number, 135, 9999999) / 8 AS m35,
    pick(number, 136, 9) AS m36, pick(number, 137, 999) / 8 AS m37, pick(number, 138, 99999) AS m38,
    pick(number, 139, 9999999) / 8 AS m39, pick(number, 140, 9) AS m40, pick(number, 141, 999) / 8 AS m41,
    pick(number, 142, 99999) AS m42, pick(number, 143, 9999999) / 8 AS m43, pick(number, 144, 9) AS m44,
    pick(number, 145, 999) / 8 AS m45, pick(number, 146, 99999) AS m46, pick(number, 147, 9999999) / 8 AS m47
FROM numbers(toUInt64(400000 * $scale));

-- Many small parts, which their partitions keep from merging.
SET max_partitions_per_insert_block = 1000;
CREATE TABLE daily ENGINE = MergeTree PARTITION BY day ORDER BY account AS
SELECT toDate(at) AS day, account, country, amount FROM events WHERE id % 4 = 0;
OPTIMIZE TABLE daily FINAL;

CREATE TABLE versions (account UInt32, version UInt64, amount Decimal(18, 2))
ENGINE = ReplacingMergeTree(version) ORDER BY account;
INSERT INTO versions SELECT account, id, amount FROM events WHERE id % 3 = 0;
INSERT INTO versions SELECT account, id, amount FROM events WHERE id % 3 = 1;
INSERT INTO versions SELECT account, id, amount FROM events WHERE id % 3 = 2;

CREATE TABLE small ENGINE = MergeTree ORDER BY id AS
SELECT number AS id, word(number, 60, 200) AS country, pick(number, 61, 1000) AS size FROM numbers(1000);
