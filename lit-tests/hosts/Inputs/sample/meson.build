project('sample', 'c')

compiler = meson.get_compiler('c').cmd_array()[-1]
printed = run_command('whittle', 'flags', 'clang', '--format=lines', '--compiler', compiler, check: true)
# Meson takes flags that end in .so for libraries, and puts linker flags around them.
flags = ['--start-no-unused-arguments', printed.stdout().strip().split('\n'), '--end-no-unused-arguments']
whittle = declare_dependency(compile_args: flags)

sources = ['main.c', 'keys.c', 'names.c']
executable('plain', sources)
executable('whittled', sources, dependencies: whittle)
