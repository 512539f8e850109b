"""The linter's entry in every form, all in one corpus."""

from forms import lint


def write(project, without=""):
    """Each form has a group with its own name, and a suite of its own."""
    for form, (*_, files) in lint.FORMS.items():
        for path, text in files.items():
            own = path.replace("corpus/g/", f"corpus/{form}/").replace("suite/", f"suites/{form}/")
            project.write(own, text.replace("/suite", f"/suites/{form}").replace(without, ""))


def entry_of(form):
    name, *_ = lint.FORMS[form]
    return form + name.removeprefix("g")
