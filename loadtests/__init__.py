"""Load tests and benchmarks. Each starts its own servers, on loopback, and stops by itself."""
