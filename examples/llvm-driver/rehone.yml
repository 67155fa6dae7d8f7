build: make
binary: driver
goal: startup
stages: order
train: $BIN compile map.ll
test: $BIN compile lexer.ll
