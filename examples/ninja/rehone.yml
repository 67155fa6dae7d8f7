build: cmake -B $OUT -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF && cmake --build $OUT -j2
binary: $OUT/ninja
train:
  - $BIN -f flat.ninja -t commands
  - $BIN -f layered.ninja -t targets all
  - $BIN -f scoped.ninja -n -j1
test:
  - $BIN -f layered.ninja -t inputs all
  - $BIN -f flat.ninja -t compdb
