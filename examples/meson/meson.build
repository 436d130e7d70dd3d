# Builds the programs of ../requests with an installed tsdlc:
#     meson setup build && ninja -C build && TSDLC_OUTPUT=trace build/app && build/read-app
#     meson setup build-m4 --cross-file cortex-m4.ini && ninja -C build-m4
project('requests', 'c', default_options: ['c_std=c11'])

gen = [find_program('tsdlc', native: true), 'gen', '@INPUT@', '-o', '@OUTDIR@']

# What --freestanding adds to be compiled. It writes the core's headers too, and a tsdlc/ among the
# other generated files would hide the installed ones, so firmware has a folder of its own.
core_sources = run_command('pkg-config', '--variable=core_sources', 'tsdlc',
  check: true).stdout().split()
subdir('board')
executable('firmware', '../requests/firmware.c', board)

if host_machine.system() != 'none'
  app = custom_target('app-schema',
    input: '../requests/app.tsdl',
    output: ['app_trace.h', 'app_trace.c', 'app_reader.h', 'app_reader.c', 'app.metadata'],
    command: gen)
  executable('app', '../requests/main.c', '../requests/load.c', app[0], app[1],
    dependencies: dependency('tsdlc'))
  executable('read-app', '../requests/read.c', app[2], app[3],
    dependencies: dependency('tsdlc-read'))
endif
