"""The spam filter: verdicts, the headers that carry them, and a server. See docs/mail.md."""

# Bytes of one message that are held in memory: above the limits that mail servers ship with.
LARGEST_MESSAGE = 64 << 20
