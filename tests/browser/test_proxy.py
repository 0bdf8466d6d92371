"""Two visitors behind nginx, with the configuration that docs/deployment.md prints."""

import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, free_port, wait_until
from tests.pages.cohorts import SMALL_RUN, csv, patients

NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
USERS = ("north", "south")


def configuration(folder, port, upstream):
    documented = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    for printed, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": f"127.0.0.1:{upstream}",
        "/etc/ssl": str(folder),
        "/etc/nginx": str(folder),
    }.items():
        assert printed in documented
        documented = documented.replace(printed, here)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    spools = " ".join(f"{kind}_temp_path {folder}/spool;" for kind in kinds)
    process = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    return f"{process} http {{ access_log off; {spools} {documented} }}"


@pytest.fixture
def proxy(server, tmp_path):
    if not (NGINX and shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx or openssl is not installed")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout audit.key -out audit.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "audit.users").write_text("".join(f"{name}:{{PLAIN}}{name}-password\n" for name in USERS))
    proxied = replace(server, port=free_port(), scheme="https")
    (tmp_path / "nginx.conf").write_text(configuration(tmp_path, proxied.port, server.port))
    process = subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"])
    try:
        wait_until(lambda: process.poll() is not None or (tmp_path / "pid").exists(), "nginx has started")
        assert process.poll() is None, (tmp_path / "error.log").read_text()
        yield proxied
    finally:
        process.kill()
        process.wait()


def test_each_visitor_sees_only_their_own_data_and_downloads(new_visitor, proxy):
    assert new_visitor(proxy, ignore_https_errors=True).fetch(proxy.url).status == 401
    visitors, addresses = [], []
    for seed, name in enumerate(USERS):
        credentials = {"username": name, "password": f"{name}-password"}
        visitor = new_visitor(proxy, ignore_https_errors=True, http_credentials=credentials)
        copy = patients(seed).drop(columns="patient_id")
        visitor.load([csv(f"{name}.csv", patients(seed))], [csv(f"{name}-gan.csv", copy)], **SMALL_RUN)
        addresses.append(visitor.run().go("Report").download_address("exposed patients"))
        visitors.append(visitor)

    for own, other in ((0, 1), (1, 0)):
        visitor = visitors[own]
        listed = visitor.fetch(addresses[own]).text()
        assert f"P{own}-000" in listed and f"P{other}-" not in listed
        assert visitor.fetch(addresses[other]).status == 404
        expect(visitor.go("Data").sees(f"{USERS[own]}.csv").main).not_to_contain_text(USERS[other])
        assert [each["secure"] for each in visitor.context.cookies() if each["name"] == "cohort_audit"] == [
            True
        ]
