"""The `bin` of a package.json, and the scripts that build it."""

import json
import posixpath
import re
from pathlib import Path
from typing import Any

from conform.scaffold.projects.program import (
    Commands,
    Program,
    below,
    parsed,
    text_below,
    texts_below,
)
from conform.subject.git.status import ignored_among
from conform.system.paths import slashed

_INSTALL = ("npm", "install", "--loglevel=error", "--no-save", "--no-audit")
_USUAL_BUILDS = ("build", "compile", "prepack", "prepublishOnly")
"""They are in order of preference. `prepare` comes last, since it often only installs git hooks."""
_COMPILER = re.compile(
    r"\b(?:tsc|tsup|tsdown|esbuild|rollup|rolldown|webpack|babel|swc|ncc|parcel|browserify|unbuild"
    r"|microbundle|coffee|rescript|peggy|pegjs|jison|nearleyc|gulp|grunt|make|(?:vite|bun) build)\b"
    r"|\b(?:build|bundle|compile)\.[cm]?[jt]s\b"
)
_OTHER_JOB = re.compile(
    r"test|lint|watch|dev|start|serve|clean|publish|^release|doc|bench|check|format|cover|version"
    r"|deploy|site|demo|example|install",
    re.IGNORECASE,
)
_NO_BUILD = re.compile(r"--watch|--noEmit|\s-w\b")


def programs(top: Path) -> list[Program]:
    manifest = parsed(top / "package.json", json.loads)
    package = text_below(manifest, "name").rpartition("/")[2]
    scripts = texts_below(manifest, "bin")
    if script := text_below(manifest, "bin"):
        scripts = {package or top.name: script}
    return [at(top, path, name, is_main=name == package) for name, path in scripts.items()]


def guess(top: Path) -> Program:
    manifest = parsed(top / "package.json", json.loads)
    return at(top, _main_file(top, text_below(manifest, "main") or "index.js"), top.name)


def _main_file(top: Path, main: str) -> str:
    """Node lets `main` leave out `.js`, or name a folder that has an index.js."""
    paths = (main, f"{main}.js", f"{main}/index.js")
    usual = main if Path(main).suffix else f"{main}.js"
    return next((path for path in paths if (top / path).is_file()), usual)


def at(top: Path, path: str, name: str = "", *, is_main: bool = False) -> Program:
    path, manifest = posixpath.normpath(path), parsed(top / "package.json", json.loads)
    return Program(name or Path(path).stem, path, _build(top, manifest, path), is_main)


def _build(top: Path, manifest: Any, path: str) -> Commands:
    is_built = not (top / path).exists() or any(
        ignored_among(slashed(top), [f"{slashed(top)}/{path}"])
    )
    names = _build_scripts(texts_below(manifest, "scripts"), path if is_built else "")
    if is_built and not names and (top / path).exists():
        # A build that only installs would pass an old program. With none, the run asks for one.
        return ()
    # An old commit has no node_modules.
    installs = any(below(manifest, key) for key in ("dependencies", "devDependencies"))
    runs = tuple(("npm", "run", name) for name in names)
    return (_INSTALL, *runs) if installs else runs


def _build_scripts(scripts: dict[str, str], product: str) -> list[str]:
    """One with a usual name, or else all that start a compiler or name the product's folder."""
    if usual := [name for name in _USUAL_BUILDS if scripts.get(name)]:
        return usual[:1]
    own = {
        name: text
        for name, text in scripts.items()
        if not (_OTHER_JOB.search(name) or _NO_BUILD.search(text))
    }
    folder = re.escape(product.partition("/")[0])
    starts_it = re.compile(rf"\bnode (?:\./)?{re.escape(product)}")
    names = [
        name
        for name, text in own.items()
        if _COMPILER.search(text)
        or (product and re.search(rf"\b{folder}\b", text) and not starts_it.search(text))
    ]
    if product and not names and len(own) == 1:
        names = list(own)
    return _outermost(names, own) or [name for name in scripts if name == "prepare"]


def _outermost(names: list[str], own: dict[str, str]) -> list[str]:
    """These scripts, or those that call them."""
    callers = [name for name in own if any(_calls(own[name], other) for other in names)]
    return [
        name
        for name in own
        if name in (*names, *callers) and not any(_calls(own[other], name) for other in callers)
    ]


def _calls(script: str, name: str) -> bool:
    return bool(re.search(rf"\b(?:run|run-s|run-p|yarn|pnpm) {re.escape(name)}(?![\w:-])", script))
