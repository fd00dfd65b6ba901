"""Why a function iterates, the smallest input that shows it, and inputs that stress."""
