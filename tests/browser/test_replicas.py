"""The set-up that docs/hosting.md prints: two replicas behind nginx, with TLS and sign-in."""

import contextlib
import re
import shlex
import shutil
import ssl
import sys

import httpx
import trustme
from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import free_port, run_server
from tests.manual.pages import blocks
from tests.servers import completion, serve
from tests.shared_data import missing

KEY = "sk-Zq81hTw5Lm3xVb7Kd2Rn9Yc4"
USERS = [f"student{number}" for number in range(40)]
AROUND = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  add_header X-Replica $upstream_addr;
  {printed}
}}
"""


def printed(language, changes):
    """The manual's first block in that language."""
    block = blocks("docs/hosting.md", language)[0].text
    assert all(old in block for old in changes)
    return re.sub("|".join(map(re.escape, changes)), lambda old: str(changes[old[0]]), block)


@contextlib.contextmanager
def replicas(folder, ports):
    commands = re.findall(r"^schemalab (.*) &$", printed("sh", ports), re.MULTILINE)
    env = {"CLASS_KEY": KEY, "SCHEMALAB_HOME": str(folder / "home")}
    with contextlib.ExitStack() as stack:
        for flags, port in zip(commands, ports.values(), strict=True):
            stack.enter_context(run_server([sys.executable, "-m", "schemalab", *shlex.split(flags)], port, env, folder))
        yield


@contextlib.contextmanager
def nginx(folder, ports, authority):
    program, port = shutil.which("nginx") or missing("needs nginx on PATH"), free_port()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "lab.pem")
    certificate.private_key_pem.write_to_path(folder / "lab.key")
    (folder / "lab.htpasswd").write_text("".join(f"{user}:{{PLAIN}}open-sesame\n" for user in USERS))
    changes = ports | {"443": f"127.0.0.1:{port}"} | dict.fromkeys(("/etc/ssl", "/etc/nginx", "/var/log/nginx"), folder)
    (folder / "nginx.conf").write_text(AROUND.format(folder=folder, printed=printed("nginx", changes)))
    with run_server([program, "-e", "stderr", "-c", folder / "nginx.conf"], port):
        yield f"https://127.0.0.1:{port}"


def one_user_of_each_replica(url, authority):
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    with httpx.Client(verify=trust, trust_env=False, timeout=30) as client:
        assert client.get(url).status_code == client.get(url, auth=(USERS[0], "wrong")).status_code == 401
        pages = {user: client.get(f"{url}/?w=private-link", auth=(user, "open-sesame")) for user in USERS}
    assert "Secure" in pages[USERS[0]].headers["set-cookie"]
    return {page.headers["x-replica"]: user for user, page in pages.items()}.values()


def test_two_replicas_behind_nginx_draw_on_one_budget_that_outlasts_them(new_page, tmp_path):
    ports, authority = {"8501": free_port(), "8502": free_port()}, trustme.CA()

    def sign_in(user, **options):
        credentials = {"username": user, "password": "open-sesame"}
        page = new_page(http_credentials=credentials, ignore_https_errors=True, **options)
        do.visit(page, url)
        return page

    def ask(page, prompt):
        do.choose(page, "Connection", "Shannon")
        do.fill(page, "User prompt", prompt)
        do.send(page)

    with serve(lambda request: request.reply(completion("A paid answer"))) as model:
        addresses = {'provider = "shannon"': f'base_url = "{model.url}"\nprovider = "shannon"'}
        addresses["http://127.0.0.1:8080/v1"] = model.url
        (tmp_path / "class.toml").write_text(printed("toml", addresses | {"2000": 2}))
        with nginx(tmp_path, ports, authority) as url:
            with replicas(tmp_path, ports):
                ada, grace = one_user_of_each_replica(url, authority)
                for user in (ada, grace):
                    page = sign_in(user)
                    expect(page.get_by_label("User prompt")).not_to_have_value(f"A thought of {ada}")
                    ask(page, f"A thought of {user}")
                    expect(do.main_text(page)).to_contain_text("A paid answer")
                    page.close()

                # In another browser, and claiming to be someone else, she is still the one who signed in.
                page = sign_in(ada, extra_http_headers={"X-Remote-User": grace})
                expect(page.get_by_label("User prompt")).to_have_value(f"A thought of {ada}")
                do.send(page)
                expect(do.main_text(page)).to_contain_text("budget for all visitors is spent")
                page.close()

            with replicas(tmp_path, ports):
                page = sign_in(grace)
                ask(page, "After the restart")
                expect(do.main_text(page)).to_contain_text("budget for all visitors is spent")

    assert [request.headers["authorization"] for request in model.requests if request.body] == [f"Bearer {KEY}"] * 2
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["budgets.sqlite3"]
    assert not re.search(b"student|thought", (tmp_path / "home" / "budgets.sqlite3").read_bytes())
    assert "private-link" not in (tmp_path / "lab.log").read_text()
