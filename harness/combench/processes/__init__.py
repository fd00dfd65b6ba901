"""Child processes that can be killed, and that never outlive the harness."""
