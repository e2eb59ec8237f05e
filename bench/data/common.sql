-- DuckDB macros for repeatable synthetic data. The variables `seed` and `scale` are set by datasets.py.
CREATE MACRO h(key, salt) AS hash(xor(hash(key), hash(salt + 1000 * getvariable('seed'))));
CREATE MACRO unit(key, salt) AS (h(key, salt) >> 11)::DOUBLE / 9007199254740992;
CREATE MACRO pick(key, salt, n) AS (h(key, salt) % n::UBIGINT)::BIGINT;
CREATE MACRO chance(key, salt, p) AS unit(key, salt) < p;
-- 0..n-1, where value k is about k+1 times rarer than value 0.
CREATE MACRO zipf(key, salt, n) AS floor(pow(n + 1, unit(key, salt)))::BIGINT - 1;
CREATE MACRO one_of(key, salt, items) AS items[1 + pick(key, salt, len(items))];
CREATE MACRO mostly_first(key, salt, items) AS items[1 + zipf(key, salt, len(items))];
CREATE MACRO i64(key, salt) AS (h(key, salt) >> 1)::BIGINT;
CREATE MACRO i32(key, salt) AS (pick(key, salt, 4294967296) - 2147483648)::INTEGER;

CREATE MACRO words(consonants, vowels, endings) AS (
  SELECT list(word ORDER BY w) FROM (
    SELECT w, string_agg(mostly_first(w * 8 + s, 1, consonants) || mostly_first(w * 8 + s, 2, vowels)
                         || mostly_first(w * 8 + s, 3, endings), '' ORDER BY s) AS word
    FROM range(30000) a(w), range(4) b(s) WHERE s <= pick(w, 4, 3) + (w > 200)::INT GROUP BY w));
SET VARIABLE latin = words(string_split('t n s r l d m c p f g b v k h w st tr ch br pl z j', ' '),
                           string_split('e a o i u y ea ou io', ' '), ['', '', '', 'n', 'r', 's', 'l', 't', 'ng', 'x']);
SET VARIABLE cyrillic = words(string_split('н т с р в л к м д п з б г ч х ж ш ст пр ц ф', ' '),
                              string_split('о е а и у я ы ю э', ' '), ['', '', '', 'н', 'й', 'р', 'л', 'с', 'м', 'ть']);
CREATE MACRO en(key, salt) AS getvariable('latin')[1 + zipf(key, salt, 30000)];
CREATE MACRO ru(key, salt) AS getvariable('cyrillic')[1 + zipf(key, salt, 30000)];
CREATE MACRO maybe(key, salt, p, text) AS CASE WHEN chance(key, salt, p) THEN text ELSE '' END;
