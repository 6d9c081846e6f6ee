"""The graph, and how columns of ids and weights become one."""
