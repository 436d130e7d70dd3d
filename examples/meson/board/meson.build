board = custom_target('board-schema',
  input: '../../requests/board.tsdl',
  output: ['board_trace.h', 'board_trace.c', 'board.metadata'] + core_sources,
  command: gen + ['--freestanding'])
