"""No credential reaches a reply or the cache unless its file was named, and `out` spreads nothing."""

import csv
import gzip
import json
import lzma
import os
import sqlite3
import zipfile
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

import duckdb
import pytest

from tiny_context import ToolError, diff_files, extract, query_file, query_table, read_section, summarize_log

SECRET = "tulip-orbit-93"
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{'b3BlbnNzaC1rZXk' * 4}\n{SECRET} password\n"
SECRET_FILES = {
    "service-account.json": json.dumps({"password": SECRET}),
    "gcp-1234.json": json.dumps({"private_key": KEY}),
    "prod.auto.tfvars": f'password = "{SECRET}"\n',
    ".docker/config.json": json.dumps({"auths": {"registry": {"password": SECRET}}}),
    "cluster.yaml": f"kind: Config\nusers:\n- user:\n    client-key-data: {SECRET} password\n",
    "deploy_key": KEY,
    "env.production": f"DB_PASSWORD={SECRET}\n",
    "settings": f"HOST=db\nDB_PASSWORD={SECRET}\n",
    "secrets/db.txt": f"password {SECRET}\n",
    "auth.json": json.dumps({"site": f"password {SECRET}"}),
    "api_key.txt": f"password {SECRET}\n",
    "logins.csv": f"user,password\nann,{SECRET}\n",
}
LEAKS = [
    f"cannot reach postgres://app:{SECRET}@db/shop",
    f"sent Authorization: Bearer {SECRET}",
    f"GET /v1?api_key={SECRET}&page=2",
    f'config {{"client_secret": "{SECRET}"}}',
    f"ran mysql --password {SECRET} now",
    f"Server=db;User Id=sa;Password={SECRET};",
    f"the password is {SECRET} today",
    f"ran mysql -uroot -p{SECRET} shop",
    f"CREATE USER app IDENTIFIED BY '{SECRET}'",
    f"opened jdbc:oracle:thin:app/{SECRET}@db:1521",
    f'called setPassword("{SECRET}")',
    f"STRIPE_KEY={SECRET}",
    f'{{"name":"DB_PASSWORD","value":"{SECRET}"}}',
    f"spring.datasource.password=${{MYSQL_PASS_1:{SECRET}}}",
    f"using ${{DB_PASSWORD:-{SECRET}}}",
    f"token: ${{A:${{env:B:-{SECRET}}}}} now",
    f"url postgres://${{U:-app}}:${{P:-{SECRET}}}@db",
    f"password: {{{{ vault_pw | default('{SECRET}') }}}} marker",
    f'getenv("API_TOKEN") or "{SECRET}"',
    f"İİ password_hash={SECRET}",
    "stored $2b$12$" + SECRET.replace("-", "") * 3,
    "found ghp_" + SECRET.replace("-", "") * 3,
]


def test_a_walk_skips_and_counts_secret_files(write, cache_dir):
    for name, text in SECRET_FILES.items():
        write(name, text)
    write("README.md", "Reset your password on the settings page.\n")
    write("src/secrets.py", "password = read_password()\n")
    reply = query_file(path=".", query="password")
    assert sorted(hit["path"] for hit in reply.data["hits"]) == ["README.md", "src/secrets.py"]
    assert "password = read_password()" in reply.text
    assert f"1 .docker/, {len(SECRET_FILES) - 1} secret" in reply.text
    assert not any(b"tulip" in entry.read_bytes() for entry in cache_dir.rglob("*") if entry.is_file())
    assert SECRET in read_section(path="env.production").text


@pytest.mark.parametrize("line", LEAKS)
def test_credentials_are_masked_unless_the_file_is_named_and_read(write, line):
    path = write("logs/app.log", f"2026-01-05T10:00:00Z ERROR marker {line}\n" * 30)
    for reply in (
        summarize_log(path=path),
        query_file(path="logs", query="marker"),
        extract(path="logs", pattern=".+"),
    ):
        assert "marker" in reply.text
        assert "tulip" not in reply.text + json.dumps(reply.data)
    assert "tulip" in query_file(path=path, query="marker").text


@pytest.mark.parametrize(
    "line",
    [
        "Failed password for root from 10.0.0.1",
        "invalid token: expired",
        "max_token=4096",
        "password=${DB_PASSWORD}",
        "password=${env:DB_PASSWORD}",
        "password=${DB_PASSWORD:?missing}",
        "host=${DB_HOST:-localhost}",
        "token=/run/agent/token",
    ],
)
def test_ordinary_words_are_not_masked(write, line):
    assert line in summarize_log(path=write("app.log", f"2026-01-05T10:00:00Z ERROR {line}\n")).text


@pytest.mark.skipif(os.name != "posix", reason="permission bits")
@pytest.mark.parametrize("out", ["o.csv", "o.jsonl", "o.parquet"])
def test_out_is_no_more_readable_than_its_source(write, out):
    os.chmod(write("a.csv", "mail,n\nann@example.org,1\n"), 0o600)
    for reply in (query_table(path="a.csv", sql="FROM t", out=out), extract(path="a.csv", kind="emails", out=out)):
        assert os.stat(reply.data["out"]).st_mode & 0o777 == 0o600


