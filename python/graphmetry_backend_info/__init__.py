"""What NetworkX shows about the graphmetry backend. Every `import networkx` loads this, so it imports nothing."""

_FUNCTIONS = """
    adamic_adar_index adjacency_matrix algebraic_connectivity all_pairs_dijkstra_path_length
    all_pairs_shortest_path_length average_clustering average_shortest_path_length barycenter betweenness_centrality
    center centroid closeness_centrality clustering conductance connected_components core_number cut_size
    degree_centrality diameter eccentricity edge_expansion eigenvector_centrality eigenvector_centrality_numpy
    floyd_warshall_numpy global_efficiency gutman_index harmonic_centrality harmonic_diameter hyper_wiener_index
    in_degree_centrality is_connected is_isomorphic is_strongly_connected is_weakly_connected jaccard_coefficient
    k_core k_corona k_crust k_shell laplacian_matrix mixing_expansion modularity node_connected_component
    normalized_cut_size normalized_laplacian_matrix number_connected_components number_strongly_connected_components
    number_weakly_connected_components out_degree_centrality pagerank periphery preferential_attachment radius
    resource_allocation_index schultz_index shortest_path_length single_source_dijkstra_path_length
    single_source_shortest_path_length square_clustering to_scipy_sparse_array transitivity triadic_census triangles
    vf2pp_is_isomorphic volume weakly_connected_components wiener_index
"""


def backend_info() -> dict[str, object]:
    return {
        "backend_name": "graphmetry",
        "project": "graphmetry",
        "package": "graphmetry",
        "short_summary": "The same answers from a Rust core. It declines the calls whose answer could differ.",
        "functions": {name: {} for name in _FUNCTIONS.split()},
    }
