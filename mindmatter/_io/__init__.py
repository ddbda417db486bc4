"""Users' files and tables, in and out."""
