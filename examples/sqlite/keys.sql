-- Unique keys, upserts and lookups by range.
CREATE TABLE counter(key INTEGER NOT NULL, kind INTEGER, hits INTEGER DEFAULT 1, UNIQUE(key));
CREATE INDEX counter_kind ON counter(kind, hits);
INSERT INTO counter(key, kind) SELECT value * 31 % 9001, value % 17 FROM generate_series(1, 25000) WHERE true
ON CONFLICT(key) DO UPDATE SET hits = hits + 1;
SELECT sum((SELECT sum(hits) FROM counter WHERE key BETWEEN value AND value + 9)) FROM generate_series(1, 9000);
DELETE FROM counter WHERE kind IN (2, 3, 5);
SELECT CASE WHEN hits > 2 THEN 'often' ELSE 'seldom' END, count(*) FROM counter GROUP BY 1;
