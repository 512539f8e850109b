"""Write a random main.c whose output the C standard fixes, given a 32-bit `unsigned`.

All arithmetic is unsigned, no divisor is 0 and no shift reaches 32. With undefined behaviour, two
correct compilers could disagree.
"""

import os
import random
from pathlib import Path

chance = random.Random(int(os.environ["CONFORM_SEED"]))
NAMES = "abcd"
FORMS = (
    *(f"({{}} {operator} {{}})" for operator in "+-*^&|"),
    "({} / ({} | 1u))",
    "({} % ({} | 1u))",
    "({} << ({} & 31u))",
    "({} >> ({} & 31u))",
    "((unsigned)(unsigned char){} + {})",
    "({0} < {1} ? {0} : ~{1})",
)


def constant():
    return f"{chance.getrandbits(32)}u"


def expression(depth):
    if not depth:
        return chance.choice([*NAMES, constant()])
    return chance.choice(FORMS).format(expression(depth - 1), expression(chance.randrange(depth)))


lines = [
    "#include <stdio.h>",
    "int main(void) {",
    *(f"    unsigned {name} = {constant()};" for name in NAMES),
    "    for (int turn = 0; turn < 8; turn++) {",
    *(f"        {name} += {expression(3)};" for name in NAMES),
    f'        printf("%u %u %u %u\\n", {", ".join(NAMES)});',
    "    }",
    "    return 0;",
    "}",
]
Path("main.c").write_text("\n".join(lines) + "\n")
