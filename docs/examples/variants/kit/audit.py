"""audit FILE...: `clean` if no JSON report among them lists a finding."""

import json

from errors import Refused


def findings(path):
    try:
        with open(path, encoding="utf-8") as file:
            return json.load(file)["findings"]
    except FileNotFoundError:
        raise Refused("K003", f"{path} is missing") from None
    except (ValueError, KeyError, TypeError):
        raise Refused("K004", f"{path} is no report") from None


def main(*paths):
    found = [finding for path in paths for finding in findings(path)]
    print("\n".join(found) or "clean")
