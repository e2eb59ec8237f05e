-- A join that has spilled gives rows before its left side has ended.
SET max_threads = 2;
-- differs: the setting is Millrace's own.
SET force_spilling = 1, disabled_optimizer_passes = 'order_joins';
SELECT count(), countIf(n % 50000 = k) FROM (SELECT l.number AS n, r.number AS k FROM system.numbers AS l JOIN numbers(50000) AS r ON l.number % 50000 = r.number LIMIT 1000);
--> 1000	1000
SELECT count() FROM (SELECT l.number FROM system.numbers_mt AS l LEFT ANTI JOIN numbers(50000) AS r ON l.number = r.number LIMIT 1000);
--> 1000
