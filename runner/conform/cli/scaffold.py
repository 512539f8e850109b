"""`conform init`, `new` and `schema`."""

import os
import re
from pathlib import Path

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.corpus.entry import load_entry
from conform.corpus.project import find_project
from conform.model import Entry, Site
from conform.results import Provenance
from conform.scaffold import init, schemas
from conform.scaffold.new import Draft, new_entry
from conform.schema.files import FILES


@click.command("init")
@click.option(
    "--preset", type=click.Choice(init.presets()), default=init.DEFAULT, help="The kind of subject."
)
@in_session
def init_command(session: Session) -> None:
    """Start a corpus in conformance/. Nothing is overwritten."""
    for path in init.init(Path(session.start or "."), session.params["preset"]):
        session.console.say(f"wrote {path}")
    _ = session.project
    command = session.console.context.command("new")
    session.summary = lambda: f"next: read conform.toml, then `{command} ENTRY --from FILE`"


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
    about = Provenance(method, guards, feature, params["classes"])
    folder = new_entry(project, Draft(name, about, params["sources"], codes, params["args"]))
    place = os.path.relpath(folder)
    session.console.say(f"made {place}")
    left = _left_to_do(load_entry(project, Site(name)), place)
    if left:
        session.console.say("left to do:", *(f"  - {each}" for each in left))
    session.summary = lambda: f"then: {session.console.context.command('run', entries=[name])}"


def _left_to_do(entry: Entry, place: str) -> list[str]:
    left = [] if entry.package.files else [f"put the files that show the bug in {place}"]
    for finding in entry.faults:
        if finding.code == "no-provenance":
            left.append(f"replace each TODO in {place}/README.md")
        elif finding.code == "no-golden":
            left.append(f"state the intended answer: {finding.help}")
        else:
            left.append(finding.message)
    return left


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
