"""The Beam side: thin transforms around the steps, and the process that runs their pipeline."""
