-- Text functions, sorting and patterns.
CREATE TABLE note(body TEXT);
INSERT INTO note SELECT printf('%s-%05d %s', char(97 + value % 26), value * 7919 % 30011, hex(value)) FROM generate_series(1, 40000);
SELECT count(*), max(length(replace(upper(body), '3', 'xx'))) FROM note WHERE body GLOB '*[1-5] *';
SELECT substr(body, 1, 3) AS start, count(*), min(body) FROM note GROUP BY start ORDER BY 2 DESC, 1 LIMIT 2;
SELECT body FROM note WHERE instr(body, '77') = 0 ORDER BY body COLLATE NOCASE LIMIT 1 OFFSET 20000;
