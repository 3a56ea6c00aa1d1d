"""A repository of Python, TypeScript and Go, in nested folders, in which one word is rare."""

import random
from pathlib import Path

from tiny_context_bench.inputs.words import sentence, words

RARE_WORD = "idempotency"
_FUNCTIONS = {
    "py": 'def {name}({first}, {second}=None):\n    """{comment}"""\n{body}    return {first}\n',
    "ts": "/** {comment} */\nfunction {name}({first}: Item, {second}?: number) {{\n{body}    return {first};\n}}\n",
    "go": "// {comment}\nfunc {name}({first} *Item, {second} int) *Item {{\n{body}    return {first}\n}}\n",
}
_IGNORED = (
    "__pycache__/ *.py[cod] *.so *.egg *.egg-info/ .eggs/ build/ dist/ downloads/ lib/ lib64/ parts/ sdist/ var/ "
    "wheels/ htmlcov/ .tox/ .nox/ .coverage .coverage.* .cache coverage.xml *.cover *.mo *.pot *.log *.sqlite3 "
    "instance/ docs/_build/ target/ .env .env.* !.env.example .venv env/ venv/ /site node_modules/ *.tsbuildinfo .npm "
    ".eslintcache *.tgz .next out .nuxt .yarn/cache .pnp.* *.exe *.dll *.dylib *.test *.out vendor/ go.work bin/ "
    ".idea/ .vscode/* !.vscode/settings.json *.swp *~ .DS_Store Thumbs.db tmp/ **/generated/** *.min.js *.map"
)


def write_repository(folder: Path, files: int) -> list[str]:
    """Files average 7 KB, and a few are ten times that. Its .gitignore is of the usual length."""
    rng, holders = random.Random(7), []
    (folder / "repo/.git").mkdir(parents=True)
    (folder / "repo/.gitignore").write_text("\n".join(_IGNORED.split()) + "\n")
    for number in range(files):
        language = rng.choice(list(_FUNCTIONS))
        path = folder / f"repo/service_{number // 200}/part_{number // 12}/{_name(rng, 'py')}_{number}.{language}"
        functions = [_function(rng, language, sentence(rng)) for _ in range(1 + int(rng.lognormvariate(1.8, 0.8)))]
        if number in (0, files // 2, files - 1):
            functions.append(_function(rng, language, f"A retry reuses the {RARE_WORD} key."))
            holders.append(path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(("package service\n\n" if language == "go" else "") + "\n\n".join(functions), "utf-8")
    return holders


def _name(rng: random.Random, language: str) -> str:
    first, second = words(rng, 2)
    return f"{first}_{second}" if language == "py" else first + second.title()


def _function(rng: random.Random, language: str, comment: str) -> str:
    name, first, second, *others = (_name(rng, language) for _ in range(rng.randint(6, 16)))
    body = "".join(f"    {other} = {first}.{_name(rng, language)}({second}, {rng.randrange(99)})\n" for other in others)
    return _FUNCTIONS[language].format(name=name, first=first, second=second, comment=comment, body=body)
