"""The program that the script of `conform reduce --script` starts."""

import sys

from conform.common.text import visible
from conform.forms.table import FORMS
from conform.model.findings import Fault, from_exception
from conform.prove.reduce.script import shows_the_fault
from conform.system.signals import Interrupted, raise_on_signals

if __name__ == "__main__":
    raise_on_signals()
    try:
        sys.exit(0 if shows_the_fault(sys.argv[1], "".join(sys.argv[2:3]), FORMS) else 1)
    except Interrupted as interrupt:
        sys.exit(128 + interrupt.number)
    except (Fault, OSError) as error:
        sys.exit("\n".join(visible(finding.message) for finding in from_exception(error)))
