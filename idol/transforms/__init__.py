"""The Beam side: thin transforms around the steps, and the process that runs their pipeline."""

import logging

# Beam warns on import that BigQuery's client is missing, whether or not anything needs it.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
