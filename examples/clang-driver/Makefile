# Polly is listed by llvm-config, but Debian has no static build of it. 
LIBRARIES = $(wildcard $(shell llvm-config-19 --libdir)/libclang[A-Z]*.a) \
	$(filter-out -lPolly%,$(shell llvm-config-19 --link-static --libs all))

driver: driver.o
	clang++-19 -fuse-ld=lld-22 -Wl,--gc-sections -o $@ $< -L$(shell llvm-config-19 --libdir) $(LIBRARIES) -lz -lzstd -lz3 $(LDFLAGS)

driver.o: driver.cc
	clang++-19 -O1 $(shell llvm-config-19 --cxxflags) -DRESOURCE_DIR='"$(shell clang-19 -print-resource-dir)"' -c $<
