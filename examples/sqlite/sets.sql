-- Compound selects, outer joins and a view.
CREATE TABLE a AS SELECT value AS id, value * 13 % 5003 AS x FROM generate_series(1, 25000);
CREATE TABLE b AS SELECT value AS id, value * 7 % 7001 AS x FROM generate_series(1, 15000);
CREATE VIEW lonely AS SELECT b.id FROM b LEFT JOIN a USING (x) WHERE a.id IS NULL;
SELECT count(*) FROM lonely;
SELECT count(*) FROM (SELECT x FROM a UNION SELECT x + 1 FROM b EXCEPT SELECT id * 2 FROM a);
SELECT count(*) FROM a WHERE x NOT IN (SELECT x FROM b WHERE id % 3 = 0);
