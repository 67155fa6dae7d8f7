-- A join of three, and ranks.
CREATE TABLE leg(origin TEXT, destination TEXT, minutes INTEGER);
INSERT INTO leg SELECT 'p' || (value % 800), 'p' || (value * 37 % 797), value % 90 + 10 FROM generate_series(1, 3200);
CREATE INDEX leg_origin ON leg(origin);
SELECT count(*), sum(best) FROM (
  SELECT min(a.minutes + b.minutes + c.minutes) AS best, rank() OVER (ORDER BY count(*)) FROM leg AS a
  JOIN leg AS b ON b.origin = a.destination JOIN leg AS c ON c.origin = b.destination GROUP BY a.origin, c.destination);
