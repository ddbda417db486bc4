"""The offline trainer. Its interface is the `mindmatter` command; all Python names are private."""
