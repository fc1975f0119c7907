"""C4.5 (Quinlan 1993), as Weka's `trees.J48`."""
