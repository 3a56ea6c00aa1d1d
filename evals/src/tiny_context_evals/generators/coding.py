"""A coding agent's daily work: a repository with a history, and the output of builds that failed."""

import json
import os
import subprocess
from pathlib import Path
from random import Random

import yaml

from tiny_context_evals.generators.writing import Facts, write_document, write_text
from tiny_context_fixtures.builds import actions_log, build_output

_PARTS = ("billing", "catalog", "shipping", "accounts")


def repository(folder: Path, rng: Random) -> Facts:
    """Its last commit is the old state, and its work tree the new one."""
    limit, replicas, days = rng.randint(100, 999), rng.randint(5, 9), rng.choice(("sixty", "ninety"))
    module = f"task_{rng.randint(10, 19)}"
    _write_package(folder / "shop", module)
    _write_state(folder, limit - 1, 2, "thirty", "4.17.1", "amount")
    names = {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    settings = os.environ | names | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, env=settings, check=True)
    _write_state(folder, limit, replicas, days, "4.21.0", "amount, currency")
    return {"limit": limit, "replicas": replicas, "days": days, "module": module}


def _write_package(package: Path, chosen: str) -> None:
    write_text(package / "launch.py", '"""The command line."""\n\nif __name__ == "__main__":\n    print("shop")\n')
    write_text(
        package / "money.py",
        '"""Sums of money."""\n\n\ndef round_pence(amount: float) -> int:\n    return round(amount)\n',
    )
    for part in _PARTS:
        write_text(package / part / "__init__.py", f'"""Everything about {part}."""\n')
        for module in (f"task_{number}" for number in range(10, 20)):
            is_chosen = (part, module) == ("billing", chosen)
            steps = "".join(
                f"\n\ndef {part}_{module}_{at}(value):\n    return round_pence(value * {at})\n" for at in range(12)
            )
            purpose = "Chases overdue invoices" if is_chosen else f"A routine job of {part}"
            write_text(
                package / part / f"{module}.py", f'"""{purpose}."""\n\nfrom shop.money import round_pence\n{steps}'
            )


def _write_state(folder: Path, limit: int, replicas: int, days: str, express: str, parameters: str) -> None:
    body = "".join(f"        total += self.line({number})\n" for number in range(30))
    write_text(
        folder / "shop/ledger.py",
        f'"""The books."""\n\nRETRY_LIMITS = {{\n    "read": 3,\n    "write": {limit},\n}}\n\n\nclass Draft:\n'
        f"    def settle(self):\n        return discard_draft()\n\n\nclass Ledger:\n    def post(self, {parameters}):\n"
        f"        return amount\n\n    def settle(self):\n        total = 0\n{body}        return close_books(total)\n",
    )
    services = {name: {"image": name, "env": {f"KEY_{at}": at for at in range(9)}, "replicas": 2} for name in _PARTS}
    services["shipping"]["replicas"] = replicas
    write_text(folder / "deploy.yaml", yaml.safe_dump({"services": services}))
    write_text(folder / "status.json", json.dumps({"at": f"10:0{replicas}", "queue": {"depth": limit}}, indent=1))
    versions = {f"lib{number}": "1.0.0" for number in range(200)} | {"express": express}
    packages = {
        f"node_modules/{name}": {"version": version, "integrity": f"sha512-{f'{name}{version}'.encode().hex() * 3}"}
        for name, version in sorted(versions.items())
    }
    write_text(folder / "package-lock.json", json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2))
    write_document(folder / "terms.docx", [("Payment", [f"Invoices are due in {days} days."])])


def failing_builds(folder: Path, rng: Random) -> Facts:
    for name in ("pytest", "unittest", "jest", "vitest", "go", "cargo", "maven", "gradle", "gcc", "tsc"):
        write_text(folder / f"{name}.log", build_output(name))
    write_text(folder / "report.xml", build_output("surefire.xml"))
    install = "\n".join(f"Installed lib{number}" for number in range(400))
    steps = [("make deps", install, 0), ("npx tsc", build_output("tsc"), 2), ("pytest", build_output("pytest"), 1)]
    write_text(folder / "ci.log", actions_log(steps))
    shard = rng.randint(10, 99)
    for name, day in (("good", 1), ("bad", 2)):
        lines = [f"INFO served order {rng.randint(1, 9_999)} in {rng.randint(2, 90)} ms" for _ in range(3_000)]
        lines[1_700:1_700] = [f"INFO falling back to a full scan of shard {shard}"] * (name == "bad")
        stamped = (f"2026-03-0{day} 10:{at // 60:02}:{at % 60:02} {line}\n" for at, line in enumerate(lines))
        write_text(folder / f"{name}.log", "".join(stamped))
    return {"shard": shard}


GENERATORS = (repository, failing_builds)
