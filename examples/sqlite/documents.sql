-- JSON and dates.
CREATE TABLE event(document TEXT);
INSERT INTO event SELECT json_object('id', value, 'at', datetime(1500000000 + value * 3600, 'unixepoch'), 'tags', json_array(value % 7, 'x'))
FROM generate_series(1, 12000);
SELECT strftime('%Y', document ->> 'at'), count(*), sum(document ->> '$.tags[0]') FROM event GROUP BY 1;
SELECT count(DISTINCT value) FROM event, json_each(document, '$.tags');
