"""`make speed`: combench beside what it competes with, as ratios against the targets."""
