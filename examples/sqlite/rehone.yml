build: ./configure CFLAGS=-O2 --disable-tcl --disable-readline && make sqlite3
binary: sqlite3
train: $BIN < train.sql
test: $BIN < test.sql
