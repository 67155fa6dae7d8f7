# Polly is listed by llvm-config, but Debian has no static build of it.
LIBRARIES = $(filter-out -lPolly%,$(shell llvm-config-19 --link-static --libs all-targets irreader passes))

driver: driver.o
	clang++-19 -fuse-ld=lld-22 -Wl,--gc-sections -o $@ $< -L$(shell llvm-config-19 --libdir) $(LIBRARIES) -lz -lzstd $(LDFLAGS)

driver.o: driver.c
	clang-19 -O2 -I$(shell llvm-config-19 --includedir) -c $<
