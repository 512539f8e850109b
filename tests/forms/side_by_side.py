"""The linter's entries of every form in one corpus, each in a group of its own."""

from dataclasses import dataclass

from forms import lint


@dataclass
class Form:
    """`path` and `line` are the place of its answer."""

    id: str
    path: str
    line: int
    files: dict


def in_group(group, form):
    def moved(text):
        return text.replace("corpus/g/", f"corpus/{group}/").replace("suite", f"suite/{group}")

    name, (path, line), files = lint.FORMS[form]
    files = {moved(each): moved(text) for each, text in files.items()}
    return Form(group + name.removeprefix("g"), moved(path), line, files)


FORMS = {name: in_group(name, name) for name in lint.FORMS}


def plant(project, forms):
    for form in forms.values():
        for name, content in form.files.items():
            project.write(name, content)
