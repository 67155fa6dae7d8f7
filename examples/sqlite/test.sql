-- Other work than in training: a text key, window functions, a correlated subquery and a recursive walk.
CREATE TABLE reading(sensor TEXT, minute INTEGER, level REAL, PRIMARY KEY(sensor, minute)) WITHOUT ROWID;
INSERT INTO reading SELECT printf('s%03d', value % 120), value / 120, value * 613 % 1000 / 8.0 FROM generate_series(0, 23999);
SELECT max(smooth) FROM (SELECT avg(level) OVER (PARTITION BY sensor ORDER BY minute ROWS 5 PRECEDING) AS smooth FROM reading);
SELECT count(*) FROM reading AS a
WHERE level > (SELECT level FROM reading WHERE sensor = a.sensor AND minute = a.minute - 1);
WITH RECURSIVE walk(step, place) AS (SELECT 0, 1 UNION ALL SELECT step + 1, place * 75 % 65537 FROM walk WHERE step < 30000)
SELECT count(*), max(place) FROM walk WHERE place % 3 = 0;
