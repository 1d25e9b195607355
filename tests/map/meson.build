subdir('greedy')
subdir('scotch')
