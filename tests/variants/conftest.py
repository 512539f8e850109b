import pytest

from variants.cases import run_cases


@pytest.fixture(scope="module")
def ran(request, tmp_path_factory):
    """One run of the module's CASES."""
    return run_cases(tmp_path_factory.mktemp("cases"), request.module.CASES)
