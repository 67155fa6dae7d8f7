build: make
binary: driver
goal: startup
stages: order
train: $BIN -O2  map.c
test: $BIN -O2  lexer.c
