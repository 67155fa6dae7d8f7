-- Triggers, foreign keys and a rollback.
PRAGMA foreign_keys = ON;
CREATE TABLE account(id INTEGER PRIMARY KEY, balance REAL CHECK (balance > -1e9));
CREATE TABLE entry(account INTEGER REFERENCES account, amount REAL);
CREATE TRIGGER post AFTER INSERT ON entry BEGIN UPDATE account SET balance = balance + new.amount WHERE id = new.account; END;
INSERT INTO account SELECT value, 0 FROM generate_series(1, 2000);
INSERT INTO entry SELECT value * 11 % 2000 + 1, (value % 200 - 90) / 4.0 FROM generate_series(1, 40000);
BEGIN;
UPDATE entry SET amount = round(amount * 1.1, 2);
ROLLBACK;
SELECT count(*) FROM (SELECT account FROM entry GROUP BY account HAVING total(amount) > 0);
