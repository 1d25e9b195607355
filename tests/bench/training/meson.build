if have_simgrid
  benchmark('training-simulated', find_program('simulate.py'),
            args: [hiertopo_command, exchange], suite: 'training', timeout: 1800)
endif
