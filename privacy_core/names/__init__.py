"""One vocabulary: what identifiers, genes, assays, clinical terms and attacks are called."""
