"""Questions about a whole set of rules: are they sound, do they end, and what do they miss?"""
