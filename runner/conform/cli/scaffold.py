"""`conform init`, `new` and `schema`."""

import re
from pathlib import Path

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count, shell_line
from conform.corpus.project import Project, find_root
from conform.forms.table import FORMS
from conform.model.entry import Provenance
from conform.model.layout import ARCHIVE, CONFIG, CORPUS, GROUP_FILE
from conform.model.schema.files import FILES
from conform.scaffold import init, schemas
from conform.scaffold.archives import convert
from conform.scaffold.new import NewEntry, new_entry
from conform.scaffold.projects.choosing import GENERIC
from conform.scaffold.todo import lacks_answer, left_to_do
from conform.system.paths import relpath, slashed
from conform.writer.writer import writing


@click.command("init")
@click.option(
    "--preset",
    type=click.Choice(init.presets()),
    help="The kind of subject; by default, what the project's files say.",
)
@click.option("--program", metavar="PATH", help="The program to test, if that is not clear.")
@in_session
def init_command(session: Session, preset: str | None, program: str | None) -> None:
    """Start a corpus in conformance/. Nothing is overwritten."""
    scaffold = init.init(Path(session.start or "."), preset, session.console.note, program)
    for path, written in scaffold.paths.items():
        session.console.say(f"{'wrote' if written else 'kept'} {slashed(path)}")
        if path.name == ".gitattributes" and not written:
            session.engine.note(
                "add `corpus/** -text` to it, or git may convert goldens' line ends"
            )
    config = relpath(f"{session.engine.project.root}/{CONFIG}")
    command = f"{session.console.context.command('new')} ENTRY --from FILE"
    if found := scaffold.choice.program:
        built = " && ".join(map(shell_line, found.build))
        unknown = f"; if it has to be built, write `build` in {config}" if found.path else ""
        session.console.say(
            f"subject: {found.name}" + (f", built by `{built}`" if built else unknown)
        )
        session.summary = lambda: f"next: `{command} --guards 'THE BUG' --method 'HOW YOU KNOW'`"
    else:
        if scaffold.choice.preset == GENERIC:
            session.console.say("subject: only a guess; write its `command` and any `build`")
        session.summary = lambda: f"next: read {config}, then `{command}`"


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
@click.option(
    "--refuses", metavar="CODES", multiple=True, help='Its refusal: codes, or a "message".'
)
@click.option(
    "--args",
    metavar="ARGS",
    callback=options.parse_words,
    help="The subject's arguments, if not just the file. They may end in `< FILE`.",
)
@in_session
def new_command(
    session: Session,
    entry: str,
    sources: tuple[Path, ...],
    guards: str,
    feature: str,
    method: str,
    classes: tuple[str, ...],
    refuses: tuple[str, ...],
    args: tuple[str, ...] | None,
) -> None:
    """Scaffold an entry, and say what is left to do.

    From a file it is one file where that fits: a case of its group, or an archive. From a folder,
    or if ENTRY ends in /, it is a folder.
    """
    project = session.engine.project
    inside_corpus = re.sub(rf"^(\./)?((conformance/)?{CORPUS}/)?", "", entry)
    name = inside_corpus.rstrip("/").removesuffix(ARCHIVE)
    listed = tuple(line for text in refuses for line in _listed(text))
    if refuses and not listed:
        raise click.UsageError("--refuses names no code")
    method, guards, feature = map(_prose, (method, guards, feature))
    wanted = NewEntry(
        name,
        Provenance(method, guards, feature, tuple(map(_prose, _words(classes)))),
        sources,
        listed,
        args,
        entry.endswith("/"),
    )
    made = new_entry(project, wanted, session.engine.note)
    session.console.say(f"made {relpath(made.path)}")
    if made.renamed:
        session.console.say(f"copied {made.renamed} as {made.main}, which its steps read")
    if left := list(left_to_do(project, wanted, made)):
        session.console.say("left to do:", *(f"  - {each}" for each in left))
    options = ["--bless"] if lacks_answer(project, made) else []
    session.summary = lambda: f"then: {session.console.context.command('run', options, [made.id])}"


def _prose(text: str) -> str:
    """The text on one line. A byte that is not UTF-8 becomes `?`, since no README can hold it."""
    return " ".join(text.encode(errors="replace").decode().split())


def _listed(text: str) -> tuple[str, ...]:
    """The lines of refuses.txt that one `--refuses` gives."""
    return (text.strip(),) if '"' in text else _words((text,))


def _words(texts: tuple[str, ...]) -> tuple[str, ...]:
    """The items of a repeatable option, each of which may hold several."""
    return tuple(" ".join(texts).replace(",", " ").split())


@click.command("pack")
@options.required_entries
@in_session
def pack_command(session: Session) -> None:
    """Turn folder entries into one-file archives."""
    _convert(session, packing=True)


@click.command("unpack")
@options.required_entries
@in_session
def unpack_command(session: Session) -> None:
    """Turn archives into folder entries."""
    _convert(session, packing=False)


def _convert(session: Session, *, packing: bool) -> None:
    written = 0
    for path in convert(session.engine, packing=packing):
        session.console.say(f"wrote {session.console.context.path(path)}")
        written += not path.endswith(GROUP_FILE)
    session.conclude(f"{'packed' if packing else 'unpacked'} {count(written, 'entry', 'entries')}")


@click.command("schema")
@click.argument("kind", type=click.Choice(list(FILES)), default="conform")
@click.option(
    "--write", is_flag=True, help=f"Write them all to {schemas.FOLDER}/ beside conform.toml."
)
@click.pass_context
def schema_command(context: click.Context, kind: str, write: bool) -> None:
    """Print the JSON Schema of one of the TOML files."""
    if write:
        root = Project(find_root(context.find_root().params["start"] or "."), FORMS).root
        with writing(root, lambda note: click.echo(f"note: {note}")) as writer:
            writer.write(schemas.schema_changes(writer))
        click.echo(f"wrote {relpath(f'{root}/{schemas.FOLDER}')}")
    else:
        click.echo(schemas.schema_text(kind), nl=False)
