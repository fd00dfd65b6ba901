"""What a change did: pair the drivers, subtract their counts, judge, and say it."""
