executable('unit',
  files(
    'unit/main.c',
    'unit/parsers.c',
    'unit/profiles.c',
    'unit/shell.c',
    'unit/statistics.c',
  ),
  dependencies: core,
)
