"""Projects that are ready for `conform init`."""

QUICK_NODE = {"NODE_EXTRA_CA_CERTS": "", "npm_config_update_notifier": "false"}
"""Node reads further certificates as it starts, and no test uses the network."""


def without_corpus(project):
    """`init` keeps a folder of schemas that is there, and writing those takes half of its time."""
    (project.root / "conform.toml").unlink(missing_ok=True)
    (project.root / "conformance/.schemas").mkdir(parents=True)
