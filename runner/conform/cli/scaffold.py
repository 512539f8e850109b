"""`conform init`, `new` and `schema`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.corpus.entry import load_entry
from conform.corpus.project import find_project
from conform.model import CONFIG, Entry, Site
from conform.results import Provenance
from conform.scaffold import init, schemas
from conform.scaffold.new import Draft, Made, new_entry
from conform.schema.files import FILES


@click.command("init")
@click.option(
    "--preset",
    type=click.Choice(init.presets()),
    default=init.DEFAULT,
    show_default=True,
    help="The kind of subject.",
)
@in_session
def init_command(session: Session) -> None:
    """Start a corpus in conformance/. Nothing is overwritten."""
    for path, written in init.init(Path(session.start or "."), session.params["preset"]).items():
        session.console.say(f"{'wrote' if written else 'kept'} {path}")
        if path.name == ".gitattributes" and not written:
            session.note("add `corpus/** -text` to it, or git may convert goldens' line ends")
    config = os.path.relpath(f"{session.project.root}/{CONFIG}")
    command = session.console.context.command("new")
    session.summary = lambda: f"next: read {config}, then `{command} ENTRY --from FILE`"


@click.command("new")
@click.argument("entry")
@click.option(
    "--from",
    "sources",
    metavar="PATH",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Copy in this file, or this folder's contents.",
)
@click.option("--guards", metavar="TEXT", default="", help="The bug that it guards against.")
@click.option("--feature", metavar="TEXT", default="", help="Or the feature that it shows.")
@click.option("--method", metavar="TEXT", default="", help="How the intended answer is known.")
@click.option("--class", "classes", metavar="ID", multiple=True, help="Its bug class.")
@click.option("--refuses", metavar="CODES", multiple=True, help="Codes that it is refused with.")
@click.option(
    "--args", metavar="ARGS", callback=options.parse_words, help="Give it a step of its own."
)
@in_session
def new_command(session: Session) -> None:
    """Scaffold an entry, and say what is left to do."""
    params, project = session.params, session.project
    name = re.sub(r"^(\./)?((conformance/)?corpus/)?", "", params["entry"]).rstrip("/")
    texts = (" ".join(params[key].split()) for key in ("method", "guards", "feature"))
    method, guards, feature = texts
    codes = tuple(code for text in params["refuses"] for code in text.replace(",", " ").split())
    if params["refuses"] and not codes:
        raise click.UsageError("--refuses names no code")
    classes = tuple(" ".join(params["classes"]).replace(",", " ").split())
    about = Provenance(method, guards, feature, classes)
    draft = Draft(name, about, params["sources"], codes, params["args"])
    made = new_entry(project, draft)
    session.console.say(f"made {os.path.relpath(made.folder)}")
    if made.renamed:
        session.console.say(f"copied {made.renamed} as {made.main}, which its steps read")
    entry = load_entry(project, Site(name))
    if left := [*_missing_files(entry, made, draft), *_faults(entry, made)]:
        session.console.say("left to do:", *(f"  - {each}" for each in left))
    session.summary = lambda: f"then: {session.console.context.command('run', entries=[name])}"


def _missing_files(entry: Entry, made: Made, draft: Draft) -> Iterator[str]:
    place = os.path.relpath(made.package)
    if made.main and not (made.package / made.main).exists():
        yield f"put the reproducer in {place}/{made.main}, which its steps read"
    elif not draft.sources and draft.args is None:
        yield f"put the files that show the bug in {place}"
    if draft.args is None and [step.args for step in entry.steps] == [()]:
        yield f"give the subject's arguments in {os.path.relpath(made.folder)}/entry.toml"


def _faults(entry: Entry, made: Made) -> Iterator[str]:
    readme = made.folder / "README.md"
    for finding in entry.faults:
        if finding.code == "no-provenance" and b"TODO" in readme.read_bytes():
            yield f"replace each TODO in {os.path.relpath(readme)}"
        elif finding.code == "no-golden":
            yield f"state the intended answer in {os.path.relpath(made.folder)}: {finding.help}"
        else:
            yield finding.message


@click.command("schema")
@click.argument("kind", type=click.Choice(list(FILES)), default="conform")
@click.option(
    "--write", is_flag=True, help=f"Write them all to {schemas.FOLDER}/ beside conform.toml."
)
@click.pass_context
def schema_command(context: click.Context, kind: str, write: bool) -> None:
    """Print the JSON Schema of one of the TOML files."""
    if write:
        root = find_project(context.find_root().params["start"] or ".").root
        click.echo(f"wrote {os.path.relpath(schemas.write_schemas(Path(root)))}")
    else:
        click.echo(schemas.schema_text(kind), nl=False)
