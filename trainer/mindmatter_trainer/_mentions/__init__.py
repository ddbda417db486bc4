"""What a text says of what: rules over spaCy's parse and the words' tags."""
