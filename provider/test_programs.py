"""Python and nginx, with every AES that OpenSSL can send us sent to the provider."""

import os
import socket
import ssl
import subprocess
import sys
import time

import pytest
from conftest import BACKENDS, PROGRAM

CONFIGURATION = f"""openssl_conf = init
[init]
providers = providers
alg_section = algorithms
[algorithms]
default_properties = ?provider=aesbench
[providers]
default = builtin
aesbench = aesbench
[builtin]
activate = 1
[aesbench]
module = {PROGRAM.parent}/aesbench.so
activate = 1
"""

PASSWORD = "secret"

FORK = f"""
import os, ssl, sys
def use_aes():
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*sys.argv[1:], password="{PASSWORD}")
use_aes()
if os.fork() == 0:
    use_aes()
    sys.exit(0)
print(os.waitstatus_to_exitcode(os.wait()[1]))
use_aes()
"""


@pytest.fixture(scope="module")
def locked_key(identity):
    """Under AES, so that a process which loads it has used the backend."""
    words = f"pkey -aes256 -passout pass:{PASSWORD} -in {identity} -out {identity}.locked"
    subprocess.run(["openssl", *words.split()], check=True)
    return f"{identity}.locked"


@pytest.fixture
def under_provider(tmp_path):
    (tmp_path / "provider.cnf").write_text(CONFIGURATION)
    return lambda backend, min_bytes="": (
        os.environ
        | {
            "OPENSSL_CONF": str(tmp_path / "provider.cnf"),
            "AESBENCH_BACKEND": backend,
            "AESBENCH_MIN_BYTES": min_bytes,
        }
    )


@pytest.mark.parametrize("backend", [it for it in BACKENDS if it in ("native", "qpu", "gl")])
def test_a_forked_child_works_or_fails_at_once(under_provider, identity, locked_key, backend):
    command = [sys.executable, "-c", FORK, identity, locked_key]
    done = subprocess.run(command, env=under_provider(backend), capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, b"1\n" if backend == "gl" else b"0\n"), done.stderr


def nginx_configuration(folder, identity, key, port):
    (folder / "password").write_text(PASSWORD)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    return f"""daemon off; pid {folder}/pid; error_log {folder}/log info;
        {"user root;" if os.geteuid() == 0 else ""}
        events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {folder};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl; root {folder};
                ssl_certificate {identity}; ssl_certificate_key {key};
                ssl_password_file {folder}/password;
                ssl_protocols TLSv1.2 TLSv1.3;
            }}
        }}"""


@pytest.fixture(scope="module")
def nginx_program(tmp_path_factory):
    """Debian's, unpacked. Installing it would start a server."""
    folder = tmp_path_factory.mktemp("nginx")
    subprocess.run(["apt-get", "-qq", "download", "nginx"], cwd=folder, check=True)
    subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
    return folder / "usr/sbin/nginx"


@pytest.fixture
def nginx(tmp_path, identity, locked_key, nginx_program):
    """Starts it on a socket that is listening already, and gives the address."""
    servers = []

    def start(environment):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = listener.getsockname()
            settings = tmp_path / "nginx.conf"
            settings.write_text(nginx_configuration(tmp_path, identity, locked_key, address[1]))
            listener.setblocking(False)
            command = [nginx_program, "-e", tmp_path / "log", "-c", settings]
            environment["NGINX"] = f"{listener.fileno()};"
            servers.append(subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]))
        return address

    yield start
    for server in servers:
        server.terminate()
        server.wait(60)


def fetch(address, suite=None):
    """With TLS 1.3, unless a suite of TLS 1.2 is given."""
    client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
    if suite:
        client.maximum_version = ssl.TLSVersion.TLSv1_2
        client.set_ciphers(suite)
    with client.wrap_socket(socket.create_connection(address, timeout=60)) as connection:
        connection.sendall(b"GET /file HTTP/1.0\r\n\r\n")
        return connection.makefile("rb").read()


@pytest.mark.parametrize(("backend", "min_bytes"), [("native", ""), ("qpu", ""), ("gl", "8K")])
def test_nginx_serves_a_file(tmp_path, nginx, under_provider, backend, min_bytes):
    if backend not in BACKENDS:
        pytest.skip(f"needs {backend}")
    data = bytes(range(256)) * 100
    (tmp_path / "file").write_bytes(data)
    address = nginx(under_provider(backend, min_bytes))
    for suite in [None, "ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-RSA-AES256-SHA384"]:
        assert fetch(address, suite).endswith(data), suite


@pytest.mark.skipif("gl" not in BACKENDS, reason="needs gl")
def test_nginx_says_why_its_workers_cannot_use_their_parents_gpu(tmp_path, nginx, under_provider):
    address = nginx(under_provider("gl"))
    with pytest.raises((ssl.SSLError, ConnectionError)):
        fetch(address)
    # The worker sends its alert before it writes the log.
    deadline = time.monotonic() + 60
    while "forked after its parent" not in (tmp_path / "log").read_text():
        assert time.monotonic() < deadline
        time.sleep(0.05)
