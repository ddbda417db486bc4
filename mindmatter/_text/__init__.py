"""Words in their sentences: candidates, and the linker that picks one."""
