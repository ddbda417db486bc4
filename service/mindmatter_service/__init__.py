"""The HTTP and gRPC service. Its interface is the routes and `mindmatter serve`; all Python names are private."""
