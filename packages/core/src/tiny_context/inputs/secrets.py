"""Telling the files that hold keys or passwords, by name or by content."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from functools import lru_cache
from typing import IO

from tiny_context.formats import REGISTRY, names_prose
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import REMEMBERED_FILES
from tiny_context.sources.names import without_compression
from tiny_context.sources.source import Source, Stamp, compression_of
from tiny_context.sources.systems import open_for_reading

_SECRET_NAME = re.compile(
    r"\.?env([._-](?!example$|sample$|template$|dist$|d\.ts$|(?:py|[cm]?[jt]s|go|rs|rb|md|c|h|sh|ya?ml)$)[\w.-]*)"
    r"|\.env|.*\.env|\.envrc|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*"
    r"|.*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn|tfstate(\.backup)?|tfvars(\.json)?|kubeconfig)"
    r"|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf|vault[_-](token|pass\w*))"
    r"|kubeconfig(\.ya?ml)?|shadow|rclone\.conf|wp-config\.php|\.\w+_history|\.terraformrc"
    r"|auth\.json|([\w.-]*[._-])?(api[_-]?key|token|pass)\.txt"
    r"|(?!trade)([\w.-]*[._-])?(credentials|secrets?|passwords?|service[_-]?account([_-]?key)?"
    r"|client_secret[\w.-]*)"
    r"(\.(ya?ml|json|toml|ini|cfg|conf|properties|csv|txt|xml|xlsx?))?",
    re.IGNORECASE,
)
SECRET_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".kube", ".azure", ".docker", ".secrets", ".password-store"})
_SECRET_CONTENT = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----\s*(?:\\n|[\w:, -]*\n)*\s*[A-Za-z0-9+/]{16}|^PuTTY-User-Key-File|^AGE-SECRET-KEY-"
    rb'|client-key-data: *\S|"auths"\s*:\s*\{\s*"|"refresh_token"\s*:\s*"[^"]{16}|^kind: *Secret\s*$',
    re.MULTILINE,
)
_SIGNS = re.compile(rb"(?i)pass|pwd|secret|token|key|auth|://\S*@")
_HEAD_BYTES = 16 * 1024


def is_secret_name(file_name: str) -> bool:
    return _SECRET_NAME.fullmatch(without_compression(file_name)) is not None


def is_secret(path: str | os.PathLike[str]) -> bool:
    """Whether a file holds keys or passwords, by its name, that of what it links to, or its content."""
    real_path = os.path.realpath(path)
    names = [re.split(r"[\\/]", name.lower()) for name in (os.fspath(path), real_path)]
    if any(is_secret_name(parts[-1]) or SECRET_FOLDERS.intersection(parts) for parts in names):
        return True
    return os.path.isfile(real_path) and holds_secrets(real_path, Stamp.of(real_path).ctime_ns)


@lru_cache(maxsize=REMEMBERED_FILES)
def holds_secrets(real_path: str, changed_ns: int) -> bool:
    """For a regular file. `changed_ns` only keeps the remembered answer fresh."""

    def read_head() -> bytes:
        with open_for_reading(real_path) as file:
            head = file.read(_HEAD_BYTES)
            return _unpacked_head(file, method) if (method := compression_of(head)) else head

    return _holds_secrets(real_path, read_head)


def _unpacked_head(file: IO[bytes], method: str) -> bytes:
    from tiny_context.sources.compressed import unpacking

    try:
        return unpacking(file, method, lambda: None).read(_HEAD_BYTES)
    except Exception:
        # Each library has errors of its own for damage, which whatever reads the file will report.
        return b""


def is_secret_member(source: Source) -> bool:
    return is_secret_name(os.path.basename(source.name)) or _holds_secrets(source.name, lambda: source.head)


def may_hold_secrets(file_name: str) -> bool:
    """Code and prose are worth searching even if they hold a credential, which is masked in their hits."""
    return not (claimed := REGISTRY.named(file_name)) or claimed.holds_settings


def _holds_secrets(path: str, read_head: Callable[[], bytes]) -> bool:
    folder, name = os.path.split(path)
    if not may_hold_secrets(name):
        return False
    claimed = REGISTRY.named(name)
    if os.path.basename(folder).lower() in ("secrets", "credentials") and not (claimed and claimed.elements):
        return True
    try:
        head = read_head()[:_HEAD_BYTES]
    except (OSError, UnreadableFile):
        return False
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        head = head.decode("utf-16", "replace").encode()
    if not _SIGNS.search(head):
        return False
    return bool(_SECRET_CONTENT.search(head)) or _is_mostly_credentials(head.decode("utf-8", "replace"), name)


def _is_mostly_credentials(text: str, name: str) -> bool:
    """A table with a column of passwords, a file of environment variables, or a few settings around a credential."""
    from tiny_context.reply.masking import masked, secret_columns

    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if lines and (claimed := REGISTRY.named(name)) and claimed.is_delimited:
        names = re.split(r"[,;\t]", lines[0].lstrip("\ufeff"))
        return any(re.search("(?i)pass|pwd|secret|key", names[at]) for at in secret_columns(names))
    is_environment = all(re.match(r"(?:export )?[A-Z][A-Z0-9_]*=", line) for line in lines)
    if not is_environment and (len(lines) > 40 or names_prose(name)):
        return False
    found = sum(line != masked(line) for line in lines)
    return found > 0 and (is_environment or found >= len(lines) / 5)
