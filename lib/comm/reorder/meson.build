mpi_sources += files('arguments.c', 'compute.c', 'dist_graph.c', 'distributed.c', 'lists.c',
                     'message.c', 'migrate.c', 'move.c', 'node.c', 'order.c', 'post.c', 'record.c',
                     'symmetry.c', 'vote.c')
