"""`network`, tried only against loopback servers that these tests start."""

import os
import socket
import subprocess

import pytest

import forks
from processes import linux_only
from support import CONFORM, environment

PROBE = """
    import os, socket, sys
    with socket.create_server(("127.0.0.1", 0)) as own, socket.create_connection(own.getsockname()):
        print("own loopback works")
    with socket.socket() as client:
        refused = client.connect_ex(("127.0.0.1", int(sys.argv[1])))
    print("outside", "refused" if refused else "reached")
    print(os.getuid(), *(name for _, name in socket.if_nameindex() if name.startswith(("lo", "e"))))
"""


def configure(project, network, args):
    project.config(f"""
        format = 2
        subject = {{ installed = true, command = ["{{python}}", "-S"] }}
        sandbox = {{ network = "{network}" }}
        step = [{{ name = "main", args = "probe.py {args}" }}]
    """)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def namespaces():
    if subprocess.call(["unshare", "--user", "--net", "true"]):
        pytest.skip("needs user namespaces")


def run_behind(project, *prefix):
    env = environment(**project.env)
    return forks.run([*prefix, CONFORM, "run"], cwd=project.root, env=env)


@linux_only
@pytest.mark.needs("unshare")
@pytest.mark.usefixtures("namespaces")
@pytest.mark.parametrize("user", [None, 4321])
def test_deny_leaves_a_private_loopback_and_the_user_id(project, port, user):
    prefix = ["unshare", f"--map-user={user}", f"--map-group={user}"] if user else []
    golden = f"own loopback works\noutside refused\n{user or os.getuid()} lo\n"
    project.entry("probe", stdout=golden, files={"probe.py": PROBE})
    configure(project, "deny", port)
    denied = run_behind(project, *prefix)
    assert denied.returncode == 0, denied.stdout + denied.stderr
    configure(project, "allow", port)
    assert "+outside reached" in run_behind(project, *prefix).stdout


@linux_only
@pytest.mark.needs("unshare")
@pytest.mark.usefixtures("namespaces")
def test_where_isolation_is_forbidden_nothing_runs(project, tmp_path):
    project.entry("probe", stdout="x", files={"probe.py": f"open('{tmp_path}/ran', 'w')"})
    configure(project, "deny", "")
    # The limit is that of this new user namespace alone.
    forbid = 'echo 0 > /proc/sys/user/max_net_namespaces && exec "$@"'
    ran = run_behind(project, "unshare", "--map-root-user", "sh", "-c", forbid, "sh")
    assert ran.returncode == 3
    assert "error[no-isolation]" in ran.stderr
    assert 'network = "proxy"' in ran.stderr
    assert not (tmp_path / "ran").exists()
    assert list(project.temp.iterdir()) == []


def test_proxy_sends_well_behaved_clients_nowhere_but_to_loopback(project):
    probe = """
        from urllib.request import getproxies, proxy_bypass
        print(getproxies()["https"], proxy_bypass("127.0.0.1"), proxy_bypass("a.example"))
    """
    project.entry("probe", stdout="http://127.0.0.1:9 True False\n", files={"probe.py": probe})
    configure(project, "proxy", "")
    assert project.run().exit == 0
    configure(project, "allow", "")
    assert project.run().exit == 1
    assert project.run("--network", "proxy").exit == 0
