"""What a project's own manifests say about the programs that it builds. Nothing is run."""
