build: make -j2
binary: calc
train: $BIN train.calc
test: $BIN test.calc
