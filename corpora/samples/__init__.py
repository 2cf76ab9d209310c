"""Two small corpora for trying things out. A language model wrote and labelled both.

`MESSAGES` has the columns `label` (spam or ham) and `text`. `TICKETS` has `id`, `subject`,
`description` and `category` (account, billing, shipping or technical).
"""

from pathlib import Path

FOLDER = Path(__file__).parent
MESSAGES = FOLDER / "messages.csv"
TICKETS = FOLDER / "tickets.csv"
