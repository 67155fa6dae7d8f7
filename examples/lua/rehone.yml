build: make -j2 linux
binary: src/lua
train:
  - $BIN train.lua
  - $BIN workloads.lua text
  - $BIN workloads.lua objects
test:
  - $BIN test.lua
  - $BIN workloads.lua graph
