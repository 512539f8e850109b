"""Files to Entry: configuration, discovery, provenance, validation and selection."""