def test_out_is_in_the_format_that_its_extension_names(write):
    a, b = write("a.csv", "mail,n\nann@example.org,1\n"), write("b.csv", "mail,n\nann@example.org,2\n")
    for out in ("o.csv", "o.tsv", "o.parquet", "o.json"):
        extract(path=a, kind="emails", out=out)
        assert query_table(path=out, sql='SELECT "value", count FROM t').data["rows"] == [["ann@example.org", 1]]
    diff_files(a=a, b=b, out="d.csv")
    (row,) = csv.DictReader(Path("d.csv").read_text().splitlines())
    assert (row["field"], row["before.value"], row["after.value"]) == ("n", "1", "2")
    with pytest.raises(ToolError, match=r"can't be a \.xlsx file"):
        extract(path=a, kind="emails", out="o.xlsx")


def test_csv_text_stays_text_in_a_spreadsheet(write):
    safe = ["+44 20 7946 0958", "+1 (555) 010-9999", "-5 degrees", "a; +44 20 7946 0958", "x - y"]
    guarded = {"=1+1": "'=1+1", "-2+3": "'-2+3", "a;=SUM(A1)": "a;'=SUM(A1)", "a;+cmd|' /c x'!A0": "a;'+cmd|' /c x'!A0"}
    path = write("a.json", json.dumps([{"text": text} for text in [*safe, *guarded]]))
    query_table(path=path, sql="FROM t", out="o.csv")
    assert [cell for (cell,) in csv.reader(Path("o.csv").read_text().splitlines()[1:])] == [*safe, *guarded.values()]


def test_a_jq_program_cannot_part_a_credential_from_its_name_in_a_walk(write):
    settings = {"title": "shop", "about": "orders " * 200, "env": [{"name": "DB_PASSWORD", "value": SECRET}]}
    path = write("conf/app.json", json.dumps(settings, indent=1))
    assert "tulip" not in extract(path="conf", jq=".env[].value").text
    assert SECRET in extract(path=path, jq=".env[].value").text


@pytest.mark.parametrize(
    "name",
    [
        "requirepass",
        "masterpass",
        "master_key",
        "api_key",
        "access-key",
        "account_key",
        "private_key",
        "auth_key",
        "_auth",
        "signing_key",
        "psk",
        "pwd",
        "encryption_key",
        "license_key",
        "shared_key",
        "app_key",
        "client_key",
        "signature",
        "session_id",
        "credentials",
        "PasswordSalt",
        "authentication_string",
    ],
)
def test_every_name_of_a_credential_is_found(write, name):
    assert "tulip" not in summarize_log(path=write("app.log", f"ERROR bad {name}={SECRET}\n")).text


def test_a_name_where_a_logger_would_be_still_tells_of_a_credential(write):
    for message in (f"password: {SECRET} refused", f"password: {{{{ vault_pw | default('{SECRET}') }}}}"):
        reply = summarize_log(path=write("a.log", f"2026-01-05T10:00:00Z ERROR {message}\n" * 30))
        assert "tulip" not in reply.text + json.dumps(reply.data)
    path = write("b.log", "2026-01-05T10:00:00Z ERROR auth: user-17 refused\n" * 30)
    assert summarize_log(path=path).data["clusters"][0]["template"] == "user-<num> refused"


def test_columns_of_credentials_are_masked_in_a_walk(write):
    write("data/users.md", f"| name | password_hash |\n|---|---|\n| marker | {SECRET} |\n")
    duckdb.execute(f"COPY (SELECT 'marker' AS name, '{SECRET}' AS pwd_digest) TO 'data/users.parquet'")
    with closing(sqlite3.connect("data/shop.sqlite")) as database:
        database.executescript(
            f"CREATE TABLE a(id, password, note); INSERT INTO a VALUES (1, '{SECRET}', 'marker');"
            f"CREATE TABLE b(id, name, PasswordHash); INSERT INTO b VALUES (1, 'marker', '{SECRET}');"
        )
    found = query_file(path="data", query="marker")
    assert (len(found.data["hits"]), "tulip" in found.text) == (4, False)
    assert extract(path="data", pattern="tulip").data["total"] == 0
    assert "×4" in extract(path="data", pattern="marker").text


def test_a_walk_knows_a_secret_file_however_it_is_packed(write):
    write("files/notes.md", "Reset your password.\n")
    packed = {"a": KEY.encode("utf-16"), "b.gz": gzip.compress(KEY.encode()), "c": lzma.compress(KEY.encode())}
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", "Keys"
    message.set_content("Here they are.")
    with zipfile.ZipFile("files/all.zip", "w") as archive:
        for name, content in packed.items():
            Path("files", name).write_bytes(content)
            archive.writestr(name, content)
            message.add_attachment(content, "application", "octet-stream", filename=name)
    Path("files/keys.eml").write_bytes(bytes(message))
    reply = query_file(path="files", query="password")
    assert [hit["path"] for hit in reply.data["hits"]] == ["files/notes.md"]
    assert "9 secret" in reply.text
