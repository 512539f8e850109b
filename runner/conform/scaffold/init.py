"""A new corpus. Nothing that exists is overwritten."""

from pathlib import Path

from conform.findings import fault
from conform.scaffold import schemas
from conform.scaffold.guess import guesses
from conform.scaffold.rendering import FOLDER, render

DEFAULT = "generic"


def presets() -> list[str]:
    return sorted(
        path.name.removesuffix(".toml.j2") for path in (FOLDER / "presets").glob("*.toml.j2")
    )


def init(top: Path, preset: str) -> list[Path]:
    """Returns what it wrote."""
    root = top / "conformance"
    for existing in (top / "conform.toml", root / "conform.toml"):
        if existing.is_symlink() or existing.exists():
            raise fault("already-exists", f"{existing} exists already")
    texts = {
        "conform.toml": render(f"presets/{preset}.toml.j2", **guesses(top.resolve())),
        ".gitattributes": render("templates/gitattributes"),
    }
    (root / "corpus").mkdir(parents=True, exist_ok=True)
    written = []
    for name, text in texts.items():
        if not (root / name).exists():
            with open(root / name, "x", encoding="utf-8") as file:
                file.write(text)
            written.append(root / name)
    if not (root / schemas.FOLDER).exists():
        written.append(schemas.write_schemas(root))
    return written
