build: ./configure --disable-nls && make -j2
binary: [src/liblzma/.libs/liblzma.so, src/xz/.libs/xz]
run: src/xz/.libs/xz
train:
  - name: pack
    command: $BIN -2 -c code.txt
  - name: unpack
    prepare: cp code.txt.xz $TMP
    command: $BIN -d $TMP/code.txt.xz
    outputs: [$TMP/code.txt]
test: $BIN -1 -c ChangeLog
