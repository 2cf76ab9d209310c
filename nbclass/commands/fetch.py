"""`nbclass fetch`."""

import click

import corpora

from .terminal import say, show, table


@click.command()
@click.argument("name", metavar="[CORPUS]", required=False)
@click.option("--test", is_flag=True, help="Print the path of its test set instead.")
def fetch(name: str | None, test: bool) -> None:
    """Download a public corpus, and print its path.

    With no CORPUS, list them. Downloads are checked against a hash, and kept in $NBCLASS_CACHE or
    the system's cache folder.

    \b
      nbclass train "$(nbclass fetch sms)" -o sms.nb
    """
    if name is None:
        rows = ([key, corpus.description] for key, corpus in corpora.PUBLISHED.items())
        table(["corpus", "description"], rows, "<<")
        return
    if test and name in corpora.PUBLISHED and not corpora.PUBLISHED[name].test:
        raise click.UsageError(f"{name} has no test set: use `nbclass evaluate --folds 5` on it.")
    fetched = corpora.fetch(name)
    say(fetched.credit, lead="Credit:", colour="bold")
    show(str(fetched.test_path if test else fetched.path))
