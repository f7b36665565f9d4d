"""How a transform meets `datasets`: the call site, the schema of the split, and streams."""
