# emulate.py needs PyTorch and root, and is run by hand.
benchmark('training-large', find_program('plan_large.py'), args: hiertopo_command,
          suite: 'training', timeout: 300)
if have_simgrid
  benchmark('training-simulated', find_program('simulate.py'),
            args: [hiertopo_command, exchange], suite: 'training', timeout: 1800)
endif
