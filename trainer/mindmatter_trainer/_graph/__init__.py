"""From mentions to findings and the graph, and the attributes of concepts."""
