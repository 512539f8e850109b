"""tag LABEL: hands the label to another program, which prints each argument in brackets."""

import os


def main(label):
    os.execvp("printf", ["printf", "<%s>\\n", label])
