project('rehone', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
companions_dir = get_option('libexecdir') / 'rehone'

project_arguments = [
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-Wconversion',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
]
add_project_arguments(project_arguments, language: 'c')

# The agent and the shim are static and use libc alone. ASan cannot be linked statically, so a sanitised build
# gives them UBSan's traps.
plain_sources = files('plain/plain.c')
plain_arguments = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=undefined', '-fsanitize-undefined-trap-on-error']
page_alignment = '-Wl,-z,max-page-size=16384'
subdir('agent')
subdir('shim')
foreach name, sources : { 'rehone-agent': agent_sources, 'rehone-shim': shim_sources }
  executable(name, plain_sources, sources,
    c_args: plain_arguments,
    link_args: ['-static', page_alignment],
    override_options: ['b_sanitize=none'],
    install: true,
    install_dir: companions_dir,
  )
endforeach

shared_module('rehone-intercept', 'shim/intercept.c',
  name_prefix: '',
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: companions_dir,
)

# The agents for other machines. Each is built where its compiler is installed; -Dagents=enabled insists on all.
foreach machine, triple : { 'x86_64': 'x86_64-linux-gnu', 'aarch64': 'aarch64-linux-gnu', 'arm': 'arm-linux-gnueabihf' }
  cross_compiler = find_program(triple + '-gcc', required: get_option('agents'))
  if machine == host_machine.cpu_family() or not cross_compiler.found()
    continue
  endif
  compile = generator(cross_compiler,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: project_arguments + (get_option('werror') ? ['-Werror'] : []) + [
      '-std=gnu11', '-O2', '-Wall', '-Wextra', '-I' + meson.project_source_root(),
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  custom_target('rehone-agent-' + machine,
    input: compile.process(plain_sources, agent_sources, preserve_path_from: meson.project_source_root()),
    output: 'rehone-agent-' + machine,
    command: [cross_compiler, '-static', '-s', page_alignment, '@INPUT@', '-o', '@OUTPUT@'],
    install: true,
    install_dir: companions_dir,
  )
endforeach

subdir('src')
rehone = executable('rehone', cli_sources, dependencies: core, install: true)
subdir('docs')

if get_option('tests')
  subdir('tests')
endif
