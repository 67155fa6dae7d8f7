-- A library's loans: inserts, an index, a join with grouping, updates and deletes.
CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT, shelf INTEGER);
CREATE TABLE loan(book INTEGER, reader TEXT, days INTEGER);
INSERT INTO book SELECT value, 'volume ' || (value * 4099 % 9973), value % 60 FROM generate_series(1, 6000);
INSERT INTO loan SELECT value * 17 % 6000 + 1, 'reader ' || (value % 701), value % 45 FROM generate_series(1, 30000);
CREATE INDEX loan_book ON loan(book);
SELECT shelf, sum(days) FROM loan JOIN book ON book.id = book GROUP BY shelf ORDER BY 2 DESC, 1 LIMIT 2;
UPDATE loan SET days = days + 7 WHERE reader LIKE '%9';
DELETE FROM loan WHERE days < 5;
SELECT count(DISTINCT reader), avg(days) FROM loan;
