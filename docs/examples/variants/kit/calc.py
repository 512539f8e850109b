"""calc FILE: the value of a JSON tree such as ["add", 1, ["paren", 2]]."""

import json
import operator
import os

from errors import Refused

WRAPPERS = ("paren", "cast", "note")
OPERATORS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


def unwrapped(node):
    while isinstance(node, list) and node and node[0] in WRAPPERS:
        if len(node) != 2:
            raise Refused("K001", f"`{node[0]}` takes one operand")
        node = node[1]
    is_operation = isinstance(node, list) and len(node) == 3 and str(node[0]) in OPERATORS
    if not (is_operation or isinstance(node, int)):
        raise Refused("K002", f"{json.dumps(node)} is no expression")
    return node


def walk(node):
    node = unwrapped(node)
    return node if isinstance(node, int) else OPERATORS[node[0]](walk(node[1]), walk(node[2]))


def compiled(node):
    node = unwrapped(node)
    return [node] if isinstance(node, int) else [*compiled(node[1]), *compiled(node[2]), node[0]]


def machine(node):
    stack = []
    for instruction in compiled(node):
        if isinstance(instruction, int):
            stack.append(instruction)
        else:
            right, left = stack.pop(), stack.pop()
            stack.append(OPERATORS[instruction](left, right))
    return stack.pop()


def main(path):
    backend = machine if os.environ.get("KIT_BACKEND") == "machine" else walk
    with open(path, encoding="utf-8") as file:
        print(backend(json.load(file)))
