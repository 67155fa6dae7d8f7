build: cargo build --release --offline
binary: target/release/pulldown-cmark
train:
  - $BIN < prose.md
  - $BIN < lists.md
  - $BIN < blocks.md
test:
  - $BIN -T < tables.md
  - $BIN < references.md
