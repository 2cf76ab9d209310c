"""A local page that shows the reasoning. See docs/demo.md.

`app` is the server, and `page/` is what the browser runs. Each of the page's views has a module of
the same name on both sides: `message`, `words`, `language` and `networks`.
"""
