"""A project's files at a commit. They are fetched once, and nothing of the project's is run."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from conform.common.files import digest
from conform.model.findings import Output, fault
from conform.subject.git.commands import try_git
from conform.system.environment import cache_folder
from conform.system.files import remove_tree
from conform.system.paths import slashed

_URL = re.compile(r"[a-z][a-z+]*://|[\w.-]+@[\w.-]+:")
_AT_COMMIT = re.compile(r"(?P<url>.+)@(?P<commit>[0-9a-fA-F]{7,64})")
_AS_STORED = "* -text -filter -ident -working-tree-encoding\n"
"""With these attributes, none of the project's own can start a filter or change a byte."""
_VARIABLES = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_TERMINAL_PROMPT": "0"}
_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


class Remote(NamedTuple):
    url: str
    commit: str

    @property
    def shown(self) -> str:
        """A URL may have a password in it."""
        return re.sub(r"(?<=://)[^/]*@", "", self.url)

    @property
    def folder(self) -> str:
        return f"{cache_folder()}/conform/projects/{digest(self.shown, self.commit)[:24]}"


def remote_in(text: str) -> Remote | None:
    """None if it is no URL."""
    if not _URL.match(text):
        return None
    if match := _AT_COMMIT.fullmatch(text):
        return Remote(match["url"], match["commit"].lower())
    message = f"the project {Remote(text, '').shown} names no commit, so its files could change"
    raise fault("bad-config", message, help="end it with @ and the hash of a commit")


def fetch(remote: Remote) -> None:
    """Its folder appears whole or not at all, also beside another conform."""
    os.makedirs(parent := os.path.dirname(remote.folder), exist_ok=True)
    work = slashed(tempfile.mkdtemp(dir=parent, prefix="new-"))
    try:
        _check_out(remote, work)
        try:
            os.rename(f"{work}/files", remote.folder)
        except OSError:
            if not os.path.isdir(remote.folder):
                raise
    finally:
        remove_tree(work)


def _check_out(remote: Remote, work: str) -> None:
    def git(*words: str, may_fail: bool = False) -> bool:
        places = (f"--git-dir={work}/git", f"--work-tree={work}/files")
        ran = try_git(f"{work}/files", *_OPTIONS, *places, *words, **_VARIABLES)
        if ran.status and not may_fail:
            said = ran.stderr.replace(os.fsencode(remote.url), os.fsencode(remote.shown))
            message = f"cannot get {remote.shown} at {remote.commit}"
            raise fault("not-swept", message, detail=(Output(said),))
        return not ran.status

    os.mkdir(f"{work}/files")
    git("init", "--quiet", "--template=")
    os.makedirs(f"{work}/git/info", exist_ok=True)
    Path(work, "git/info/attributes").write_text(_AS_STORED)
    fetching = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    # A server gives one commit alone only for its whole hash, and not every server does.
    if not git(*fetching, "--depth=1", "--", remote.url, remote.commit, may_fail=True):
        git(*fetching, "--", remote.url, "+refs/*:refs/theirs/*")
    git("read-tree", f"{remote.commit}^{{commit}}")
    git("checkout-index", "--all")
