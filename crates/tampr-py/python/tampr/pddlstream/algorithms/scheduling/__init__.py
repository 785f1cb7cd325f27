"""Parts of PDDLStream's own solver."""
