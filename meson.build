project('rehone', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
companions_dir = get_option('libexecdir') / 'rehone'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-Wconversion',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  language: 'c',
)

# The agent and the shim are static and use libc alone. ASan cannot be linked statically, so a sanitised build
# gives them UBSan's traps.
plain_sources = files('plain/plain.c')
plain_arguments = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=undefined', '-fsanitize-undefined-trap-on-error']
subdir('agent')
subdir('shim')
foreach name, sources : { 'rehone-agent': agent_sources, 'rehone-shim': shim_sources }
  executable(name, plain_sources, sources,
    c_args: plain_arguments,
    link_args: '-static',
    override_options: ['b_sanitize=none'],
    install: true,
    install_dir: companions_dir,
  )
endforeach

subdir('src')
executable('rehone', cli_sources, dependencies: core, install: true)

if get_option('tests')
  subdir('tests')
endif
