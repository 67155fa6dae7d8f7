build: make -j2 linux
binary: src/lua
train: $BIN train.lua
test: $BIN test.lua
