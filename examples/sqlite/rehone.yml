build: ./configure CFLAGS=-O2 --disable-tcl --disable-readline && make sqlite3
binary: sqlite3
train:
  - $BIN < train.sql
  - $BIN < text.sql
  - $BIN < keys.sql
test:
  - $BIN < test.sql
  - $BIN < sets.sql
