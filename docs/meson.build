data = get_option('datadir')
if meson.can_run_host_binaries()
  custom_target('manual',
    output: ['man1', 'rehone', '_rehone', 'rehone.fish'],
    command: [rehone, 'internal-manual', '@OUTDIR@'],
    install: true,
    install_dir: [
      get_option('mandir'),
      data / 'bash-completion/completions',
      data / 'zsh/vendor-completions',
      data / 'fish/vendor_completions.d',
    ],
  )
endif
install_subdir('.', install_dir: data / 'doc/rehone', exclude_files: 'meson.build', strip_directory: true)
