build: cmake -B $OUT -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF && cmake --build $OUT -j2
binary: $OUT/ninja
train: $BIN -f flat.ninja -t commands
test: $BIN -f layered.ninja -t inputs all
