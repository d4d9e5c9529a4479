"""From what the user names to a catalogue of datasets and distributions."""
