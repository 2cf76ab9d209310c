"""`python -m nbclass`."""

from .commands import main

main()
