"""A module for each format in which a report is shown."""
