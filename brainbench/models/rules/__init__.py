"""What the learners of rule lists share."""
