shim_sources = files(
  'arguments.c',
  'evidence.c',
  'gcc_paths.c',
  'main.c',
  'probes.c',
  'records.c',
  'rust.c',
  'setup.c',
  'tools.c',
)
